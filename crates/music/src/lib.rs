//! santoor's own classes. A patch's abstraction of the same name comes before any of them.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

mod arguments;
mod curve;
mod echo;
mod mark;
mod midi_clock;
mod notes;
mod pick;
mod quantize;
mod sample_accurate_events;
mod sampler;
mod scales;
mod tempo;
#[cfg(test)]
mod tests;
mod timeline;

use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[
    tempo::CLASSES,
    quantize::CLASSES,
    timeline::CLASSES,
    notes::CLASSES,
    pick::CLASSES,
    sampler::CLASSES,
    echo::CLASSES,
    curve::CLASSES,
];
