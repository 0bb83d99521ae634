//! The messages of a timeline, in the order of their beats.

use super::file;
use crate::arguments::fraction;
use santoor_patch::timeline;
use santoor_runtime::prelude::*;
use std::io;
use std::path::Path;

/// What can be added without allocating.
const RESERVED_EVENTS: usize = 1024;
const RESERVED_ATOMS: usize = 8192;

/// A beat, and a serial number that orders the events of one beat.
pub type Place = (f64, u64);

#[derive(Clone)]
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
    /// Where the MIDI file ends, if one was read. The events without an ID are its own.
    clip_end: Option<f64>,
}

state_fields!(Events { sorted, atoms, clip_end });

impl Events {
    pub fn make_room(&mut self) {
        self.sorted.reserve(RESERVED_EVENTS);
        self.atoms.reserve(RESERVED_ATOMS);
    }

    /// In atoms, with one more for each event.
    pub fn size(&self) -> usize {
        self.sorted.len() + self.atoms.len()
    }

    pub fn has_clip(&self) -> bool {
        self.clip_end.is_some()
    }

    /// Where `loop auto` ends: with the MIDI file, or else at the whole beat after the last event.
    pub fn end(&self) -> Option<f64> {
        let Some(last) = self.sorted.last() else { return self.clip_end };
        let clip_end = self.clip_end.filter(|&end| last.id.is_none() || last.place.0 < end);
        Some(clip_end.unwrap_or(last.place.0.floor() + 1.0))
    }

    fn index_of(&self, place: Place) -> usize {
        self.sorted.partition_point(|event| event.place < place)
    }

    /// The first event at this place or after it, and whether it is from a MIDI file.
    pub fn next(&self, from: Place) -> Option<(Place, &[Atom], bool)> {
        let event = self.sorted.get(self.index_of(from))?;
        let is_from_clip = self.has_clip() && event.id.is_none();
        Some((event.place, &self.atoms[event.start..][..event.length], is_from_clip))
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
        self.clip_end = None;
    }

    /// Takes the place of all events, unless the file cannot be read.
    pub fn read(&mut self, cx: &NodeContext, path: &Path, is_in_ms: bool) -> io::Result<()> {
        let contents = cx.world.offload(|| file::read(path, is_in_ms))?;
        contents.diagnostics.iter().for_each(|diagnostic| cx.relay(diagnostic));
        self.clear();
        self.clip_end = contents.clip_end;
        let mut atoms = cx.list();
        for timeline::Entry { beat, message } in &contents.entries {
            atoms.clear();
            atoms.extend(message.iter().map(|word| cx.atom(word)));
            let event = self.stored(None, fraction(*beat), &atoms);
            self.sorted.push(event);
            cx.world.checkpoint(atoms.len() + 1);
        }
        cx.world.offload(|| {
            drop(contents);
            self.sorted.sort_by(|one, other| one.place.0.total_cmp(&other.place.0));
            self.make_room();
        });
        Ok(())
    }
}
