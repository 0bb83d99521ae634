//! Pd's signal classes, with a module for each family.
//!
//! Most new classes need only a `PlainKernel`: slices in, slices out, compiled once.
//! `meters/samphold.rs` is a short example. A class with a SIMD `Kernel` must follow the inlining
//! rule in the docs of `santoor-dsp`, which has the maths. A recursive filter implements
//! `iir::driver::Filter`, and gets its kernel from that.
//!
//! The object reference groups classes by their module paths, so a class that moves to another
//! module may move in the reference too.

mod adc_dac;
mod analysis;
mod arithmetic;
mod bus;
mod delay;
mod extras;
mod filter;
mod fourier;
mod function;
mod iir;
mod meters;
mod oscillator;
mod pole_zero;
mod prelude;
mod ramp;
mod snake;
mod stream;
mod swept;
mod table;
mod wire_fade;

pub use adc_dac::{output_channel, reads_input};
pub use bus::bus_link;
use santoor_runtime::Class;
pub use wire_fade::WireFade;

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
    wire_fade::CLASSES,
];
