//! TODO

pub mod sample_math;
pub mod scan;
