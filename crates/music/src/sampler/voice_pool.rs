//! All voices of a sampler, and their sound so far in this block.
//!
//! A sampler has no signal input, so each message first mixes the voices up to its own time. That
//! makes everything exact to the sample, with no queue of events.

use super::voice::{Note, Voice};
use crate::sample_accurate_events::SLACK_FRAMES;
use rustc_hash::FxHasher;
use santoor_dsp::{BLOCK, LANES};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, Format};

const STEAL_MS: f32 = 10.0;
/// Beyond one spare slot for each voice.
const SPARE_SLOTS: usize = 16;

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Steal {
    Oldest,
    Quietest,
    None,
}

state_fields!(Steal);

pub struct VoicePool {
    /// Oldest first. It never grows.
    pub voices: Vec<Voice>,
    polyphony: usize,
    pub rate: f32,
    /// A tick of the engine or a block of the canvas, whichever is longer, with room to spare.
    mix: [Vec<f32>; 2],
    /// When it began, how much of it is computed, and how much has been output.
    origin: Time,
    mixed: usize,
    consumed: usize,
    is_silent: bool,
    /// Notes that have ended and have not been reported.
    pub ended: u32,
    /// That of the folder which new notes come from.
    folder_version: Option<u64>,
    /// While an earlier folder is in use, the serial of the last note from it.
    last_old_note: Option<u64>,
}

impl State for VoicePool {
    fn digest(&self, hasher: &mut FxHasher) {
        (self.polyphony, self.mix[0].len()).digest(hasher);
        self.voices.iter().for_each(|voice| (voice.note.bank, voice.note.pitch).digest(hasher));
    }

    /// What was playing goes on, unless the new version starts notes of its own.
    fn migrate_partial(&mut self, old: &Self) {
        if self.voices.is_empty() {
            self.voices.extend(old.voices.iter().rev().take(self.voices.capacity()).rev().cloned());
            self.folder_version = old.folder_version;
        }
    }
}

impl VoicePool {
    pub fn new(polyphony: usize, rate: f32) -> Self {
        let (mix, origin, mixed, consumed, ended, folder_version, last_old_note) =
            Default::default();
        let voices = Vec::with_capacity(2 * polyphony + SPARE_SLOTS);
        Self {
            voices,
            polyphony,
            rate,
            mix,
            origin,
            mixed,
            consumed,
            is_silent: true,
            ended,
            folder_version,
            last_old_note,
        }
    }

    pub fn fit(&mut self, format: Format, engine_rate: f32) {
        let frames = format.frames.max((BLOCK as f32 * format.rate / engine_rate) as usize);
        if (frames, format.rate) != (self.frames(), self.rate) {
            self.mix = [(); 2].map(|()| vec![0.0; frames + LANES]);
            (self.rate, self.mixed, self.consumed) = (format.rate, 0, 0);
        }
    }

    /// True once, when no voice from before the folder of this version is left. Call it before each new note.
    pub fn has_outlived_old_folder(&mut self, version: u64) -> bool {
        if self.folder_version.replace(version).is_some_and(|old| old != version) {
            self.last_old_note =
                Some(self.voices.iter().map(|voice| voice.note.serial).max().unwrap_or(0));
        }
        let voices = &self.voices;
        self.last_old_note
            .take_if(|last| voices.iter().all(|voice| voice.note.serial > *last))
            .is_some()
    }

    fn frames(&self) -> usize {
        self.mix[0].len().saturating_sub(LANES)
    }

    pub fn catch_up(&mut self, cx: &NodeContext, bend: f32) {
        let frame_ms = 1000.0 / f64::from(self.rate);
        // A canvas that was switched off has missed blocks.
        let start = cx.world.block_end().plus_ms(-frame_ms * self.frames() as f64);
        let ms = cx.now().ms_since(if self.origin > start { self.origin } else { start });
        let end = ((ms / frame_ms + SLACK_FRAMES) as usize).min(self.frames());
        if cx.spend_on_moving(self.voices.len() + 1) && cx.now() < cx.world.block_end() {
            self.mix_until(cx, end, bend);
        }
    }

    fn mix_until(&mut self, cx: &NodeContext, end: usize, bend: f32) {
        let frames = self.mixed..end;
        self.mixed = self.mixed.max(end);
        if frames.is_empty() || self.voices.is_empty() {
            return;
        }
        let (bend, rate) = ((f64::from(bend) / 12.0).exp2(), self.rate);
        // Messages mix too, outside any kernel, so the instruction set is chosen here.
        santoor_dsp::dispatch!(cx.world.simd(), simd => {
            santoor_dsp::vector::align_stack();
            for voice in &mut self.voices {
                voice.add(simd, rate, bend, frames.clone(), &mut self.mix);
            }
        });
        self.is_silent = false;
        self.voices.retain(|voice| {
            self.ended += u32::from(voice.is_over() && !voice.is_stolen);
            !voice.is_over()
        });
    }

    /// Outputs one block of the canvas.
    pub fn play(&mut self, cx: &NodeContext, buffers: &mut Buffers, bend: f32) {
        self.mix_until(cx, self.frames(), bend);
        let block = self.consumed..self.consumed + buffers.format.frames;
        for (side, mix) in self.mix.iter().enumerate() {
            match mix.get(block.clone()).filter(|_| !self.is_silent) {
                Some(sound) => buffers.output(side).copy_from_slice(sound),
                None => buffers.set_constant(side, 0.0),
            }
        }
        self.consumed = block.end;
        if self.consumed >= self.frames() {
            if !std::mem::replace(&mut self.is_silent, true) {
                self.mix.iter_mut().for_each(|mix| mix.fill(0.0));
            }
            (self.origin, self.mixed, self.consumed) = (cx.sound_time(), 0, 0);
        }
    }

    /// Makes room for a note, of whose bank at most `limit` may sound. `None` if there is no room,
    /// and otherwise whether a voice was stolen.
    pub fn make_room(&mut self, note: &Note, limit: usize, steal: Steal) -> Option<bool> {
        let counting = || self.voices.iter().enumerate().filter(|(_, voice)| !voice.is_stolen);
        let is_bank_full =
            counting().filter(|(_, voice)| voice.note.bank == note.bank).count() >= limit;
        let is_full = is_bank_full || counting().count() >= self.polyphony;
        if is_full {
            let may_go = |Voice { note: other, .. }: &Voice| {
                other.serial != note.serial
                    && if is_bank_full {
                        other.bank == note.bank
                    } else {
                        other.priority <= note.priority
                    }
            };
            let worth = |voice: &Voice| {
                let measure = if steal == Steal::Quietest {
                    voice.loudness()
                } else {
                    (!voice.is_released()).into()
                };
                (voice.note.priority, measure)
            };
            let candidates = counting().filter(|(_, voice)| steal != Steal::None && may_go(voice));
            let (index, _) =
                candidates.reduce(|a, b| if worth(b.1) < worth(a.1) { b } else { a })?;
            self.voices[index].is_stolen = true;
            self.voices[index].fade(STEAL_MS, self.rate);
            if !self.voices[index].has_sounded {
                self.voices.remove(index);
            }
        }
        if self.voices.len() == self.voices.capacity() {
            let fading = self.voices.iter().enumerate().filter(|(_, voice)| voice.is_stolen);
            let (faintest, _) = fading.min_by(|a, b| a.1.loudness().total_cmp(&b.1.loudness()))?;
            self.voices.remove(faintest);
        }
        Some(is_full)
    }
}
