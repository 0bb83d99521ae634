//! The signal classes that Pd ships as extras, apart from those in `analysis`.

mod bob;
mod loop_phase;
mod lrshift;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[bob::Bob::CLASS, loop_phase::Loop::CLASS, lrshift::LrShift::CLASS];
