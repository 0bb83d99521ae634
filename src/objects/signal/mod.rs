//! The classes that work on signals.

mod analysis;
mod arithmetic;
mod bus;
mod delay;
mod extras;
mod filter;
mod fourier;
mod function;
mod listening;
mod oscillator;
mod pole_zero;
mod ramp;
mod section;
mod shortcut;
mod snake;
mod stream;
mod swept;
mod table;
mod terminal;

use crate::runtime::Class;
pub use terminal::output_channel;

pub const FAMILIES: &[&[&Class]] = &[
    analysis::CLASSES,
    arithmetic::CLASSES,
    bus::CLASSES,
    delay::CLASSES,
    extras::CLASSES,
    filter::CLASSES,
    fourier::CLASSES,
    function::CLASSES,
    listening::CLASSES,
    oscillator::CLASSES,
    pole_zero::CLASSES,
    ramp::CLASSES,
    snake::CLASSES,
    stream::CLASSES,
    swept::CLASSES,
    table::CLASSES,
    terminal::CLASSES,
];

/// What a file of signal classes needs.
mod prelude {
    pub use crate::dsp::crew::Desk;
    pub use crate::dsp::vector::*;
    pub use crate::runtime::crews::Crews;
    pub use crate::runtime::prelude::*;
    pub use crate::runtime::signal::{
        Batch, Change, Format, Kernel, Lane, Link, Resource, Response, Sleep,
    };
}
