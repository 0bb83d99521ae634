//! The place where `arena` is played, and all that is in it.

pub mod car;
pub mod ground;
pub mod world;
