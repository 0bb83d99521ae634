//! Long recordings that play from disk: `[stream~]` and `[music~]`.

use santoor_runtime::Class;

pub const CLASSES: &[&Class] = &[];
