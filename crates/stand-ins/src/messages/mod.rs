//! The stand-ins that work on messages.

use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[];
