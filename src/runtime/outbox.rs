//! What a patch has to say, as records of bytes that cross to the controller without allocating.
//!
//! Lines are worded here because only the engine knows the text of its symbols.

use crate::patch::{Diagnostic, Severity};

/// A line for the host, from a patch or about it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Report {
    /// What `[print]` and its kin say, worded as in Pd.
    Print(String),
    /// A problem, with its place.
    Problem(Diagnostic),
}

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
        self.push(None, 0, ["", "", line]);
    }

    pub fn problem(&mut self, severity: Severity, line: u32, [file, subject, message]: [&str; 3]) {
        self.push(Some(severity), line, [file, subject, message]);
    }

    fn push(&mut self, severity: Option<Severity>, line: u32, texts: [&str; 3]) {
        let kind = severity.map_or(0, |severity| 1 + u32::from(severity == Severity::Error));
        let [file, subject, message] = texts.map(|text| text.len() as u32);
        let header = [kind, line, file, subject, message].map(u32::to_le_bytes);
        let size = header.as_flattened().len() + (file + subject + message) as usize;
        if self.bytes.len() + size > self.limit {
            self.dropped += 1;
        } else {
            self.bytes.extend_from_slice(header.as_flattened());
            texts.iter().for_each(|text| self.bytes.extend_from_slice(text.as_bytes()));
        }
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

/// Reads one record off the front of `bytes`, or leaves them alone if it is not whole yet.
pub fn decode(bytes: &mut &[u8]) -> Option<Report> {
    let (header, mut rest) = bytes.split_first_chunk::<20>()?;
    let field = |index: usize| u32::from_le_bytes(header.as_chunks().0[index]);
    let mut text = |index| {
        rest.split_off(..field(index) as usize)
            .map(|text| String::from_utf8_lossy(text).into_owned())
    };
    let (file, subject, message) = (text(2)?, text(3)?, text(4)?);
    *bytes = rest;
    Some(match field(0) {
        0 => Report::Print(message),
        kind => Report::Problem(Diagnostic {
            severity: if kind == 1 { Severity::Warning } else { Severity::Error },
            file: file.into(),
            line: Some(field(1)).filter(|&line| line > 0),
            subject: Some(subject).filter(|subject| !subject.is_empty()),
            message,
        }),
    })
}
