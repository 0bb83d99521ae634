//! The classes that work on messages.

mod array;
mod flow;

use crate::runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[array::CLASSES, flow::CLASSES];
