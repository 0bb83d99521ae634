//! The classes that work on signals.

mod level;

use crate::runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[level::CLASSES];
