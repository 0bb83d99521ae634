//! The stand-ins that work on signals.

mod comparisons;
mod freeverb;
mod link;
mod moog;
mod pink;
mod sample_delay;
mod tanh;

use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[
    freeverb::CLASSES,
    moog::CLASSES,
    tanh::CLASSES,
    sample_delay::CLASSES,
    pink::CLASSES,
    comparisons::CLASSES,
    link::CLASSES,
];
