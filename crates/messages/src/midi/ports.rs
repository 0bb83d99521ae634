//! The box that every patch has for its MIDI ports. MIDI comes to it as an ordinary message, so
//! devices, files, scores and OSC all take the same way in.

use santoor_files::midi::codec::{
    CHANNELS_PER_PORT, ChannelKind, ChannelMessage, Parsed, Parser, join_14_bits,
};
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::{MIDI_IN, MIDI_OUT};

const PORTS: usize = 16;

/// A type of this crate's own, so that it can be declared as state.
#[derive(Clone, Copy, Default, Hash)]
struct PortParser(Parser);

state_fields!(PortParser);

pub struct MidiPorts {
    parsers: Box<[Cell<PortParser>]>,
}

class! {
    /// The receiver named `/santoor/midi`.
    MidiPorts as "#midi" {
        new();
        inlets {
            /// MIDI for the patch.
            incoming: Hidden {
                /// A port, counted from 1, and then the bytes that arrive on it.
                list(port: f32, bytes: &[Atom]) => receive,
            }
        }
        state { parsers }
    }
}

fn broadcast<const N: usize>(cx: &mut MessageContext, kind: Midi, numbers: [u16; N]) {
    cx.send_to(kind.name(), Message::List(&numbers.map(|number| Atom::Float(number.into()))));
}

fn as_byte(atom: &Atom) -> Option<u8> {
    atom.float().filter(|&value| f32::from(value as u8) == value).map(|value| value as u8)
}

impl MidiPorts {
    fn new(cx: &mut BuildContext) -> Self {
        cx.listen(cx.intern(MIDI_IN), 0);
        cx.intern(MIDI_OUT);
        Self { parsers: vec![Cell::default(); PORTS].into() }
    }

    fn receive(&self, cx: &mut MessageContext, port: f32, bytes: &[Atom]) {
        let index = (port as usize).wrapping_sub(1);
        if index >= PORTS || !bytes.iter().all(|atom| as_byte(atom).is_some()) {
            return cx.error(format_args!(
                "/santoor/midi takes a port from 1 to {PORTS}, and then bytes from 0 to 255"
            ));
        }
        for byte in bytes.iter().filter_map(as_byte) {
            dispatch(cx, &self.parsers[index], index as u16, byte);
        }
    }
}

/// Sends a byte, and the message that it completes, to the boxes that take them.
fn dispatch(cx: &mut MessageContext, state: &Cell<PortParser>, port: u16, byte: u8) {
    let PortParser(mut parser) = state.get();
    let parsed = parser.push(byte);
    // Stored before anything is sent, since a box may answer with more MIDI for this port.
    state.set(PortParser(parser));
    match parsed {
        Parsed::RealTime => return broadcast(cx, Midi::RealTime, [port, byte.into()]),
        Parsed::Stray => {
            return cx
                .warn(format_args!("the MIDI byte {byte} was dropped: no status byte led it"));
        }
        _ => broadcast(cx, Midi::Byte, [byte.into(), port]),
    }
    match parsed {
        Parsed::Channel(message) => dispatch_channel_message(cx, port, message),
        Parsed::SongPosition(sixteenths) => broadcast(cx, Midi::SongPosition, [sixteenths, port]),
        Parsed::SysEx => broadcast(cx, Midi::Exclusive, [byte.into(), port]),
        _ => {}
    }
}

fn dispatch_channel_message(cx: &mut MessageContext, port: u16, message: ChannelMessage) {
    let channel = u16::from(CHANNELS_PER_PORT) * port + u16::from(message.channel) + 1;
    let [first, second] = message.as_note().unwrap_or(message.data).map(u16::from);
    match message.kind {
        ChannelKind::NoteOff | ChannelKind::NoteOn => {
            broadcast(cx, Midi::Note, [first, second, channel])
        }
        ChannelKind::PolyPressure => broadcast(cx, Midi::KeyTouch, [first, second, channel]),
        ChannelKind::ControlChange => broadcast(cx, Midi::Control, [first, second, channel]),
        ChannelKind::ProgramChange => broadcast(cx, Midi::Program, [first + 1, channel]),
        ChannelKind::ChannelPressure => broadcast(cx, Midi::Touch, [first, channel]),
        ChannelKind::PitchBend => broadcast(cx, Midi::Bend, [join_14_bits(message.data), channel]),
    }
}
