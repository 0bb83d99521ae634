//! Arrays, and the classes that read and write them with messages.

mod column;
mod contents;
mod define;
mod point;
mod range;
mod soundfiler;
#[cfg(test)]
mod tests;

pub use contents::resize;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    define::Array::CLASS,
    point::Read::CLASS,
    point::Interpolate::CLASS,
    point::Write::CLASS,
    range::Size::CLASS,
    range::Sum::CLASS,
    range::Get::CLASS,
    range::Set::CLASS,
    range::Quantile::CLASS,
    range::Random::CLASS,
    range::Extreme::CLASS,
    soundfiler::Soundfiler::CLASS,
];
