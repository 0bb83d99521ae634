//! The messages of a followed wire, as lines that its page has yet to get.

use crate::parts::digits::{digits, word};
use santoor_patch::atom::{Atom, Symbol};
use santoor_runtime::{TappedMessages, Time};
use serde_json::{Value as Json, json};
use std::collections::VecDeque;

/// What one telemetry request keeps.
const BURST_MESSAGES: usize = 256;
/// A short line counts as this long, since the page must lay each one out.
const MIN_LINE_BYTES: usize = 100;
/// What waits for a page. Older messages are only counted.
pub const BURST_BYTES: usize = 300 * MIN_LINE_BYTES;

pub fn room() -> TappedMessages {
    TappedMessages {
        list: Vec::with_capacity(BURST_MESSAGES),
        atoms: Vec::with_capacity(5 * TappedMessages::MAX_ATOMS),
        texts: Vec::with_capacity(3 * TappedMessages::MAX_BYTES),
    }
}

enum Line {
    Message { seconds: f64, text: String },
    Skipped(usize),
    NewVersion,
}

impl Line {
    fn bytes(&self) -> usize {
        let text = if let Self::Message { text, .. } = self { text.len() } else { 0 };
        MIN_LINE_BYTES.max(text)
    }

    fn into_json(self) -> Json {
        match self {
            Self::Message { seconds, text } => json!([(1000.0 * seconds).round() / 1000.0, text]),
            Self::Skipped(count) => count.into(),
            Self::NewVersion => "A new version began here, and messages may be missing".into(),
        }
    }
}

/// As `[print]` would show a message, but with all digits. `texts` starts with those of its symbols.
fn text_of(selector: Symbol, atoms: &[Atom], length: usize, texts: &[u8]) -> String {
    let mut texts = texts.split(|byte| *byte == TappedMessages::END_OF_TEXT);
    let starts_with_number = matches!(atoms.first(), Some(Atom::Float(_)));
    let selector = match selector {
        Symbol::BANG => Some("bang"),
        Symbol::SYMBOL => Some("symbol"),
        Symbol::LIST if !starts_with_number => Some("list"),
        _ => None,
    };
    let words = atoms.iter().map(|atom| match *atom {
        Atom::Float(value) => digits(value),
        Atom::Symbol(_) | Atom::DollarSymbol(_) => {
            word(&(*String::from_utf8_lossy(texts.next().unwrap_or_default())).into())
        }
        Atom::Pointer(_) => "(pointer)".into(),
        Atom::Semicolon => ";".into(),
        Atom::Comma => ",".into(),
        Atom::Dollar(index) => format!("${index}"),
    });
    let rest = (length > atoms.len()).then(|| {
        let (atoms_kept, bytes_kept) = (TappedMessages::MAX_ATOMS, TappedMessages::MAX_BYTES);
        let more = length - atoms.len();
        format!("… and {more} more, beyond the {atoms_kept} words or {bytes_kept} bytes of symbols that are shown")
    });
    Vec::from_iter(selector.map(String::from).into_iter().chain(words).chain(rest)).join(" ")
}

#[derive(Default)]
pub struct History {
    /// How many messages came before the lines, and have been dropped.
    skipped: usize,
    lines: VecDeque<Line>,
}

impl History {
    pub fn add(&mut self, TappedMessages { list, atoms, texts }: &TappedMessages) {
        for (index, message) in list.iter().enumerate() {
            let end = list.get(index + 1).map_or(atoms.len(), |next| next.first_atom);
            let (atoms, texts) = (&atoms[message.first_atom..end], &texts[message.first_byte..]);
            self.lines.extend((message.skipped > 0).then_some(Line::Skipped(message.skipped)));
            self.lines.push_back(Line::Message {
                seconds: message.time.ms_since(Time::default()) / 1000.0,
                text: text_of(message.selector, atoms, message.length, texts),
            });
        }
        self.keep_newest(BURST_BYTES);
    }

    pub fn note_new_version(&mut self) {
        self.lines.push_back(Line::NewVersion);
        self.keep_newest(BURST_BYTES);
    }

    /// The last line is kept whatever its size. Returns the size of all that are.
    fn keep_newest(&mut self, allowed_bytes: usize) -> usize {
        let mut bytes = self.lines.iter().map(Line::bytes).sum();
        while self.lines.len() > 1
            && (bytes > allowed_bytes || matches!(self.lines[0], Line::Skipped(_)))
            && let Some(line) = self.lines.pop_front()
        {
            bytes -= line.bytes();
            self.skipped += match line {
                Line::Message { .. } => 1,
                Line::Skipped(count) => count,
                Line::NewVersion => 0,
            };
        }
        bytes
    }

    /// The newest lines that fit, after a count of the others, and their size.
    pub fn take(&mut self, allowed_bytes: usize) -> (Vec<Json>, usize) {
        let bytes = self.keep_newest(allowed_bytes);
        let Self { skipped, lines } = std::mem::take(self);
        let skipped = (skipped > 0).then_some(Line::Skipped(skipped));
        (skipped.into_iter().chain(lines).map(Line::into_json).collect(), bytes)
    }
}
