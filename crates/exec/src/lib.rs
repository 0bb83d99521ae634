//! TODO

pub mod constant_tags;
pub mod fused;
pub mod iir;
pub mod pool;
pub mod voice_group;
