//! Messages that wait, each with a number such as its outlet.
//!
//! It holds the text of their symbols. To intern one may suspend the messages, which must not happen inside a user's method.

use santoor_patch::atom::Atom;
use santoor_runtime::MAX_LIST;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::user::arguments::Word;

/// A queue that outgrows this keeps what it grew.
const ROOM: Place = Place { entry: 128, byte: 512 };
const MAX_TEXT_BYTES: usize = 1 << 26;

#[derive(Clone, Copy)]
enum Entry {
    Number(f64),
    Symbol { bytes: usize },
    End { tag: usize },
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Place {
    entry: usize,
    byte: usize,
}

#[derive(Default)]
pub struct MessageQueue {
    entries: Vec<Entry>,
    text: String,
}

impl MessageQueue {
    pub fn new(needs_room: bool) -> Self {
        let room = if needs_room { ROOM } else { Place::default() };
        Self { entries: Vec::with_capacity(room.entry), text: String::with_capacity(room.byte) }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn end(&self) -> Place {
        Place { entry: self.entries.len(), byte: self.text.len() }
    }

    pub fn truncate(&mut self, end: Place) {
        self.entries.truncate(end.entry);
        self.text.truncate(end.byte);
    }

    /// False if the queue is full, and the message is left out.
    pub fn push<'w>(&mut self, tag: usize, mut words: impl Iterator<Item = Word<'w>>) -> bool {
        let start = self.end();
        while self.entries.len() < MAX_LIST && self.text.len() < MAX_TEXT_BYTES {
            match words.next() {
                Some(Word::Number(number)) => self.entries.push(Entry::Number(number)),
                Some(Word::Symbol(text)) => {
                    self.entries.push(Entry::Symbol { bytes: text.len() });
                    self.text.push_str(text);
                }
                _ => {
                    self.entries.push(Entry::End { tag });
                    return true;
                }
            }
        }
        self.truncate(start);
        false
    }

    pub fn append(&mut self, other: &mut Self) {
        self.entries.append(&mut other.entries);
        self.text.push_str(&other.text);
        other.text.clear();
    }

    /// Puts the words of the message at `place` in `atoms`, moves on, and gives its tag. `None` at the end.
    pub fn read(
        &self,
        cx: &NodeContext,
        place: &mut Place,
        atoms: &mut Vec<Atom>,
    ) -> Option<usize> {
        atoms.clear();
        loop {
            let entry = *self.entries.get(place.entry)?;
            place.entry += 1;
            match entry {
                Entry::Number(number) => atoms.push(Atom::Float(number)),
                Entry::Symbol { bytes } => {
                    atoms.push(cx.intern(&self.text[place.byte..][..bytes]).into());
                    place.byte += bytes;
                }
                Entry::End { tag } => return Some(tag),
            }
        }
    }
}
