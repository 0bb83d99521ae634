//! Classes that play sound from a file, and record it to one, without holding all of it.

mod readsf;
mod state;
mod writesf;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[readsf::ReadSf::CLASS, writesf::WriteSf::CLASS];
