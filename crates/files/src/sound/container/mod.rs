//! Finds the samples in WAV, AIFF, CAF and NeXT files, and tells formats apart.

pub mod aiff;
pub mod caf;
mod chunks;
pub mod header;
pub mod next;
pub mod signature;
pub mod wave;
