//! All voices of a sampler, and their sound so far in this block.
//!
//! A sampler has no signal input, so a message first mixes the voices up to its own time. That
//! makes everything exact to the sample, with no queue of events. A new note leaves out the voices that it
//! cannot affect, since a block costs less in one piece.

use super::articulation::Articulation;
use super::controls::Control;
use super::voice::{Note, Voice};
use crate::endings::Endings;
use crate::handle::Ending;
use crate::sample_accurate_events::SLACK_FRAMES;
use rustc_hash::FxHasher;
use santoor_dsp::BLOCK;
use santoor_dsp::sinc::Mixer;
use santoor_files::bank::Zone;
use santoor_files::bank::region::Pedal;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, Format};

/// Beyond one spare slot for each voice.
const SPARE_SLOTS: usize = 16;

pub struct VoicePool {
    /// Oldest first. It never grows.
    pub voices: Vec<Voice>,
    /// Those of SFZ voices. They lie apart, so that voices stay small and quick to look through.
    pub articulations: Vec<Articulation>,
    pub free_slots: Vec<u32>,
    /// What one such voice plays into.
    voice_mixer: Mixer,
    pub polyphony: usize,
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
    pub endings: Endings,
    pub is_paused: bool,
}

impl State for VoicePool {
    fn digest(&self, hasher: &mut FxHasher) {
        (self.polyphony, (self.mixer.frames(), self.is_paused)).digest(hasher);
        for Voice { note, .. } in &self.voices {
            ((note.bank, note.handle), note.pitch).digest(hasher);
        }
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.voices
            .iter()
            .for_each(|voice| (voice.note.bank, voice.note.handle).visit_symbols(visit));
        self.endings.visit_symbols(visit);
    }

    /// What was playing goes on, unless that is only what loadbang started.
    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        let newest = |pool: &Self| pool.voices.iter().map(|voice| voice.note.serial).max();
        let goes_on = newest(old).is_none_or(|serial| Some(serial) > newest(self));
        self.endings.take_over(&mut old.endings);
        if goes_on {
            self.endings.abandon(&mut self.voices, &old.voices, Ending::Stolen);
            self.take_voices(old);
        } else if old.is_paused {
            self.is_paused = true;
            self.voices.iter_mut().for_each(|voice| voice.pause(true, 0.0, self.rate));
        }
        let ending = if goes_on { Ending::Stolen } else { Ending::Released };
        self.endings.abandon(&mut old.voices, &self.voices, ending);
        goes_on
    }

    /// The version that fades out reports no ends.
    fn copy_from(&mut self, other: &Self) {
        self.take_voices(other);
        self.voices.iter_mut().for_each(|voice| voice.note.handle = None);
        self.endings.clear();
    }

    /// With no fade, which would go on into echoes.
    fn silence(&mut self) {
        for voice in &mut self.voices {
            voice.let_go();
            voice.end();
        }
        self.remove_ended();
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
            endings: Endings::new(voices.capacity()),
            is_paused: false,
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

    fn take_voices(&mut self, other: &Self) {
        self.voices.clear();
        self.voices.extend(other.voices.iter().rev().take(self.voices.capacity()).rev().cloned());
        self.articulations.clear();
        self.free_slots.clear();
        for slot in self.voices.iter_mut().filter_map(|voice| voice.articulation.as_mut()) {
            self.articulations.push(other.articulations[*slot as usize]);
            *slot = self.articulations.len() as u32 - 1;
        }
        self.is_paused = other.is_paused;
        self.restart();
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

    /// Up to the present, all voices or those that are watched.
    pub fn mix(&mut self, takes_all: bool) {
        if self.present == 0 || self.voices.is_empty() {
            return;
        }
        let mut has_ended = false;
        // Messages mix too, outside any kernel, so the instruction set is chosen here.
        santoor_dsp::dispatch!(self.mixer.level(), simd => {
            santoor_dsp::vector::align_stack();
            for voice in &mut self.voices {
                if (takes_all || voice.is_watched) && voice.mixed < self.present {
                    let mut until = self.present;
                    if self.is_paused {
                        until = until.min(voice.mixed + voice.frames_until_held());
                    }
                    match voice.articulation {
                        _ if until == voice.mixed => {}
                        None => voice.add(simd, self.rate, self.bend, until, &mut self.mixer),
                        Some(slot) => self.articulations[slot as usize].add(
                            voice,
                            (self.rate, self.bend),
                            until,
                            &mut self.voice_mixer,
                            &mut self.mixer,
                        ),
                    }
                    voice.mixed = self.present;
                    has_ended |= voice.is_over();
                }
            }
        });
        self.is_silent = false;
        if has_ended {
            self.remove_ended();
        }
    }

    pub fn remove_ended(&mut self) {
        for index in 0..self.voices.len() {
            if self.voices[index].is_over() {
                self.endings.detach(&mut self.voices, index);
            }
        }
        self.voices.retain(|voice| {
            self.ended += u32::from(voice.is_over() && !voice.is_stolen);
            self.free_slots.extend(voice.articulation.filter(|_| voice.is_over()));
            !voice.is_over()
        });
    }

    /// A paused voice that is told to end has nothing to fade out.
    pub fn end_unheard(&mut self) {
        if self.is_paused {
            self.voices.iter_mut().filter(|voice| voice.is_unheard()).for_each(Voice::end);
            self.remove_ended();
        }
    }

    /// Outputs one block of the canvas.
    pub fn play(&mut self, cx: &NodeContext, buffers: &mut Buffers, bend: f32) {
        let frames = self.mixer.frames();
        if self.consumed == 0 {
            self.set_bend(bend);
            self.present = frames;
            self.mix_all();
            self.end_unheard();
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
    pub fn start(&mut self, zone: &Zone, note: Note, articulation: Option<&Articulation>) {
        let articulation = articulation.map(|articulation| {
            let slot = self.free_slots.pop().unwrap_or(self.articulations.len() as u32);
            match self.articulations.get_mut(slot as usize) {
                Some(old) => *old = *articulation,
                None => self.articulations.push(*articulation),
            }
            (slot, articulation.parameters.offset)
        });
        let mut voice = Voice::new(zone, note, articulation, self.rate, self.present);
        if self.is_paused {
            voice.controls.aim(Control::Presence, 0.0, 0);
        }
        self.voices.push(voice);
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
        self.release_where(|Voice { note, is_lifted, playhead, .. }| {
            note.bank == bank && *is_lifted && !playhead.is_one_shot() && !is_down(note.pedal)
        });
    }

    /// Releases all voices of a note, whatever holds them.
    pub fn release_note(&mut self, serial: u64) {
        self.release_where(|voice| voice.note.serial == serial);
    }

    fn release_where(&mut self, is_meant: impl Fn(&Voice) -> bool) {
        for voice in self.voices.iter_mut().filter(|voice| is_meant(voice)) {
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
}
