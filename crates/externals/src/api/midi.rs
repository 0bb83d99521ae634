//! MIDI that an external sends. It goes where that of `[midiout]` goes.

use crate::abi::CAtom;
use crate::symbols::{self, s_list};
use arrayvec::ArrayVec;
use santoor_runtime::report::host_protocol::MIDI_OUT;
use std::ffi::c_int;

const MAX_DATA: c_int = 127;

fn send(port: c_int, bytes: &[c_int]) {
    let numbers = std::iter::once(port.saturating_add(1)).chain(bytes.iter().map(|it| it & 0xff));
    let atoms = ArrayVec::<_, 4>::from_iter(numbers.map(|it| CAtom::of_float(it as f32)));
    // SAFETY: they are all numbers.
    unsafe { crate::boundary::send_by_name(symbols::intern(MIDI_OUT), &s_list, &atoms) }
}

pub extern "C" fn sys_putmidibyte(port: c_int, byte: c_int) {
    send(port, &[byte]);
}

/// The status says how many of the other two belong to it.
pub extern "C" fn sys_putmidimess(port: c_int, status: c_int, first: c_int, second: c_int) {
    let length = match status & 0xff {
        0xc0..=0xdf | 0xf1 | 0xf3 => 2,
        0xf4.. => 1,
        _ => 3,
    };
    send(port, &[status, first, second][..length]);
}

fn send_on_channel(port: c_int, status: c_int, channel: c_int, data: [c_int; 2]) {
    let [first, second] = data.map(|it| it.clamp(0, MAX_DATA));
    sys_putmidimess(port, status | channel & 0xf, first, second);
}

macro_rules! channel_messages {
    ($($name:ident($($value:ident),*) = $status:literal $data:expr;)*) => {$(
        pub extern "C" fn $name(port: c_int, channel: c_int, $($value: c_int),*) {
            send_on_channel(port, $status, channel, $data);
        }
    )*};
}

channel_messages! {
    outmidi_noteon(pitch, velocity) = 0x90 [pitch, velocity];
    outmidi_polyaftertouch(pitch, value) = 0xa0 [pitch, value];
    outmidi_controlchange(number, value) = 0xb0 [number, value];
    outmidi_programchange(program) = 0xc0 [program, 0];
    outmidi_aftertouch(value) = 0xd0 [value, 0];
    outmidi_pitchbend(value) = 0xe0 [value.clamp(0, 0x3fff) & MAX_DATA, value >> 7];
}
