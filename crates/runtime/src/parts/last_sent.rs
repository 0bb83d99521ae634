//! What each outlet sent last, and when. A reload replays that through the boxes that an edit has changed.

use santoor_patch::atom::{Atom, Message};
use std::cell::Cell;

/// A place in the order of all sends. Its high bits count cascades, and its low bits the sends of one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Serial(u64);

impl Serial {
    const SEND_BITS: u32 = 24;
    pub const NEVER: Self = Self(0);
    /// Each version of a patch counts its loadbangs below this. From here the count goes on over reloads.
    pub const FIRST_PLAYED: Self = Self(1 << 56);

    pub fn cascade(self) -> u64 {
        self.0 >> Self::SEND_BITS
    }

    /// Whether it came after the patch had loaded.
    pub fn was_played(self) -> bool {
        self >= Self::FIRST_PLAYED
    }
}

#[derive(Default)]
pub struct SendCounter(Cell<u64>);

impl SendCounter {
    #[inline(always)]
    pub(crate) fn next(&self) -> Serial {
        self.0.set(self.0.get().wrapping_add(1));
        Serial(self.0.get())
    }

    #[inline(always)]
    pub(crate) fn begin_cascade(&self) {
        self.0.set((self.0.get() | ((1 << Serial::SEND_BITS) - 1)).wrapping_add(1));
    }

    pub fn last(&self) -> Serial {
        Serial(self.0.get())
    }

    pub(crate) fn skip_to(&self, serial: Serial) {
        self.0.set(self.0.get().max(serial.0));
    }
}

/// As much of a message as fits in one word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    Number(f64),
    Bang,
    /// A list, symbol or pointer.
    Data,
    /// Any other message, with a part of its selector's hash.
    Selector(u32),
}

impl Content {
    #[inline(always)]
    pub fn of(message: Message<'_>) -> Self {
        match message {
            Message::Float(value) | Message::List(&[Atom::Float(value)]) => Self::Number(value),
            Message::Bang | Message::List([]) => Self::Bang,
            Message::Other(selector, _) => Self::Selector(selector.short_hash()),
            _ => Self::Data,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LastSent {
    pub serial: Serial,
    /// A number, or a NaN whose high half says what else it was.
    bits: u64,
}

impl LastSent {
    const BANG: u64 = 0xfffc_0001;
    const DATA: u64 = 0xfffc_0002;
    const SELECTOR: u64 = 0xfffc_0003;

    #[inline(always)]
    pub fn new(serial: Serial, content: Content) -> Self {
        let bits = match content {
            Content::Number(value) => value.to_bits(),
            Content::Bang => Self::BANG << 32,
            Content::Data => Self::DATA << 32,
            Content::Selector(hash) => Self::SELECTOR << 32 | u64::from(hash),
        };
        Self { serial, bits }
    }

    pub fn content(self) -> Content {
        match self.bits >> 32 {
            Self::BANG => Content::Bang,
            Self::DATA => Content::Data,
            Self::SELECTOR => Content::Selector(self.bits as u32),
            _ => Content::Number(f64::from_bits(self.bits)),
        }
    }
}
