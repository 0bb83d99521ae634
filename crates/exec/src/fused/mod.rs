//! TODO

pub mod in_passes;
pub mod in_registers;
mod operation;

pub use operation::{Operation, specialised_sequences};
