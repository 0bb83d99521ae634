//! The messages of a timeline, in the order of their beats.

use crate::arguments::fraction;
use santoor_files::midi::codec::ChannelMessage;
use santoor_files::midi::{self, Content};
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;
use santoor_patch::{Diagnostic, timeline};
use santoor_runtime::prelude::*;
use std::io;
use std::path::Path;

/// What can be added without allocating.
const RESERVED_EVENTS: usize = 1024;
const RESERVED_ATOMS: usize = 8192;

/// A beat, and a serial number that orders the events of one beat.
pub type Place = (f64, u64);

struct Event {
    place: Place,
    id: Option<Atom>,
    start: usize,
    length: usize,
}

state_fields!(Event { place, id, start, length });

#[derive(Default)]
pub struct Events {
    sorted: Vec<Event>,
    atoms: Vec<Atom>,
    serials: u64,
}

state_fields!(Events { sorted, atoms });

impl Events {
    pub fn make_room(&mut self) {
        self.sorted.reserve(RESERVED_EVENTS);
        self.atoms.reserve(RESERVED_ATOMS);
    }

    /// In atoms, with one more for each event.
    pub fn size(&self) -> usize {
        self.sorted.len() + self.atoms.len()
    }

    pub fn last_beat(&self) -> Option<f64> {
        self.sorted.last().map(|event| event.place.0)
    }

    fn index_of(&self, place: Place) -> usize {
        self.sorted.partition_point(|event| event.place < place)
    }

    /// The first event at this place or after it.
    pub fn next(&self, from: Place) -> Option<(Place, &[Atom])> {
        let event = self.sorted.get(self.index_of(from))?;
        Some((event.place, &self.atoms[event.start..][..event.length]))
    }

    fn stored(&mut self, id: Option<Atom>, beat: f64, message: &[Atom]) -> Event {
        self.serials += 1;
        self.atoms.extend_from_slice(message);
        let (start, length) = (self.atoms.len() - message.len(), message.len());
        Event { place: (beat, self.serials), id, start, length }
    }

    /// An event that is replaced on its own beat keeps its place, so that it does not play twice.
    pub fn add(&mut self, id: Atom, beat: f64, message: &[Atom]) {
        let former = self.remove(id).filter(|place| place.0 == beat);
        let mut event = self.stored(Some(id), beat, message);
        event.place = former.unwrap_or(event.place);
        self.sorted.insert(self.index_of(event.place), event);
    }

    pub fn remove(&mut self, id: Atom) -> Option<Place> {
        let index = self.sorted.iter().position(|event| event.id == Some(id))?;
        let Event { place, start, length, .. } = self.sorted.remove(index);
        self.atoms.drain(start..start + length);
        let later = self.sorted.iter_mut().filter(|event| event.start > start);
        later.for_each(|event| event.start -= length);
        Some(place)
    }

    pub fn clear(&mut self) {
        self.sorted.clear();
        self.atoms.clear();
    }

    /// Takes the place of all events, unless the file cannot be read.
    pub fn read(&mut self, cx: &NodeContext, path: &Path, is_in_ms: bool) -> io::Result<()> {
        let (entries, errors) = cx.world.offload(|| read_entries(path, is_in_ms))?;
        for error in errors {
            cx.relay(&Diagnostic::error(path, Some(error.span.line), error.message));
        }
        self.clear();
        let mut atoms = cx.list();
        for timeline::Entry { beat, message } in &entries {
            atoms.clear();
            atoms.extend(message.iter().map(|word| cx.atom(word)));
            let event = self.stored(None, fraction(*beat), &atoms);
            self.sorted.push(event);
            cx.world.checkpoint(atoms.len() + 1);
        }
        cx.world.offload(|| {
            drop(entries);
            self.sorted.sort_by(|one, other| one.place.0.total_cmp(&other.place.0));
            self.make_room();
        });
        Ok(())
    }
}

fn read_entries(
    path: &Path,
    is_in_ms: bool,
) -> io::Result<(Vec<timeline::Entry>, Vec<santoor_patch::SyntaxError>)> {
    if !midi::has_extension(path) {
        return Ok(timeline::read(&santoor_files::read_text(path)?));
    }
    let entry = |event: midi::Event| {
        let beat = if is_in_ms { event.ms } else { event.beat };
        Some(timeline::Entry { beat, message: worded(&event.content)? })
    };
    Ok((midi::read(path)?.into_iter().filter_map(entry).collect(), Vec::new()))
}

fn worded(content: &Content) -> Option<Vec<Word>> {
    let (selector, rest) = match content {
        Content::Marker(text) => {
            let words = Lexer::new(text).map(|(word, _)| word);
            ("cue", words.filter(|word| !matches!(word, Word::Comma | Word::Semicolon)).collect())
        }
        Content::Bytes(bytes) => {
            let message = ChannelMessage::parse(bytes)?;
            let [pitch, velocity] = message.as_note()?;
            let numbers = [pitch, velocity, message.channel + 1];
            ("note", numbers.map(|number| Word::Number(number.into())).to_vec())
        }
    };
    Some([vec![Word::Symbol(selector.into())], rest].concat())
}
