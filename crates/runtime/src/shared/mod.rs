//! TODO

pub mod sound_flags;
pub mod table;
pub mod variable;
