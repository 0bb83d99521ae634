//! Faders, dynamics, equalisation, convolution and meters.

use santoor_runtime::Class;

pub const CLASSES: &[&Class] = &[];
