//! Pd's MIDI classes, and the box behind them that turns bytes into messages.

mod input;
mod output;
mod ports;
#[cfg(test)]
mod tests;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    input::Bytes::CLASS,
    input::RealTime::CLASS,
    input::Notes::CLASS,
    input::Controls::CLASS,
    input::Programs::CLASS,
    input::Bends::CLASS,
    input::Touches::CLASS,
    input::KeyTouches::CLASS,
    output::Bytes::CLASS,
    output::Notes::CLASS,
    output::Controls::CLASS,
    output::Programs::CLASS,
    output::Bends::CLASS,
    output::Touches::CLASS,
    output::KeyTouches::CLASS,
    ports::Ports::CLASS,
];
