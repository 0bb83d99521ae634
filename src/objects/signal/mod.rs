//! The classes that work on signals.

mod level;
mod stream;

use crate::runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[level::CLASSES, stream::CLASSES];
