//! TODO

pub mod across_voices;
pub mod batch;
pub mod task;
