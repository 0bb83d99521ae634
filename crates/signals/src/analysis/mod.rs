//! The extras that analyse sound. They keep Pd's arguments and outlets, on methods of santoor's own,
//! so their numbers are near Pd's but not the same.

mod onsets;
mod peaks;
mod pitch;
#[cfg(test)]
mod tests;
mod window;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] =
    &[pitch::Sigmund::CLASS, pitch::Fiddle::CLASS, onsets::Bonk::CLASS, peaks::Pique::CLASS];

/// The number after a flag.
fn flag_value(arguments: &[Atom], flag: &str) -> Option<f32> {
    arguments.windows(2).find(|pair| pair[0] == Symbol::of(flag).into())?[1].float()
}
