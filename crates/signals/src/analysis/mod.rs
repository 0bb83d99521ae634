//! The extras that analyse sound. They keep Pd's arguments and outlets, on methods of santoor's own,
//! so their numbers are near Pd's but not the same.

mod bonk;
mod common;
mod fiddle;
mod notes;
mod pique;
mod sigmund;
mod window;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] =
    &[sigmund::Sigmund::CLASS, fiddle::Fiddle::CLASS, bonk::Bonk::CLASS, pique::Pique::CLASS];
