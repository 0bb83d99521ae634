use crate::runtime::prelude::*;
pub const CLASSES: &[&Class] = &[];
