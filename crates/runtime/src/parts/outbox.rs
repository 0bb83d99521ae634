//! The reports that wait to be handed to the host.
//!
//! Lines are worded on the audio thread, because only there is the text of all symbols known.

use crate::report::codec::{Direction, TextKind, encode_event, encode_text};
use crate::time::Time;
use santoor_patch::Severity;
use santoor_patch::atom::value::ValueRef;

const LIVE_BYTES: usize = 1 << 18;

const MAX_BYTES: usize = 1 << 26;

pub struct Outbox {
    bytes: Vec<u8>,
    /// How many of them have been handed on.
    taken: usize,
    limit: usize,
    pub dropped: usize,
}

impl Default for Outbox {
    fn default() -> Self {
        Self { bytes: Vec::with_capacity(LIVE_BYTES), taken: 0, limit: MAX_BYTES, dropped: 0 }
    }
}

impl Outbox {
    /// From now on a record that does not fit is dropped and counted.
    pub fn stop_growing(&mut self) {
        self.limit = self.bytes.capacity();
    }

    pub fn print(&mut self, line: &str) {
        self.push_text(TextKind::Print, 0, ["", "", line]);
    }

    pub fn notice(&mut self, line: &str) {
        self.push_text(TextKind::Notice, 0, ["", "", line]);
    }

    pub fn diagnostic(
        &mut self,
        severity: Severity,
        line: u32,
        [file, subject, message]: [&str; 3],
    ) {
        let kind = if severity == Severity::Error { TextKind::Error } else { TextKind::Warning };
        self.push_text(kind, line, [file, subject, message]);
    }

    fn push_text(&mut self, kind: TextKind, line: u32, texts: [&str; 3]) {
        self.dropped += usize::from(!encode_text(&mut self.bytes, self.limit, kind, line, texts));
    }

    pub(crate) fn event<'a>(
        &mut self,
        direction: Direction,
        stamp: (Time, f64),
        values: impl Iterator<Item = ValueRef<'a>> + Clone,
    ) {
        self.dropped +=
            usize::from(!encode_event(&mut self.bytes, self.limit, direction, stamp, values));
    }

    /// Hands over all waiting records at once.
    pub fn drain<T>(&mut self, read: impl FnOnce(&[u8]) -> T) -> T {
        let result = read(self.pending());
        self.consume(self.pending().len());
        result
    }

    pub fn pending(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    pub fn consume(&mut self, bytes: usize) {
        self.taken += bytes;
        if 2 * self.taken >= self.bytes.len() {
            self.bytes.drain(..std::mem::take(&mut self.taken));
        }
    }
}
