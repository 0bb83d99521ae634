//! TODO

pub mod clocks;
pub mod transport;
