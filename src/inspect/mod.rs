//! Whatever reads a patch, or the classes, without playing.

pub mod check;
pub mod reference;
pub mod strangers;
