//! Sounds that are placed in a world: `[emitters~]` and `[spatial~]`.

use santoor_runtime::Class;

pub const CLASSES: &[&Class] = &[];
