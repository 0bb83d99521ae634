//! TODO

pub mod grouping;
pub mod layout;
pub mod step;
