//! Pd's MIDI classes, and the box behind them that turns bytes into messages.

mod held;
mod input;
mod output;
mod ports;
#[cfg(test)]
mod tests;

pub use ports::MidiPorts;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    input::MidiIn::CLASS,
    input::MidiRealTimeIn::CLASS,
    input::NoteIn::CLASS,
    input::CtlIn::CLASS,
    input::PgmIn::CLASS,
    input::BendIn::CLASS,
    input::TouchIn::CLASS,
    input::PolyTouchIn::CLASS,
    output::MidiOut::CLASS,
    output::NoteOut::CLASS,
    output::CtlOut::CLASS,
    output::PgmOut::CLASS,
    output::BendOut::CLASS,
    output::TouchOut::CLASS,
    output::PolyTouchOut::CLASS,
    ports::MidiPorts::CLASS,
];
