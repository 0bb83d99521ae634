//! TODO

pub mod in_passes;
pub mod in_registers;
