//! How MIDI reaches boxes and leaves them: as lists to names, which are Pd's own where it has one.

use crate::model::{MessageContext, NodeContext};
use crate::report::host_protocol::MIDI_OUT;
use santoor_patch::atom::{Atom, Message, Symbol};

/// A kind of MIDI message. Channels count from 1, and on from 17 for the second port.
#[derive(Clone, Copy)]
pub enum Midi {
    /// `BYTE PORT` for every byte that is not real-time. Ports count from 0.
    Byte,
    /// `BYTE PORT` for each byte of a system-exclusive message.
    Exclusive,
    /// `PORT BYTE` for clock, start, continue, stop, active sensing and reset.
    RealTime,
    /// `SIXTEENTHS PORT`.
    SongPosition,
    /// `PITCH VELOCITY CHANNEL`. The end of a note has velocity 0.
    Note,
    /// `NUMBER VALUE CHANNEL`.
    Control,
    /// `PROGRAM CHANNEL`, with programs from 1.
    Program,
    /// `VALUE CHANNEL`, from 0 to 16383.
    Bend,
    /// `VALUE CHANNEL`.
    Touch,
    /// `PITCH VALUE CHANNEL`.
    KeyTouch,
    /// `PORT BYTES...` on their way out. Here ports count from 1.
    Outgoing,
}

impl Midi {
    pub const fn name(self) -> Symbol {
        match self {
            Self::Byte => const { Symbol::of("#midiin") },
            Self::Exclusive => const { Symbol::of("#sysexin") },
            Self::RealTime => const { Symbol::of("#midirealtimein") },
            Self::SongPosition => const { Symbol::of("#songposin") },
            Self::Note => const { Symbol::of("#notein") },
            Self::Control => const { Symbol::of("#ctlin") },
            Self::Program => const { Symbol::of("#pgmin") },
            Self::Bend => const { Symbol::of("#bendin") },
            Self::Touch => const { Symbol::of("#touchin") },
            Self::KeyTouch => const { Symbol::of("#polytouchin") },
            Self::Outgoing => const { Symbol::of(MIDI_OUT) },
        }
    }
}

impl NodeContext<'_> {
    /// Has messages of this kind arrive at an inlet, as lists.
    pub fn listen_to_midi(&self, kind: Midi, inlet: usize) {
        self.bind(kind.name(), inlet);
    }
}

impl MessageContext<'_> {
    /// Sends bytes to an output port, counted from 0. A message may be sent in parts.
    pub fn send_midi(&mut self, port: usize, bytes: &[u8]) {
        let mut atoms = self.list();
        atoms.push(Atom::Float(port as f64 + 1.0));
        atoms.extend(bytes.iter().map(|&byte| Atom::Float(byte.into())));
        self.send_to(Midi::Outgoing.name(), Message::List(&atoms));
    }
}
