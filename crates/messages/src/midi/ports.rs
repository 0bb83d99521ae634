//! The box that every patch has for its MIDI ports. MIDI comes to it as an ordinary message, so
//! devices, files, scores and OSC all take the same way in.

use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::{MIDI_IN, MIDI_OUT};

const PORTS: usize = 16;

const EXCLUSIVE: u8 = 0xF0;
const SONG_POSITION: u8 = 0xF2;
const END_OF_EXCLUSIVE: u8 = 0xF7;
const FIRST_REAL_TIME: u8 = 0xF8;

/// Where one port's stream has got to.
#[derive(Clone, Copy, Default, Hash)]
struct Reading {
    /// What data bytes belong to. It runs on from one channel message to the next.
    status: Option<u8>,
    first_data: Option<u8>,
}

state_fields!(Reading);

pub struct Ports {
    readings: Box<[Cell<Reading>]>,
}

class! {
    /// The receiver named `/santoor/midi`.
    Ports as "#midi" {
        new();
        inlets {
            /// MIDI for the patch.
            incoming: Hidden {
                /// A port, counted from 1, and then the bytes that arrive on it.
                list(port: f32, bytes: &[Atom]) => receive,
            }
        }
        state { readings }
    }
}

fn announce<const N: usize>(cx: &mut MessageContext, kind: Midi, numbers: [u16; N]) {
    cx.send_to(kind.name(), Message::List(&numbers.map(|number| Atom::Float(number.into()))));
}

fn as_byte(atom: &Atom) -> Option<u8> {
    atom.float().filter(|&value| f32::from(value as u8) == value).map(|value| value as u8)
}

impl Ports {
    fn new(cx: &mut BuildContext) -> Self {
        cx.listen(cx.intern(MIDI_IN), 0);
        cx.intern(MIDI_OUT);
        Self { readings: vec![Cell::default(); PORTS].into() }
    }

    fn receive(&self, cx: &mut MessageContext, port: f32, bytes: &[Atom]) {
        let index = (port as usize).wrapping_sub(1);
        if index >= PORTS || !bytes.iter().all(|atom| as_byte(atom).is_some()) {
            return cx.error(format_args!(
                "/santoor/midi takes a port from 1 to {PORTS}, and then bytes from 0 to 255"
            ));
        }
        for byte in bytes.iter().filter_map(as_byte) {
            read(cx, &self.readings[index], index as u16, byte);
        }
    }
}

fn read(cx: &mut MessageContext, reading: &Cell<Reading>, port: u16, byte: u8) {
    if byte >= FIRST_REAL_TIME {
        return announce(cx, Midi::RealTime, [port, byte.into()]);
    }
    let is_status = byte >= 0x80;
    let Reading { status, first_data } = reading.get();
    let Some(status) = Some(byte).filter(|_| is_status).or(status) else {
        return cx.warn(format_args!("the MIDI byte {byte} was dropped: no status byte led it"));
    };
    let data_bytes = match status {
        0xC0..=0xDF | 0xF1 | 0xF3 => 1,
        0x80..=0xEF | SONG_POSITION => 2,
        _ => 0,
    };
    let is_whole = usize::from(!is_status) * (1 + usize::from(first_data.is_some())) >= data_bytes;
    reading.set(Reading {
        status: (status <= EXCLUSIVE || !is_whole).then_some(status),
        first_data: (!is_whole && !is_status).then_some(byte),
    });

    let (first, last) = (u16::from(first_data.unwrap_or(0)), u16::from(byte));
    announce(cx, Midi::Byte, [last, port]);
    let channel = 16 * port + u16::from(status & 0x0F) + 1;
    match status {
        _ if !is_whole => {}
        0x80..=0x8F => announce(cx, Midi::Note, [first, 0, channel]),
        0x90..=0x9F => announce(cx, Midi::Note, [first, last, channel]),
        0xA0..=0xAF => announce(cx, Midi::KeyTouch, [first, last, channel]),
        0xB0..=0xBF => announce(cx, Midi::Control, [first, last, channel]),
        0xC0..=0xCF => announce(cx, Midi::Program, [last + 1, channel]),
        0xD0..=0xDF => announce(cx, Midi::Touch, [last, channel]),
        0xE0..=0xEF => announce(cx, Midi::Bend, [(last << 7) + first, channel]),
        SONG_POSITION => announce(cx, Midi::SongPosition, [(last << 7) + first, port]),
        EXCLUSIVE | END_OF_EXCLUSIVE => announce(cx, Midi::Exclusive, [last, port]),
        _ => {}
    }
}
