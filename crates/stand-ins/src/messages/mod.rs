//! The stand-ins that work on messages.

mod coll;
mod counter;
mod folders;
mod gates;
mod knob;
pub mod library;
mod loading;
mod markex_counter;
mod pacing;
mod prepend;
mod scale;
mod seq;
mod stored_list;
mod symbols;
mod unsupported;

use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[
    coll::CLASSES,
    counter::CLASSES,
    folders::CLASSES,
    gates::CLASSES,
    knob::CLASSES,
    loading::CLASSES,
    pacing::CLASSES,
    prepend::CLASSES,
    scale::CLASSES,
    seq::CLASSES,
    symbols::CLASSES,
];
