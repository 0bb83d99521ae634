//! All emitters of a box, and the choice of those that sound.

use super::emitter::{Emitter, Importance};
use super::placement::Surroundings;
use super::voices::Voices;
use crate::endings::Endings;
use crate::handle::{Ending, Handle};
use crate::ramp::Ramp;
use crate::sample_accurate_events::frame_in_block;
use rustc_hash::{FxHashMap, FxHasher};
use santoor_dsp::BLOCK;
use santoor_runtime::prelude::*;
use std::cmp::Ordering;

pub const MAX_EMITTERS: usize = 4096;
/// All emitters are compared once in so many frames.
const RANKING_FRAMES: u64 = 1024;
/// How much louder an emitter must grow than one that sounds, so that two do not take turns.
const HYSTERESIS: f32 = 1.12;

/// Fades the outputs, and then holds all emitters.
#[derive(Clone, Copy)]
struct Pause {
    level: Ramp,
    /// The frame from which nothing plays.
    held_from: Option<u64>,
    /// The level of the block's frames, as far as it is known.
    levels: [f32; BLOCK],
    known: usize,
}

impl Pause {
    fn catch_up(&mut self, frame: usize) {
        for level in &mut self.levels[self.known.min(frame)..frame] {
            *level = self.level.value();
            self.level.advance(1);
        }
        self.known = self.known.max(frame);
    }
}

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
    /// Scratch: each emitter by its importance, with whether it sounds; and those that are done with their voices.
    ranking: Vec<(Importance, usize, bool)>,
    spent: Vec<usize>,
}

fn compare(a: Importance, b: Importance) -> Ordering {
    a.0.total_cmp(&b.0).then(a.1.total_cmp(&b.1))
}

