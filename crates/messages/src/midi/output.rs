//! Classes that send MIDI. As in Pd, numbers lose their fractions and are brought into range.

use super::held::{Channel, HeldNotes};
use santoor_files::midi::codec::{BEND_CENTER, ChannelKind, MAX_BEND, MAX_DATA, split_14_bits};
use santoor_runtime::prelude::*;

pub struct MidiOut {
    port: Cell<f32>,
}

class! {
    /// Sends raw MIDI, real-time and system-exclusive messages included.
    MidiOut as "midiout" {
        new(port: f32 = 1.0);
        inlets {
            /// What to send.
            byte {
                /// One byte or several.
                list(bytes: &[Atom]) => send,
            }
            /// Where to send it.
            port {
                /// Counted from 1.
                float(port: f32) => port.set,
            }
        }
        state { port }
    }
}

impl MidiOut {
    fn new(_: &mut BuildContext, port: f32) -> Self {
        Self { port: port.into() }
    }

    fn send(&self, cx: &mut MessageContext, bytes: &[Atom]) {
        for byte in bytes.iter().filter_map(|atom| atom.float()) {
            cx.send_midi((self.port.get() - 1.0) as usize, &[byte as i32 as u8]);
        }
    }
}

fn data(value: f32) -> u8 {
    (value as u8).min(MAX_DATA)
}

fn bend_data(bend: f32) -> [u8; 2] {
    split_14_bits(((bend.trunc() + f32::from(BEND_CENTER)) as u16).min(MAX_BEND))
}

fn send_on_channel(cx: &mut MessageContext, kind: ChannelKind, channel: Channel, data: [u8; 2]) {
    cx.send_midi(channel.port().into(), &channel.message(kind, data).to_bytes());
}

pub struct NoteOut {
    velocity: Cell<f32>,
    channel: Cell<f32>,
    held: HeldNotes,
}

class! {
    /// Starts and ends MIDI notes.
    NoteOut as "noteout" {
        new(channel: f32 = 1.0);
        inlets {
            /// The pitch.
            pitch {
                /// Sends the message.
                float(pitch: f32) => send,
            }
            /// The velocity, or 0 to end the note.
            velocity {
                /// Stores it.
                float(velocity: f32) => velocity.set,
            }
            /// From 1 to 16, and on from 17 for further ports.
            channel {
                /// Stores it.
                float(channel: f32) => channel.set,
            }
        }
        state { velocity, channel, held.keys }
        hooks { rewired: end_held_notes, end_notes: end_held_notes }
    }
}

impl NoteOut {
    fn new(_: &mut BuildContext, channel: f32) -> Self {
        Self { velocity: Cell::new(0.0), channel: channel.into(), held: HeldNotes::new() }
    }

    fn send(&self, cx: &mut MessageContext, pitch: f32) {
        let [pitch, velocity] = [pitch, self.velocity.get()].map(data);
        let channel = Channel::numbered(self.channel.get());
        self.held.follow(cx, channel, pitch, velocity > 0);
        send_on_channel(cx, ChannelKind::NoteOn, channel, [pitch, velocity]);
    }

    /// After an edit too they end at once, since the edit may have cut off all that would end them.
    fn end_held_notes(&self, cx: &mut MessageContext) {
        for _ in 0..self.held.count(cx) {
            let Some((channel, pitch)) = self.held.take(cx) else { break };
            send_on_channel(cx, ChannelKind::NoteOn, channel, [pitch, 0]);
        }
    }
}

/// A class with a hot inlet, perhaps a cold one, and a channel. `new` lists the arguments that come
/// before the channel, and the last line gives the kind and the data bytes.
macro_rules! channel_output {
    (
        $(#[doc = $doc:expr])+
        $type:ident as $name:literal {
            new($($argument:ident)?);
            $(#[doc = $hot_doc:expr])+ $hot:ident,
            $($(#[doc = $cold_doc:expr])+ $cold:ident = $start:expr,)?
            => $kind:ident, $data:expr
        }
    ) => {
        pub struct $type {
            $($cold: Cell<f32>,)?
            channel: Cell<f32>,
        }

        class! {
            $(#[doc = $doc])+
            $type as $name {
                new($($argument: f32 = 0.0,)? channel: f32 = 1.0);
                inlets {
                    $(#[doc = $hot_doc])+
                    $hot {
                        /// Sends the message.
                        float($hot: f32) => send,
                    }
                    $(
                        $(#[doc = $cold_doc])+
                        $cold {
                            /// Stores it.
                            float($cold: f32) => $cold.set,
                        }
                    )?
                    /// From 1 to 16, and on from 17 for further ports.
                    channel {
                        /// Stores it.
                        float(channel: f32) => channel.set,
                    }
                }
                state { $($cold,)? channel }
            }
        }

        impl $type {
            fn new(_: &mut BuildContext, $($argument: f32,)? channel: f32) -> Self {
                Self { $($cold: Cell::new($start),)? channel: channel.into() }
            }

            fn send(&self, cx: &mut MessageContext, $hot: f32) {
                $(let $cold = self.$cold.get();)?
                let channel = Channel::numbered(self.channel.get());
                send_on_channel(cx, ChannelKind::$kind, channel, $data);
            }
        }
    };
}

channel_output! {
    /// Sends MIDI control changes.
    CtlOut as "ctlout" {
        new(number);
        /// From 0 to 127.
        value,
        /// The controller.
        number = number,
        => ControlChange, [number, value].map(data)
    }
}

channel_output! {
    /// Sends MIDI program changes.
    PgmOut as "pgmout" {
        new();
        /// From 1 to 128.
        program,
        => ProgramChange, [data(program - 1.0), 0]
    }
}

channel_output! {
    /// Sends MIDI pitch bend.
    BendOut as "bendout" {
        new();
        /// From -8192 to 8191, which is not the range that `[bendin]` gives.
        bend,
        => PitchBend, bend_data(bend)
    }
}

channel_output! {
    /// Sends MIDI aftertouch for a whole channel.
    TouchOut as "touchout" {
        new();
        /// From 0 to 127.
        pressure,
        => ChannelPressure, [data(pressure), 0]
    }
}

channel_output! {
    /// Sends MIDI aftertouch for single keys.
    PolyTouchOut as "polytouchout" {
        new();
        /// From 0 to 127.
        pressure,
        /// The key.
        pitch = 0.0,
        => PolyPressure, [pitch, pressure].map(data)
    }
}
