//! Keeps the promise that each `start` gets one `ended`.

use super::voice::Voice;
use crate::handle::{Ending, Handle};
use rustc_hash::FxBuildHasher;
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// Starts that can come in one block before their ends have to be sent early.
const SPARE_ENDINGS: usize = 1024;
const SEEN_WORDS: usize = 1024;

pub struct Endings {
    /// Those that have yet to be sent. There is always room for one from each voice.
    pub unsent: VecDeque<(Handle, Ending)>,
    /// A bit for the hash of each ID that has started. A message may fairly cross the end of its sound, and
    /// this tells that from a wrong ID, in memory that never grows.
    seen: Box<[u64; SEEN_WORDS]>,
}

fn bit_of(handle: Handle) -> (usize, u64) {
    let hash = crate::pick::mix(FxBuildHasher.hash_one(handle), 0);
    ((hash >> 6) as usize % SEEN_WORDS, 1 << (hash % 64))
}

impl Endings {
    pub fn new(voices: usize) -> Self {
        let unsent = VecDeque::with_capacity(voices + SPARE_ENDINGS);
        Self { unsent, seen: Box::new([0; SEEN_WORDS]) }
    }

    pub fn has_room_for_a_start(&self) -> bool {
        self.unsent.len() < SPARE_ENDINGS
    }

    pub fn note_start(&mut self, handle: Handle) {
        let (word, bit) = bit_of(handle);
        self.seen[word] |= bit;
    }

    pub fn may_have_started(&self, handle: Handle) -> bool {
        let (word, bit) = bit_of(handle);
        self.seen[word] & bit != 0
    }

    /// Takes its ID from a voice. The sound has ended, unless an SFZ note has further voices.
    pub fn detach(&mut self, voices: &mut [Voice], index: usize) {
        let Some(handle) = voices[index].note.handle.take() else { return };
        let Voice { articulation, ending, .. } = voices[index];
        if articulation.is_none() || !voices.iter().any(|it| it.note.handle == Some(handle)) {
            self.unsent.push_back((handle, ending));
        }
    }

    /// Ends the sounds of voices that a reload leaves out, but for those whose IDs sound on in `kept`.
    pub fn abandon(&mut self, lost: &mut [Voice], kept: &[Voice], ending: Ending) {
        for index in 0..lost.len() {
            let handle = &mut lost[index].note.handle;
            handle.take_if(|handle| kept.iter().any(|it| it.note.handle == Some(*handle)));
            lost[index].ending = ending;
            self.detach(lost, index);
        }
    }

    pub fn take_over(&mut self, old: &mut Self) {
        // What this version's loadbang has ended, the old one has reported already.
        self.unsent.clear();
        self.unsent.append(&mut old.unsent);
        self.seen.iter_mut().zip(*old.seen).for_each(|(own, old)| *own |= old);
    }
}
