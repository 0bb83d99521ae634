//! The classes that work on messages.

mod flow;

use crate::runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[flow::CLASSES];