impl EmitterPool {
    pub fn new(voices: Voices) -> Self {
        let room = MAX_EMITTERS + voices.capacity();
        let (block_start, present, next_ranking, serial) = Default::default();
        Self {
            emitters: Vec::with_capacity(room),
            // A table that is at most half full clears what was removed from it in place.
            indices: FxHashMap::with_capacity_and_hasher(2 * MAX_EMITTERS + 2, Default::default()),
            voices,
            endings: Endings::new(2 * room),
            pause: Pause { level: Ramp::at(1.0), held_from: None, levels: [1.0; BLOCK], known: 0 },
            block_start,
            present,
            next_ranking,
            serial,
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

    /// Has all emitters compared again in this block.
    pub fn invalidate_ranking(&mut self) {
        self.next_ranking = 0;
    }

    pub fn find(&self, handle: Handle) -> Option<usize> {
        self.indices.get(&handle).copied()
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

    /// Its handle must be free. If that makes too many, the least important is stolen, which may be itself.
    pub fn start(&mut self, cx: &NodeContext, mut emitter: Emitter, surroundings: &Surroundings) {
        self.serial += 1;
        (emitter.serial, emitter.played) =
            (self.serial, if self.is_paused() { u64::MAX } else { self.present });
        emitter.judge(surroundings);
        if self.is_full() {
            cx.warn(format_args!(
                "more than {MAX_EMITTERS} emitters are live, so the least audible is stolen"
            ));
            let least = self.live().min_by(|a, b| compare(a.1.importance, b.1.importance));
            match least.filter(|(_, least)| least.importance <= emitter.importance) {
                Some((index, _)) => self.retire(index, Ending::Stolen),
                None => return self.endings.extend(emitter.handle.map(|it| (it, Ending::Stolen))),
            }
        }
        let index = self.push(emitter);
        self.reconsider(index, surroundings);
    }

    fn push(&mut self, emitter: Emitter) -> usize {
        self.indices.extend(emitter.handle.map(|handle| (handle, self.emitters.len())));
        self.emitters.push(emitter);
        self.emitters.len() - 1
    }

    /// Gives an emitter a voice at once, if a change has made it matter.
    pub fn reconsider(&mut self, index: usize, surroundings: &Surroundings) {
        let emitter = self.catch_up(index);
        emitter.judge(surroundings);
        emitter.doppler = surroundings.place(emitter.bank, &emitter.pose).doppler;
        let own = emitter.importance;
        self.voices.note_jump(&self.emitters[index]);
        if own == Importance::INAUDIBLE || self.voices.is_sounding(&self.emitters[index]) {
            return;
        }
        if !self.voices.has_room() {
            let sounding =
                self.voices.sounding().map(|other| (other, self.emitters[other].importance));
            let Some((least, _)) =
                sounding.min_by(|a, b| compare(a.1, b.1)).filter(|it| it.1 < own)
            else {
                return;
            };
            self.catch_up(least);
            self.voices.demote(&mut self.emitters[least]);
        }
        self.voices.promote(&mut self.emitters[index], index);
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
        self.pause.catch_up((self.present - self.block_start) as usize);
        self.pause.level.aim(if is_paused { 0.0 } else { 1.0 }, frames);
        for index in (0..self.emitters.len()).filter(|_| !is_paused) {
            self.catch_up(index).played = self.present;
        }
        self.pause.held_from = is_paused.then_some(self.present + u64::from(frames));
    }

    fn rank(&mut self, surroundings: &Surroundings) {
        let until = self.until(self.present);
        for index in (0..self.emitters.len()).rev() {
            let emitter = &mut self.emitters[index];
            if emitter.voice.is_none() {
                // One that started in this block may yet get a voice from its first frame on.
                if !emitter.is_new || emitter.played < self.block_start {
                    emitter.skip_to(until, self.voices.outputs.rate);
                }
                self.remove_if_over(index);
            }
        }
        let mut ranking = std::mem::take(&mut self.ranking);
        ranking.clear();
        for (index, emitter) in
            self.emitters.iter_mut().enumerate().filter(|it| it.1.handle.is_some())
        {
            emitter.judge(surroundings);
            let (Importance(priority, level), is_sounding) =
                (emitter.importance, self.voices.is_sounding(emitter));
            let level = if is_sounding && !emitter.is_new { level * HYSTERESIS } else { level };
            ranking.push((Importance(priority, level), index, is_sounding));
        }
        let chosen = self.voices.polyphony.min(ranking.len());
        if chosen < ranking.len() {
            ranking.select_nth_unstable_by(chosen, |a, b| {
                compare(b.0, a.0).then(b.2.cmp(&a.2)).then(a.1.cmp(&b.1))
            });
        }
        // The losers come first, to make room.
        for (place, &(importance, index, is_sounding)) in ranking.iter().enumerate().rev() {
            let is_wanted = place < chosen && importance != Importance::INAUDIBLE;
            if is_wanted != is_sounding {
                if !self.emitters[index].is_new {
                    self.catch_up(index);
                }
                match is_wanted {
                    true => self.voices.promote(&mut self.emitters[index], index),
                    false => self.voices.demote(&mut self.emitters[index]),
                }
            }
        }
        (self.ranking, self.next_ranking) = (ranking, self.block_start + RANKING_FRAMES);
    }

    /// Makes the outputs' next block.
    pub fn render(&mut self, cx: &NodeContext, surroundings: &Surroundings) {
        if self.block_start >= self.next_ranking || surroundings.has_listener_jumped(cx) {
            self.rank(surroundings);
        }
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
        let blocks = self.voices.outputs.end_block();
        if self.pause.known > 0 || self.pause.level.value() != 1.0 || !self.pause.level.is_resting()
        {
            self.pause.catch_up(BLOCK);
            for block in blocks {
                block
                    .iter_mut()
                    .zip(self.pause.levels)
                    .for_each(|(sample, level)| *sample *= level);
            }
        }
        (self.block_start, self.present, self.pause.known) = (end, end, 0);
    }

    /// Takes on the time and the pause of another pool, and those of its emitters that `is_kept` picks.
    fn continue_from(&mut self, old: &Self, is_kept: impl Fn(&Self, &Emitter) -> bool) {
        (self.block_start, self.present, self.pause) = (old.block_start, old.present, old.pause);
        let start = if self.is_paused() { u64::MAX } else { self.present };
        self.emitters.iter_mut().for_each(|emitter| emitter.played = start);
        (self.serial, self.next_ranking) = (self.serial.max(old.serial), 0);
        for former in &old.emitters {
            if !is_kept(self, former)
                || self.is_full()
                || self.emitters.len() == self.emitters.capacity()
            {
                self.endings.extend(former.handle.map(|handle| (handle, Ending::Released)));
                continue;
            }
            if let Some(index) = former.handle.and_then(|handle| self.indices.remove(&handle)) {
                self.remove(index);
            }
            let index = self.push(former.clone());
            self.voices.take_over(&mut self.emitters[index], index, &old.voices);
        }
    }
}

impl State for EmitterPool {
    fn digest(&self, hasher: &mut FxHasher) {
        self.voices.digest(hasher);
        self.emitters.iter().for_each(|it| ((it.handle, it.bank), it.origin).digest(hasher));
    }

    fn shift_times(&mut self, by: Time) {
        self.emitters.iter_mut().for_each(|emitter| emitter.pose.shift_times(by));
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.endings.visit_symbols(visit);
        self.indices.keys().for_each(|handle| handle.visit_symbols(visit));
    }

    /// All emitters go on, but for those of loadbang that the author has changed or deleted.
    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        self.endings.take_over(&mut old.endings);
        self.continue_from(old, |pool, former| {
            let successor =
                former.handle.and_then(|handle| pool.find(handle)).map(|it| &pool.emitters[it]);
            former.origin.is_none()
                || successor.is_some_and(|it| (it.bank, it.origin) == (former.bank, former.origin))
        });
        true
    }

    fn copy_from(&mut self, other: &Self) {
        self.silence();
        self.endings.clear();
        self.continue_from(other, |_, _| true);
    }

    fn silence(&mut self) {
        let handles = self.emitters.drain(..).filter_map(|emitter| emitter.handle);
        self.endings.extend(handles.map(|handle| (handle, Ending::Released)));
        self.indices.clear();
        self.voices.clear();
    }
}
