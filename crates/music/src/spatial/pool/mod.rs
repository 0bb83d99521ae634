//! All emitters of a box: their IDs, their time and their ends.

mod pause;
mod ranking;
mod reload;

use super::emitter::{Emitter, Importance};
use super::placement::Surroundings;
use super::voices::Voices;
use crate::endings::Endings;
use crate::handle::{Ending, Handle};
use crate::sample_accurate_events::frame_in_block;
use pause::Pause;
use rustc_hash::FxHashMap;
use santoor_dsp::{BLOCK, LANES, cache};
use santoor_runtime::prelude::*;

pub const MAX_EMITTERS: usize = 4096;

pub struct EmitterPool {
    /// It never grows.
    emitters: Vec<Emitter>,
    indices: FxHashMap<Handle, usize>,
    pub voices: Voices,
    pub endings: Endings,
    pause: Pause,
    /// The first frame of the block that is being made, and that of the last message.
    block_start: u64,
    present: u64,
    next_ranking: u64,
    serial: u64,
    last_moved: usize,
    /// Scratch: each emitter by its importance, with whether it sounds; and those that are done with their voices.
    ranking: Vec<(Importance, usize, bool)>,
    spent: Vec<usize>,
}

impl EmitterPool {
    pub fn new(voices: Voices) -> Self {
        let room = MAX_EMITTERS + voices.capacity();
        let (block_start, present, next_ranking, serial, last_moved) = Default::default();
        Self {
            emitters: Vec::with_capacity(room),
            // A table that is at most half full clears what was removed from it in place.
            indices: FxHashMap::with_capacity_and_hasher(2 * MAX_EMITTERS + 2, Default::default()),
            voices,
            endings: Endings::new(2 * room),
            pause: Pause::new(),
            block_start,
            present,
            next_ranking,
            serial,
            last_moved,
            ranking: Vec::with_capacity(room),
            spent: Vec::with_capacity(room),
        }
    }

    pub fn len(&self) -> usize {
        self.emitters.len()
    }

    pub fn is_full(&self) -> bool {
        self.indices.len() >= MAX_EMITTERS
    }

    pub fn is_paused(&self) -> bool {
        self.pause.held_from.is_some()
    }

    pub fn frames(&self, ms: f32) -> u32 {
        (ms * self.voices.outputs.rate / 1000.0).round() as u32
    }

    /// Call it first for each message.
    pub fn note_time(&mut self, cx: &NodeContext) {
        self.present = self.present.max(self.block_start + frame_in_block(cx, cx.now()) as u64);
    }

    pub fn find(&self, handle: Handle) -> Option<usize> {
        self.indices.get(&handle).copied()
    }

    /// Like [`Self::find`]. A game moves its emitters in the same order in each frame, so the next is fetched early.
    #[inline(always)]
    pub fn find_to_move(&mut self, handle: Handle) -> Option<usize> {
        let guess = self.emitters.get(self.last_moved).map_or(0, |last| last.next_moved);
        let is_right = self.emitters.get(guess).is_some_and(|it| it.handle == Some(handle));
        let index = if is_right { guess } else { self.find(handle)? };
        if let Some(last) = self.emitters.get_mut(std::mem::replace(&mut self.last_moved, index)) {
            last.next_moved = index;
        }
        let next = self.emitters.as_ptr().wrapping_add(self.emitters[index].next_moved);
        (0..4).for_each(|line| cache::prefetch(next.cast::<f32>().wrapping_add(line * LANES)));
        Some(index)
    }

    /// Those whose end has not been reported.
    pub fn live(&self) -> impl Iterator<Item = (usize, &Emitter)> {
        self.emitters.iter().enumerate().filter(|(_, emitter)| emitter.handle.is_some())
    }

    /// For a change that needs no exact time.
    pub fn emitter(&mut self, index: usize) -> &mut Emitter {
        &mut self.emitters[index]
    }

    fn until(&self, frame: u64) -> u64 {
        self.pause.held_from.map_or(frame, |held| frame.min(held))
    }

    /// Has an emitter play up to the present.
    pub fn catch_up(&mut self, index: usize) -> &mut Emitter {
        let until = self.until(self.present);
        if self.emitters[index].voice.is_some() {
            self.voices.play(&mut self.emitters, Some(index), self.block_start, until);
        }
        self.emitters[index].skip_to(until, self.voices.outputs.rate);
        &mut self.emitters[index]
    }

    /// Whether a change to it can be sudden, since it is not heard at present.
    pub fn is_unheard(&self, index: usize) -> bool {
        self.emitters[index].is_new || self.until(self.present + 1) <= self.present
    }

    fn push(&mut self, emitter: Emitter) -> usize {
        self.indices.extend(emitter.handle.map(|handle| (handle, self.emitters.len())));
        self.emitters.push(emitter);
        self.emitters.len() - 1
    }

    /// Reports the end of an emitter now, and fades out its voice. The indices of others may change.
    pub fn retire(&mut self, index: usize, why: Ending) {
        let why = self.catch_up(index).ending().unwrap_or(why);
        self.note_ending(index, why);
        self.voices.demote(&mut self.emitters[index]);
        if self.emitters[index].voice.is_none() || self.is_unheard(index) {
            self.remove(index);
        }
    }

    /// Fades an emitter out. The indices of others may change.
    pub fn release(&mut self, index: usize, frames: u32) {
        self.catch_up(index).begin_release(frames);
        if self.is_unheard(index) {
            self.retire(index, Ending::Released);
        }
    }

    fn note_ending(&mut self, index: usize, why: Ending) {
        if let Some(handle) = self.emitters[index].handle.take() {
            self.indices.remove(&handle);
            self.endings.push(handle, why);
        }
    }

    fn remove(&mut self, index: usize) {
        self.voices.detach(&mut self.emitters.swap_remove(index));
        if let Some(moved) = self.emitters.get(index) {
            self.indices.extend(moved.handle.map(|handle| (handle, index)));
            self.voices.note_index(moved, index);
        }
    }

    /// Removes an emitter if it has ended, or has been reported and has lost its voice.
    fn remove_if_over(&mut self, index: usize) {
        let emitter = &self.emitters[index];
        let is_spent = emitter.handle.is_none() && emitter.voice.is_none();
        if let Some(why) = emitter.ending().or(is_spent.then_some(Ending::Stolen)) {
            self.note_ending(index, why);
            self.remove(index);
        }
    }

    pub fn set_paused(&mut self, is_paused: bool, frames: u32) {
        if is_paused == self.is_paused() {
            return;
        }
        for index in (0..self.emitters.len()).filter(|_| !is_paused) {
            self.catch_up(index).played = self.present;
        }
        self.pause.set(is_paused, self.present, frames);
    }

    /// Makes the outputs' next block.
    pub fn render(&mut self, cx: &NodeContext, surroundings: &Surroundings) {
        self.rank_if_due(cx, surroundings);
        let end = self.block_start + BLOCK as u64;
        self.voices.outputs.begin_block();
        let until = self.until(end);
        self.voices.play(&mut self.emitters, None, self.block_start, until);
        self.spent.clear();
        self.voices.pan(cx, &mut self.emitters, surroundings, &mut self.spent);
        self.spent.sort_unstable();
        while let Some(index) = self.spent.pop() {
            self.voices.detach(&mut self.emitters[index]);
            self.remove_if_over(index);
        }
        self.pause.end_block(self.voices.outputs.end_block());
        (self.block_start, self.present) = (end, end);
    }
}
