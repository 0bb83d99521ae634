//! Objects' state, and how it migrates over a reload.

pub mod cell;
pub mod migrate;
pub mod values;
