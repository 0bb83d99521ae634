//! Turns the keys, pedal and controllers of one bank into voices.

use super::articulation::Articulation;
use super::voice::{self, Note, Voice};
use super::voice_pool::{Steal, VoicePool};
use crate::pick::{mix, unit};
use santoor_files::bank::region::Pedal;
use santoor_files::bank::{Bank, Instrument, KEYS, Stroke, key_of};
use santoor_runtime::prelude::*;

/// How hard a key is struck.
#[derive(Clone, Copy)]
pub enum Strength {
    Gain(f32),
    Velocity(f32),
}

pub struct EventHandler<'a, 'b> {
    pub cx: &'a NodeContext<'b>,
    pub bank: &'a mut Bank,
    pub folder_version: u64,
    pub pool: &'a mut VoicePool,
    /// The settings for new notes, and the serial number of the last.
    pub note: Note,
    pub limit: usize,
    pub steal: Steal,
    /// Gets, for each voice that starts, whether that stole one, its root and its semitones.
    pub started: &'a mut Vec<Atom>,
}

/// Whether a key's attack can still be heard.
fn is_sounding(voices: &[Voice], bank: Symbol, key: usize) -> bool {
    let is_meant =
        |note: &Note| note.bank == bank && note.is_attack && key_of(note.pitch) == Some(key);
    voices.iter().any(|voice| is_meant(&voice.note) && !voice.is_released())
}

impl EventHandler<'_, '_> {
    /// For the next note.
    fn random(&self) -> f32 {
        (unit(mix(self.note.serial + 1, 0)) as f32).min(1_f32.next_down())
    }

    fn now_ms(&self) -> f64 {
        self.cx.now().ms_since(Time::default())
    }

    pub fn press(&mut self, pitch: Option<f32>, strength: Strength, pan: f32) {
        let pitch = pitch.unwrap_or_else(|| self.bank.nearest_root(60.0));
        let (random, now_ms) = (self.random(), self.now_ms());
        self.note.serial += 1;
        if !self.cx.spend_on_moving(self.bank.zones.len()) {
            return;
        }
        let Some(instrument) = &mut self.bank.instrument else {
            let gain = match strength {
                Strength::Gain(gain) => gain,
                Strength::Velocity(velocity) => velocity / 127.0,
            };
            let note = Note { pitch, gain, pan, ..self.note };
            if let Some(zone) = self.bank.choose(pitch, random)
                && let Some(stole) = self.pool.make_room(&note, self.limit, self.steal)
            {
                self.pool.start(zone, note);
                let semitones = voice::semitones(zone, pitch);
                self.started.extend([stole.into(), zone.mapping.root, semitones].map(Atom::from));
            }
            return;
        };
        let (velocity, gain) = match strength {
            Strength::Velocity(velocity) => (velocity, 1.0),
            Strength::Gain(gain) if gain == 0.0 || gain.abs() >= 1.0 => (gain.abs() * 127.0, gain),
            Strength::Gain(gain) => (gain.abs() * 127.0, gain.signum()),
        };
        let velocity = velocity.clamp(1.0, 127.0);
        let mut stroke = Stroke { pitch, velocity, gain, pan, ..Stroke::default() };
        instrument.press(&mut stroke, now_ms, random);
        self.start_chosen(stroke);
    }

    /// Starts the releases of a key, or of all keys.
    pub fn lift(&mut self, pitch: Option<f32>) {
        for key in pitch.map_or(0..KEYS, |pitch| key_of(pitch).map_or(0..0, |key| key..key + 1)) {
            let (random, now_ms) = (self.random(), self.now_ms());
            let Some(instrument) = &mut self.bank.instrument else { return };
            let is_sounding = || is_sounding(&self.pool.voices, self.note.bank, key);
            let stroke = instrument.lift(key, now_ms, random, is_sounding);
            if stroke.is_some_and(|stroke| !self.start_further(stroke)) {
                return;
            }
        }
    }

    /// `value` is a share of 127.
    pub fn control(&mut self, controller: u16, value: f32) {
        let (random, now_ms, rate) = (self.random(), self.now_ms(), self.pool.rate);
        let Some(instrument) = &mut self.bank.instrument else { return };
        let stroke = Stroke { velocity: 127.0, gain: 1.0, ..Stroke::default() };
        let before = instrument.control(controller, value, &stroke, random);
        self.pool.visit(self.note.bank, |_, articulation| {
            if articulation.folder_version == self.folder_version
                && instrument
                    .regions
                    .get(articulation.region)
                    .is_some_and(|it| it.follows(controller))
            {
                articulation.update(instrument, rate);
            }
        });
        let is_lifted = instrument.is_pedal_lifted(controller, before);
        if !self.cx.spend(self.pool.voices.len()) || !self.start_further(stroke) || !is_lifted {
            return;
        }
        for key in 0..KEYS {
            let random = self.random();
            let Some(instrument) = &mut self.bank.instrument else { return };
            let is_sounding = || is_sounding(&self.pool.voices, self.note.bank, key);
            let stroke =
                instrument.lift_pedal(key, (controller, before), now_ms, random, is_sounding);
            if stroke.is_some_and(|stroke| !self.start_further(stroke)) {
                return;
            }
        }
    }

    /// For what is no new note, and so takes a serial number only if it sounds. False if the work is too much.
    fn start_further(&mut self, stroke: Stroke) -> bool {
        let chosen = self.bank.instrument.as_deref().map_or(&[][..], Instrument::chosen);
        self.note.serial += u64::from(!chosen.is_empty());
        self.cx.spend_on_moving(self.bank.zones.len()) && self.start_chosen(stroke)
    }

    fn start_chosen(&mut self, stroke: Stroke) -> bool {
        let Some(instrument) = &self.bank.instrument else { return true };
        for &index in instrument.chosen() {
            if !self.cx.spend_on_moving(self.pool.voices.len() + 16) {
                return false;
            }
            let (zone, region) = (&self.bank.zones[index], &instrument.regions[index]);
            // A controller has no key, so its regions play at their roots.
            let is_keyless = !region.conditions.trigger_controllers.is_empty();
            let stroke = Stroke {
                pitch: if is_keyless { zone.mapping.root } else { stroke.pitch },
                ..stroke
            };
            let Stroke { pitch, gain, pan, .. } = stroke;
            let is_attack = region.is_attack();
            let is_looped = self.note.is_looped && is_attack;
            let note =
                Note { pitch, gain, pan, is_attack, is_looped, pedal: region.pedal, ..self.note };
            self.pool.choke(&note, &region.exclusion, stroke.velocity);
            if !zone.has_sound() {
                continue;
            }
            if let Some(stole) = self.pool.make_room(&note, self.limit, self.steal) {
                let (place, envelope, rate) =
                    ((self.folder_version, index), voice::envelope(zone, &note), self.pool.rate);
                let articulation =
                    Articulation::new(instrument, place, stroke, envelope, note.serial, rate);
                self.pool.start_articulated(zone, note, &articulation);
                let cents = articulation.parameters.tune_cents.iter().sum::<f32>();
                let semitones = voice::semitones(zone, pitch) + cents / 100.0;
                self.started.extend([stole.into(), zone.mapping.root, semitones].map(Atom::from));
            }
        }
        true
    }
}

/// Whether a pedal is down. A plain bank has only the sustain pedal, which `is_sustained` tells of.
pub fn is_down(bank: Option<&Bank>, is_sustained: bool, pedal: Pedal) -> bool {
    let instrument = bank.and_then(|bank| bank.instrument.as_ref());
    instrument.map_or(is_sustained, |instrument| instrument.is_down(pedal))
}
