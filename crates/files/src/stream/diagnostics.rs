//! Carries the text of a worker's errors and warnings to the audio thread, where a box reports them.

use arrayvec::ArrayString;
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_patch::Severity;
use std::fmt::Display;

pub struct DiagnosticText {
    pub severity: Severity,
    pub text: ArrayString<1200>,
}

/// The worker's end of the ring.
pub(super) struct DiagnosticSender(Producer<DiagnosticText>);

impl DiagnosticSender {
    pub fn new() -> (Self, Consumer<DiagnosticText>) {
        let (producer, consumer) = RingBuffer::new(4);
        (Self(producer), consumer)
    }

    pub fn send(&mut self, error: impl Display) {
        self.push(Severity::Error, error);
    }

    pub fn warn(&mut self, warning: impl Display) {
        self.push(Severity::Warning, warning);
    }

    /// Drops the text if the ring is full: the box has enough to report already.
    pub fn push(&mut self, severity: Severity, text: impl Display) {
        let (text, mut short) = (text.to_string(), ArrayString::new());
        short.push_str(&text[..text.floor_char_boundary(short.capacity())]);
        let _ = self.0.push(DiagnosticText { severity, text: short });
    }
}
