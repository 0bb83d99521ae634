//! The classes that work on signals.
#![cfg_attr(test, allow(clippy::disallowed_methods, clippy::disallowed_types))]

mod adc_dac;
mod analysis;
mod arithmetic;
mod bus;
mod delay;
mod extras;
mod filter;
mod fourier;
mod function;
pub mod iir;
mod meters;
mod oscillator;
mod pole_zero;
mod prelude;
mod ramp;
mod snake;
mod stream;
mod swept;
mod table;

pub use adc_dac::{output_channel, reads_input};
use santoor_runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[
    meters::CLASSES,
    arithmetic::CLASSES,
    bus::CLASSES,
    delay::CLASSES,
    extras::CLASSES,
    filter::CLASSES,
    fourier::CLASSES,
    function::CLASSES,
    analysis::CLASSES,
    oscillator::CLASSES,
    pole_zero::CLASSES,
    ramp::CLASSES,
    snake::CLASSES,
    stream::CLASSES,
    swept::CLASSES,
    table::CLASSES,
    adc_dac::CLASSES,
];
