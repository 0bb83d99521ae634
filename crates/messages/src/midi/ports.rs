//! The box that every patch has for its MIDI ports. MIDI comes to it as an ordinary message, so
//! devices, files, scores and OSC all take the same way in. It also follows what is held, for a panic to end.

use super::held::{Channel, HeldNotes};
use santoor_files::midi::codec::{
    ALL_NOTES_OFF, CHANNELS_PER_PORT, ChannelKind, ChannelMessage, MAX_DATA, Parsed, Parser,
    join_14_bits,
};
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::{MIDI_IN, MIDI_OUT};

const PORTS: usize = 16;
const CHANNELS: usize = PORTS * CHANNELS_PER_PORT as usize;
const SUSTAIN_PEDAL: u8 = 64;
const ALL_SOUND_OFF: u8 = 120;

/// A type of this crate's own, so that it can be declared as state.
#[derive(Clone, Copy, Default, Hash)]
struct PortParser(Parser);

state_fields!(PortParser);

pub struct MidiPorts {
    parsers: Box<[Cell<PortParser>]>,
    held: HeldNotes,
    /// For each input channel, whether its sustain pedal is down at all.
    pedals: Box<[Cell<bool>]>,
    output_parsers: Box<[Cell<PortParser>]>,
    /// For each output channel, whether it has ever had a note.
    played: Box<[Cell<bool>]>,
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
            /// What `[notein]` gets.
            notes: Hidden {
                /// A pitch, a velocity and a channel.
                anything(message: Message) => follow_note,
            }
            /// What `[ctlin]` gets.
            controls: Hidden {
                /// A controller, a value and a channel.
                anything(message: Message) => follow_control,
            }
            /// MIDI on its way out.
            outgoing: Hidden {
                /// A port, counted from 1, and then bytes.
                anything(message: Message) => follow_output,
            }
        }
        state { parsers, held.keys, pedals, output_parsers, played }
    }
}

fn broadcast<const N: usize>(cx: &mut MessageContext, kind: Midi, numbers: [u16; N]) {
    cx.send_to(kind.name(), Message::List(&numbers.map(|number| Atom::Float(number.into()))));
}

fn as_byte(atom: &Atom) -> Option<u8> {
    atom.float().filter(|&value| f32::from(value as u8) == value).map(|value| value as u8)
}

/// A key or controller, whether its value is above 0, and its channel.
fn as_switch(message: Message) -> Option<(u8, bool, Channel)> {
    let Message::List([number, Atom::Float(value), Atom::Float(channel)]) = message else {
        return None;
    };
    let number = as_byte(number).filter(|number| *number <= MAX_DATA)?;
    let channel = Channel::numbered(*channel as f32);
    (usize::from(channel.0) < CHANNELS).then_some((number, *value > 0.0, channel))
}

fn flagged(flags: &[Cell<bool>]) -> impl Iterator<Item = Channel> {
    (0..).zip(flags).filter(|(_, flag)| flag.get()).map(|(index, _)| Channel(index))
}

impl MidiPorts {
    fn new(cx: &mut BuildContext) -> Self {
        cx.listen(cx.intern(MIDI_IN), 0);
        // libpd's calls send straight to these names.
        cx.listen_to_midi(Midi::Note, 1);
        cx.listen_to_midi(Midi::Control, 2);
        cx.monitor(cx.intern(MIDI_OUT), 3);
        let parsers = || vec![Cell::default(); PORTS].into();
        let flags = || vec![Cell::new(false); CHANNELS].into();
        Self {
            parsers: parsers(),
            held: HeldNotes::new(),
            pedals: flags(),
            output_parsers: parsers(),
            played: flags(),
        }
    }

    fn follow_note(&self, cx: &mut MessageContext, message: Message) {
        if let Some((pitch, is_on, channel)) = as_switch(message) {
            self.held.follow(cx, channel, pitch, is_on);
        }
    }

    fn follow_control(&self, _: &mut MessageContext, message: Message) {
        if let Some((SUSTAIN_PEDAL, is_down, Channel(channel))) = as_switch(message) {
            self.pedals.get(usize::from(channel)).inspect(|pedal| pedal.set(is_down));
        }
    }

    fn follow_output(&self, _: &mut MessageContext, message: Message) {
        let Message::List([Atom::Float(port), bytes @ ..]) = message else { return };
        let index = (*port as usize).wrapping_sub(1);
        let Some(state) = self.output_parsers.get(index) else { return };
        let PortParser(mut parser) = state.get();
        for byte in bytes.iter().filter_map(as_byte) {
            if let Parsed::Channel(ChannelMessage { kind: ChannelKind::NoteOn, channel, .. }) =
                parser.push(byte)
            {
                self.played[index * usize::from(CHANNELS_PER_PORT) + usize::from(channel)]
                    .set(true);
            }
        }
        state.set(PortParser(parser));
    }

    /// Tells the patch that all pedals and keys have come up.
    pub(crate) fn release_keys(&self, cx: &mut MessageContext) {
        let arrive = |cx: &mut MessageContext, channel: Channel, kind, number| {
            // A parser of its own, since the port's may be in the middle of a message.
            let parser = Cell::default();
            for byte in channel.message(kind, [number, 0]).to_bytes() {
                dispatch(cx, &parser, channel.port(), byte);
            }
        };
        for channel in flagged(&self.pedals) {
            arrive(cx, channel, ChannelKind::ControlChange, SUSTAIN_PEDAL);
        }
        // Each comes back to `follow_note`, which forgets it.
        for _ in 0..self.held.count(cx) {
            let Some((channel, pitch)) = self.held.oldest(cx) else { break };
            arrive(cx, channel, ChannelKind::NoteOff, pitch);
        }
    }

    pub(crate) fn silence_outputs(&self, cx: &mut MessageContext) {
        for channel in flagged(&self.played) {
            for number in [SUSTAIN_PEDAL, ALL_SOUND_OFF, ALL_NOTES_OFF] {
                let message = channel.message(ChannelKind::ControlChange, [number, 0]);
                cx.send_midi(channel.port().into(), &message.to_bytes());
            }
        }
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
