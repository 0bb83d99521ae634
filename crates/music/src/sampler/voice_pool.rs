//! All voices of a sampler, and their sound so far in this block.
//!
//! A sampler has no signal input, so a message first mixes the voices up to its own time. That
//! makes everything exact to the sample, with no queue of events. A new note leaves out the voices that it
//! cannot affect, since a block costs less in one piece.

use super::voice::{Note, Voice};
use crate::sample_accurate_events::SLACK_FRAMES;
use rustc_hash::FxHasher;
use santoor_dsp::BLOCK;
use santoor_dsp::sinc::Mixer;
use santoor_files::bank::Zone;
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
    /// A factor on the speed of all voices.
    bend: f64,
    /// A tick of the engine or a block of the canvas, whichever is longer.
    mixer: Mixer,
    /// When the mix began, the frame of the last message, and how much has been output.
    origin: Time,
    present: usize,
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
        (self.polyphony, self.mixer.frames()).digest(hasher);
        self.voices.iter().for_each(|voice| (voice.note.bank, voice.note.pitch).digest(hasher));
    }

    /// What was playing goes on, unless the new version starts notes of its own.
    fn migrate_partial(&mut self, old: &Self) {
        if self.voices.is_empty() {
            self.voices.extend(old.voices.iter().rev().take(self.voices.capacity()).rev().cloned());
            self.folder_version = old.folder_version;
            self.restart();
        }
    }
}

impl VoicePool {
    pub fn new(cx: &NodeContext, polyphony: usize, rate: f32) -> Self {
        let (origin, present, consumed, ended, folder_version, last_old_note) = Default::default();
        let voices = Vec::with_capacity(2 * polyphony + SPARE_SLOTS);
        Self {
            voices,
            polyphony,
            rate,
            bend: 1.0,
            mixer: Mixer::new(cx.world.simd()),
            origin,
            present,
            consumed,
            is_silent: true,
            ended,
            folder_version,
            last_old_note,
        }
    }

    pub fn fit(&mut self, format: Format, engine_rate: f32) {
        let frames = format.frames.max((BLOCK as f32 * format.rate / engine_rate) as usize);
        if (frames, format.rate) != (self.mixer.frames(), self.rate) {
            self.mixer.resize(frames);
            self.rate = format.rate;
            self.restart();
        }
    }

    fn restart(&mut self) {
        (self.present, self.consumed) = (0, 0);
        self.voices.iter_mut().for_each(|voice| (voice.mixed, voice.is_watched) = (0, true));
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

    /// Mixes, up to the present, at least those voices that end by then.
    pub fn catch_up(&mut self, cx: &NodeContext, bend: f32) {
        self.set_bend(bend);
        let frame_ms = 1000.0 / f64::from(self.rate);
        // A canvas that was switched off has missed blocks.
        let start = cx.world.block_end().plus_ms(-frame_ms * self.mixer.frames() as f64);
        let ms = cx.now().ms_since(if self.origin > start { self.origin } else { start });
        let end = ((ms / frame_ms + SLACK_FRAMES) as usize).min(self.mixer.frames());
        if cx.spend_on_moving(self.voices.len() + 1) && cx.now() < cx.world.block_end() {
            self.present = self.present.max(end);
            self.mix(false);
        }
    }

    /// Mixes all the others too.
    pub fn mix_all(&mut self) {
        self.mix(true);
    }

    fn set_bend(&mut self, semitones: f32) {
        let bend = if semitones == 0.0 { 1.0 } else { (f64::from(semitones) / 12.0).exp2() };
        if std::mem::replace(&mut self.bend, bend) != bend {
            self.voices.iter_mut().for_each(|voice| voice.is_watched = true);
        }
    }

    fn mix(&mut self, takes_all: bool) {
        if self.present == 0 || self.voices.is_empty() {
            return;
        }
        let mut has_ended = false;
        // Messages mix too, outside any kernel, so the instruction set is chosen here.
        santoor_dsp::dispatch!(self.mixer.level(), simd => {
            santoor_dsp::vector::align_stack();
            for voice in &mut self.voices {
                if (takes_all || voice.is_watched) && voice.mixed < self.present {
                    voice.add(simd, self.rate, self.bend, self.present, &mut self.mixer);
                    has_ended |= voice.is_over();
                }
            }
        });
        self.is_silent = false;
        if has_ended {
            self.voices.retain(|voice| {
                self.ended += u32::from(voice.is_over() && !voice.is_stolen);
                !voice.is_over()
            });
        }
    }

    /// Outputs one block of the canvas.
    pub fn play(&mut self, cx: &NodeContext, buffers: &mut Buffers, bend: f32) {
        let frames = self.mixer.frames();
        if self.consumed == 0 {
            self.set_bend(bend);
            self.present = frames;
            self.mix_all();
        }
        let block = self.consumed..self.consumed + buffers.format.frames;
        for side in 0..2 {
            match self.mixer.side(side).get(block.clone()).filter(|_| !self.is_silent) {
                Some(sound) => buffers.output(side).copy_from_slice(sound),
                None => buffers.set_constant(side, 0.0),
            }
        }
        self.consumed = block.end;
        if self.consumed >= frames {
            if !std::mem::replace(&mut self.is_silent, true) {
                self.mixer.clear();
            }
            self.voices.iter_mut().for_each(|voice| voice.mixed = 0);
            (self.origin, self.present, self.consumed) = (cx.sound_time(), 0, 0);
        }
    }

    /// Starts a note at the present, once there is room for it.
    pub fn start(&mut self, zone: &Zone, note: Note) {
        self.voices.push(Voice::new(zone, note, self.rate, self.present));
    }

    /// Makes room for a note, of whose bank at most `limit` may sound. `None` if there is no room,
    /// and otherwise whether a voice was stolen.
    pub fn make_room(&mut self, note: &Note, limit: usize, steal: Steal) -> Option<bool> {
        // Levels are compared as they are at present.
        if steal == Steal::Quietest || self.voices.len() == self.voices.capacity() {
            self.mix_all();
        }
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
            // No voice can end in this, or it would have been watched, so the index holds.
            self.voices[index].is_watched = true;
            self.mix(false);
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
