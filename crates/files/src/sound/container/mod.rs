//! Finds the samples in the formats that are not a codec's own, and tells formats apart.

pub mod aiff;
pub mod caf;
mod chunks;
pub mod header;
pub mod legacy;
mod matlab;
pub mod next;
pub mod signature;
pub mod wave;
