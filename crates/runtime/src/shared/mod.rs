//! What classes of several crates share.

pub mod mirror;
pub mod parameter;
pub mod sound_flags;
pub mod table;
pub mod variable;
