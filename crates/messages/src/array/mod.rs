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
pub use define::ArrayDefine;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    define::ArrayDefine::CLASS,
    point::TabRead::CLASS,
    point::TabRead4::CLASS,
    point::TabWrite::CLASS,
    range::ArraySize::CLASS,
    range::ArraySum::CLASS,
    range::ArrayGet::CLASS,
    range::ArraySet::CLASS,
    range::ArrayQuantile::CLASS,
    range::ArrayRandom::CLASS,
    range::ArrayMinMax::CLASS,
    soundfiler::Soundfiler::CLASS,
];
