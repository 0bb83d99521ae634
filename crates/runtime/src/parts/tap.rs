//! What telemetry records of one outlet.

use crate::id::NodeId;
use crate::time::Time;
use santoor_patch::atom::{Atom, Message, Symbol, Symbols};

/// In one request. Any more are left as they are.
pub const MAX_TAPS: usize = 8;

/// An outlet of a box.
pub type Source = (NodeId, usize);

/// What the outlet is when its tap comes back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TapState {
    NoBox,
    NoOutlet,
    Messages,
    Signal {
        channels: usize,
        is_switched_on: bool,
    },
    /// A signal that nothing reads is not kept anywhere.
    Unwired,
    DspOff,
}

pub struct Tap {
    pub source: Source,
    pub state: TapState,
    pub signal: TappedSignal,
    pub messages: TappedMessages,
}

/// The first channel.
#[derive(Default)]
pub struct TappedSignal {
    /// The least and greatest sample of each point. If it is full, the last takes all that follow.
    pub points: Vec<[f32; 2]>,
    pub points_per_second: f32,
    /// Above 1 in an oversampled canvas, so that it needs no more room than any other.
    pub samples_per_point: usize,
    pub samples: usize,
    pub last: f32,
}

impl TappedSignal {
    pub(crate) fn add(&mut self, samples: &[f32], rate_hz: f32, patch_rate_hz: f32) {
        self.samples_per_point = ((rate_hz / patch_rate_hz) as usize).max(1);
        self.points_per_second = rate_hz / self.samples_per_point as f32;
        for &sample in samples {
            let is_due = self.samples == self.points.len() * self.samples_per_point;
            if is_due && self.points.len() < self.points.capacity() {
                self.points.push([sample; 2]);
            } else if let Some([low, high]) = self.points.last_mut() {
                (*low, *high) = (low.min(sample), high.max(sample));
            }
            (self.samples, self.last) = (self.samples + 1, sample);
        }
    }
}

pub struct TappedMessage {
    pub time: Time,
    /// How many came right before it, and found no room.
    pub skipped: usize,
    pub selector: Symbol,
    /// Its atoms as the `list` classes count them, of which not all may be kept.
    pub length: usize,
    pub first_atom: usize,
    pub first_byte: usize,
}

/// If it is full, each message takes the place of the last, so that the newest is always there.
#[derive(Default)]
pub struct TappedMessages {
    pub list: Vec<TappedMessage>,
    pub atoms: Vec<Atom>,
    /// The text of each symbol among the atoms, followed by [`Self::END_OF_TEXT`].
    pub texts: Vec<u8>,
}

impl TappedMessages {
    /// What is kept of one message.
    pub const MAX_ATOMS: usize = 1000;
    pub const MAX_BYTES: usize = 8000;
    /// UTF-8 never has it.
    pub const END_OF_TEXT: u8 = 0xff;

    pub(crate) fn add(&mut self, time: Time, message: Message, symbols: &Symbols) {
        let mut skipped = 0;
        if !self.has_room() {
            let Some(last) = self.list.pop() else { return };
            self.atoms.truncate(last.first_atom);
            self.texts.truncate(last.first_byte);
            skipped = last.skipped + 1;
        }
        let ((first, rest), selector) = (message.as_list(), message.selector());
        let (first_atom, first_byte) = (self.atoms.len(), self.texts.len());
        let length = usize::from(first.is_some()) + rest.len();
        self.list.push(TappedMessage { time, skipped, selector, length, first_atom, first_byte });
        for &atom in first.iter().chain(rest).take(Self::MAX_ATOMS) {
            if let Atom::Symbol(symbol) | Atom::DollarSymbol(symbol) = atom {
                let text = symbols.text(symbol).as_bytes();
                if self.texts.len() - first_byte + text.len() >= Self::MAX_BYTES {
                    break;
                }
                self.texts.extend_from_slice(text);
                self.texts.push(Self::END_OF_TEXT);
            }
            self.atoms.push(atom);
        }
    }

    fn has_room(&self) -> bool {
        self.list.len() < self.list.capacity()
            && self.atoms.len() + Self::MAX_ATOMS <= self.atoms.capacity()
            && self.texts.len() + Self::MAX_BYTES <= self.texts.capacity()
    }
}
