//! Every class that a patch can use, a file for each family.

mod control;
mod data;
mod expr;
mod music;
mod signal;
mod sound_flags;
mod table;
mod tempo;
#[cfg(test)]
mod tests;
mod variable;

use crate::runtime::{Class, Registry, structure};
pub use control::{Parameter, Span, read_parameters, resize_array};
pub use signal::output_channel;
pub use table::Table;

pub fn classes() -> impl Iterator<Item = &'static Class> {
    pd_classes().chain(own_classes())
}

pub fn own_classes() -> impl Iterator<Item = &'static Class> {
    music::FAMILIES.iter().copied().flatten().copied()
}

fn pd_classes() -> impl Iterator<Item = &'static Class> {
    let families =
        [&[structure::CLASSES, data::CLASSES, expr::CLASSES], control::FAMILIES, signal::FAMILIES];
    families.into_iter().flatten().copied().flatten().copied()
}

pub fn registry() -> Registry {
    Registry::new(classes()).yielding(own_classes())
}
