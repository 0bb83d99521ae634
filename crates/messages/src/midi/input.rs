//! Classes that give the MIDI that arrives.

use santoor_runtime::prelude::*;

pub struct MidiIn;

class! {
    /// Gives MIDI byte by byte: `[midiin]` all but real-time messages, `[sysexin]` only
    /// system-exclusive ones.
    MidiIn as "midiin" | "sysexin" {
        new();
        inlets {
            /// What arrives.
            midi: Hidden {
                /// A byte, and its port counted from 0.
                list(byte: f32 = 0.0, port: f32 = 0.0) => pass,
            }
        }
        outlets {
            /// The byte.
            byte,
            /// Its port, counted from 1.
            port,
        }
    }
}

impl MidiIn {
    fn new(cx: &mut BuildContext) -> Self {
        let kind = if cx.name == "midiin" { Midi::Byte } else { Midi::Exclusive };
        cx.listen_to_midi(kind, 0);
        Self
    }

    fn pass(&self, cx: &mut MessageContext, byte: f32, port: f32) {
        cx.send_float(1, port + 1.0);
        cx.send_float(0, byte);
    }
}

pub struct MidiRealTimeIn;

class! {
    /// Gives MIDI's real-time bytes, such as clock (248), start (250) and stop (252).
    MidiRealTimeIn as "midirealtimein" {
        new();
        inlets {
            /// What arrives.
            midi: Hidden {
                /// A port counted from 0, and a byte.
                list(port: f32 = 0.0, byte: f32 = 0.0) => pass,
            }
        }
        outlets {
            /// The byte.
            byte,
            /// Its port. As in Pd, this class alone counts ports from 0.
            port,
        }
    }
}

impl MidiRealTimeIn {
    fn new(cx: &mut BuildContext) -> Self {
        cx.listen_to_midi(Midi::RealTime, 0);
        Self
    }

    fn pass(&self, cx: &mut MessageContext, port: f32, byte: f32) {
        cx.send_float(1, port);
        cx.send_float(0, byte);
    }
}

/// Sends numbers out of as many outlets, from right to left.
fn send_each(cx: &mut MessageContext, numbers: &[f32]) {
    for (outlet, number) in numbers.iter().enumerate().rev() {
        cx.send_float(outlet, *number);
    }
}

/// A class whose argument is a channel. `list` has the numbers in the order in which they arrive.
macro_rules! channel_input {
    (
        $(#[doc = $doc:expr])+
        $type:ident as $name:literal for $kind:ident {
            list($($number:ident),+);
            $($(#[doc = $outlet_doc:expr])+ $outlet:ident,)+
        }
    ) => {
        pub struct $type {
            /// 0 for all.
            channel: f32,
        }

        class! {
            $(#[doc = $doc])+
            /// With a channel it hears only that one. Channels from 17 on are those of further ports.
            $type as $name {
                new(channel: f32 = 0.0);
                inlets {
                    /// What arrives.
                    midi: Hidden {
                        /// One message.
                        list($($number: f32 = 0.0,)+ channel: f32 = 0.0) => pass,
                    }
                }
                outlets {
                    $($(#[doc = $outlet_doc])+ $outlet,)+
                    /// The channel, unless the box names one.
                    channel[channel_outlets],
                }
            }
        }

        impl $type {
            fn new(cx: &mut BuildContext, channel: f32) -> Self {
                cx.listen_to_midi(Midi::$kind, 0);
                Self { channel }
            }

            fn channel_outlets(&self) -> usize {
                usize::from(self.channel == 0.0)
            }

            fn pass(&self, cx: &mut MessageContext, $($number: f32,)+ channel: f32) {
                if self.channel == 0.0 {
                    send_each(cx, &[$($outlet,)+ channel]);
                } else if self.channel == channel {
                    send_each(cx, &[$($outlet),+]);
                }
            }
        }
    };
}

channel_input! {
    /// Gives the starts and ends of MIDI notes.
    NoteIn as "notein" for Note {
        list(pitch, velocity);
        /// The pitch.
        pitch,
        /// The velocity, or 0 at the note's end.
        velocity,
    }
}

channel_input! {
    /// Gives MIDI program changes.
    PgmIn as "pgmin" for Program {
        list(program);
        /// From 1 to 128.
        program,
    }
}

channel_input! {
    /// Gives MIDI pitch bend.
    BendIn as "bendin" for Bend {
        list(bend);
        /// From 0 to 16383, with 8192 at rest.
        bend,
    }
}

channel_input! {
    /// Gives the MIDI aftertouch of a whole channel.
    TouchIn as "touchin" for Touch {
        list(pressure);
        /// From 0 to 127.
        pressure,
    }
}

channel_input! {
    /// Gives the MIDI aftertouch of single keys.
    PolyTouchIn as "polytouchin" for KeyTouch {
        list(pitch, pressure);
        /// From 0 to 127.
        pressure,
        /// The key.
        pitch,
    }
}

pub struct CtlIn {
    number: Option<f32>,
    channel: Option<f32>,
}

class! {
    /// Gives MIDI control changes: all of them, those of one controller, or those of one controller
    /// on one channel. The controller -1 stands for all.
    CtlIn as "ctlin" {
        new(number: f32 = -1.0, channel: f32 = 0.0);
        inlets {
            /// What arrives.
            midi: Hidden {
                /// One message.
                list(number: f32 = 0.0, value: f32 = 0.0, channel: f32 = 0.0) => pass,
            }
        }
        outlets {
            /// From 0 to 127.
            value,
            /// The controller, unless the box names one.
            number[number_outlets],
            /// The channel, unless the box names one.
            channel[channel_outlets],
        }
    }
}

impl CtlIn {
    fn new(cx: &mut BuildContext, number: f32, channel: f32) -> Self {
        cx.listen_to_midi(Midi::Control, 0);
        Self {
            number: Some(number.trunc()).filter(|number| *number >= 0.0),
            channel: Some(channel.trunc()).filter(|channel| *channel > 0.0),
        }
    }

    fn number_outlets(&self) -> usize {
        self.number.is_none().into()
    }

    fn channel_outlets(&self) -> usize {
        self.channel.is_none().into()
    }

    fn pass(&self, cx: &mut MessageContext, number: f32, value: f32, channel: f32) {
        if self.number.unwrap_or(number) == number && self.channel.unwrap_or(channel) == channel {
            if self.channel.is_none() {
                cx.send_float(1 + self.number_outlets(), channel);
            }
            send_each(cx, &[value, number][..=self.number_outlets()]);
        }
    }
}
