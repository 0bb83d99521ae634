//! Carries the text of a worker's errors to the audio thread, where a box reports them.

use arrayvec::ArrayString;
use rtrb::{Consumer, Producer, RingBuffer};
use std::fmt::Display;

pub type DiagnosticText = ArrayString<1200>;

/// The worker's end of the ring.
pub(super) struct DiagnosticSender(Producer<DiagnosticText>);

impl DiagnosticSender {
    pub fn new() -> (Self, Consumer<DiagnosticText>) {
        let (producer, consumer) = RingBuffer::new(4);
        (Self(producer), consumer)
    }

    /// Drops the text if the ring is full: the box has enough to report already.
    pub fn send(&mut self, text: impl Display) {
        let (text, mut short) = (text.to_string(), DiagnosticText::new());
        short.push_str(&text[..text.floor_char_boundary(short.capacity())]);
        let _ = self.0.push(short);
    }
}
