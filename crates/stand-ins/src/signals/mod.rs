//! The stand-ins that work on signals.

mod tanh;

use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[tanh::CLASSES];
