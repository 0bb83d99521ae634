//! The stand-ins that work on signals.

use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[];
