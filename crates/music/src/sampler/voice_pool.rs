//! All voices of a sampler, and their sound so far in this block.
//!
//! A sampler has no signal input, so a message first mixes the voices up to its own time. That
//! makes everything exact to the sample, with no queue of events. A new note leaves out the voices that it
//! cannot affect, since a block costs less in one piece.

use super::articulation::Articulation;
use super::voice::{Note, Voice};
use crate::sample_accurate_events::SLACK_FRAMES;
use rustc_hash::FxHasher;
use santoor_dsp::BLOCK;
use santoor_dsp::sinc::Mixer;
use santoor_files::bank::Zone;
use santoor_files::bank::region::{Exclusion, Pedal};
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
    /// Those of SFZ voices. They lie apart, so that voices stay small and quick to look through.
    articulations: Vec<Articulation>,
    free_slots: Vec<u32>,
    /// What one such voice plays into.
    voice_mixer: Mixer,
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
}

impl State for VoicePool {
    fn digest(&self, hasher: &mut FxHasher) {
        (self.polyphony, self.mixer.frames()).digest(hasher);
        self.voices.iter().for_each(|voice| (voice.note.bank, voice.note.pitch).digest(hasher));
    }

    /// What was playing goes on, unless that is only what loadbang started.
    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        let newest = |pool: &Self| pool.voices.iter().map(|voice| voice.note.serial).max();
        let goes_on = newest(old).is_none_or(|serial| Some(serial) > newest(self));
        if goes_on {
            self.copy_from(old);
        }
        goes_on
    }

    fn copy_from(&mut self, other: &Self) {
        self.voices.clear();
        self.voices.extend(other.voices.iter().rev().take(self.voices.capacity()).rev().cloned());
        self.articulations.clear();
        self.free_slots.clear();
        for slot in self.voices.iter_mut().filter_map(|voice| voice.articulation.as_mut()) {
            self.articulations.push(other.articulations[*slot as usize]);
            *slot = self.articulations.len() as u32 - 1;
        }
        self.restart();
    }

    /// With no fade, which would go on into echoes.
    fn silence(&mut self) {
        self.ended += self.voices.drain(..).filter(|voice| !voice.is_stolen).count() as u32;
        self.articulations.clear();
        self.free_slots.clear();
        self.mixer.clear();
    }
}

impl VoicePool {
    pub fn new(cx: &NodeContext, polyphony: usize, rate: f32) -> Self {
        let (origin, present, consumed, ended) = Default::default();
        let voices = Vec::with_capacity(2 * polyphony + SPARE_SLOTS);
        let mut voice_mixer = Mixer::new(cx.world.simd());
        voice_mixer.resize(BLOCK);
        Self {
            articulations: Vec::with_capacity(voices.capacity()),
            free_slots: Vec::with_capacity(voices.capacity()),
            voice_mixer,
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
                    match voice.articulation {
                        None => voice.add(simd, self.rate, self.bend, self.present, &mut self.mixer),
                        Some(slot) => self.articulations[slot as usize].add(
                            voice,
                            (self.rate, self.bend),
                            self.present,
                            &mut self.voice_mixer,
                            &mut self.mixer,
                        ),
                    }
                    has_ended |= voice.is_over();
                }
            }
        });
        self.is_silent = false;
        if has_ended {
            self.voices.retain(|voice| {
                self.ended += u32::from(voice.is_over() && !voice.is_stolen);
                self.free_slots.extend(voice.articulation.filter(|_| voice.is_over()));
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

    pub fn start_articulated(&mut self, zone: &Zone, note: Note, articulation: &Articulation) {
        let slot = self.free_slots.pop().unwrap_or(self.articulations.len() as u32);
        match self.articulations.get_mut(slot as usize) {
            Some(old) => *old = *articulation,
            None => self.articulations.push(*articulation),
        }
        let mut voice = Voice::new(zone, note, self.rate, self.present);
        voice.articulate(slot, articulation.parameters.offset, self.rate);
        self.voices.push(voice);
    }

    fn remove(&mut self, index: usize) {
        self.free_slots.extend(self.voices.remove(index).articulation);
    }

    fn loudness(&self, voice: &Voice) -> f32 {
        let factor = |slot| self.articulations[slot as usize].loudness();
        voice.loudness() * voice.articulation.map_or(1.0, factor)
    }

    /// Visits a bank's articulated voices, oldest first. Those are always mixed up to the present.
    pub fn visit(&mut self, bank: Symbol, mut visit: impl FnMut(&mut Voice, &mut Articulation)) {
        for voice in self.voices.iter_mut().filter(|voice| voice.note.bank == bank) {
            if let Some(slot) = voice.articulation {
                visit(voice, &mut self.articulations[slot as usize]);
            }
        }
    }

    /// Releases the voices of a bank whose keys are up, but for those that their pedals hold.
    pub fn release_lifted(&mut self, bank: Symbol, is_down: impl Fn(Pedal) -> bool) {
        for voice in self.voices.iter_mut().filter(|voice| voice.note.bank == bank) {
            if !voice.is_lifted || voice.playhead.is_one_shot() || is_down(voice.note.pedal) {
                continue;
            }
            voice.is_lifted = false;
            match voice.articulation {
                Some(slot) => {
                    self.articulations[slot as usize].release(self.rate);
                    voice.let_go();
                }
                None => voice.release(self.rate),
            }
        }
    }

    /// Chokes the voices of earlier notes that `is_meant` finds, oldest first, until `spared` are left.
    fn choke_all_but(
        &mut self,
        spared: usize,
        note: &Note,
        is_meant: impl Fn(&Note, &Articulation) -> bool,
        may_go: impl Fn(&Articulation) -> bool,
    ) {
        let counts = |voice: &Voice, it: &Articulation| {
            voice.note.serial != note.serial
                && !voice.is_stolen
                && !it.is_choked
                && is_meant(&voice.note, it)
        };
        let (mut count, rate) = (0, self.rate);
        self.visit(note.bank, |voice, it| count += usize::from(counts(voice, it)));
        self.visit(note.bank, |voice, articulation| {
            if count > spared && counts(voice, articulation) && may_go(articulation) {
                articulation.choke(rate);
                voice.let_go();
                count -= 1;
            }
        });
    }

    /// Silences what a new region excludes, by its group and its limits on polyphony.
    pub fn choke(&mut self, note: &Note, new: &Exclusion, velocity: f32) {
        if new.group != 0 {
            self.choke_all_but(0, note, |_, old| old.exclusion.off_by == new.group, |_| true);
        }
        for &(scope, voices) in new.polyphony.iter().rev().flatten() {
            self.choke_all_but(voices - 1, note, |_, old| old.exclusion.is_in(scope), |_| true);
        }
        if let Some(voices) = new.note_polyphony {
            let shares = |other: &Note, old: &Articulation| {
                (other.pitch, other.is_attack, old.exclusion.group)
                    == (note.pitch, note.is_attack, new.group)
            };
            let may_go = |old: &Articulation| !new.spares_louder || old.stroke.velocity <= velocity;
            self.choke_all_but(voices - 1, note, shares, may_go);
        }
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
                    self.loudness(voice)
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
                self.remove(index);
            }
        }
        if self.voices.len() == self.voices.capacity() {
            let fading = self.voices.iter().enumerate().filter(|(_, voice)| voice.is_stolen);
            let (faintest, _) =
                fading.min_by(|a, b| self.loudness(a.1).total_cmp(&self.loudness(b.1)))?;
            self.remove(faintest);
        }
        Some(is_full)
    }
}
