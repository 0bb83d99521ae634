//! TODO

pub mod coefficient_cache;
pub mod interleaved;
pub mod oscillators;
