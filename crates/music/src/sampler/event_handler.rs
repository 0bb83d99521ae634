//! Turns the keys, pedal and controllers of one bank into voices.

use super::articulation::Articulation;
use super::stealing::Steal;
use super::voice::{self, Note, Voice};
use super::voice_pool::VoicePool;
use crate::banks::Rules;
use crate::handle::{Ending, Handle};
use crate::pick::{mix, unit};
use crate::playhead::Playhead;
use crate::start_flags::StartFlags;
use santoor_files::bank::region::Pedal;
use santoor_files::bank::{Bank, Instrument, KEYS, Stroke, Zone, key_of};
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
    pub rules: Rules,
    pub steal: Steal,
    /// Gets, for each voice that starts, whether that stole one, its root and its semitones.
    pub started: &'a mut Vec<Atom>,
    /// Whether a voice has been left out, for want of room or in a pause.
    pub has_dropped: bool,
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
        self.press_zone(pitch, None, strength, pan);
    }

    /// Plays a note, or else a zone at its own pitch. If no voice starts, it gives the sound's ending.
    pub fn start(
        &mut self,
        handle: Handle,
        flags: StartFlags,
        zone: Option<usize>,
    ) -> Option<Ending> {
        let StartFlags { note, gain, pan, pitch, offset_ms } = flags;
        let root = zone.and_then(|zone| self.bank.zones.get(zone)).map(|zone| zone.mapping.root);
        self.note = Note { handle: Some(handle), transposition: pitch, offset_ms, ..self.note };
        let mut strength = gain;
        if self.bank.instrument.is_some() {
            // The gain chooses the velocity, as for `play`, and the voices then follow it in proportion.
            strength = if gain == 0.0 { 1.0 } else { gain.abs().clamp(1e-6, 1.0) };
            (self.note.gain, self.note.deviation.gain) = (gain, 1.0 / strength);
        }
        self.press_zone(note.or(root).unwrap_or(60.0), zone, Strength::Gain(strength), pan);
        let ending = if self.has_dropped { Ending::Stolen } else { Ending::Finished };
        self.started.is_empty().then_some(ending)
    }

    /// With no zone, the bank chooses.
    fn press_zone(&mut self, pitch: f32, zone: Option<usize>, strength: Strength, pan: f32) {
        let (random, now_ms) = (self.random(), self.now_ms());
        self.note.serial += 1;
        let deviation = self.rules.deviation(self.note.serial);
        self.note.deviation.semitones = deviation.semitones;
        self.note.deviation.gain *= deviation.gain;
        if !self.cx.spend_on_moving(self.bank.zones.len()) {
            return;
        }
        let Some(instrument) = &mut self.bank.instrument else {
            let gain = match strength {
                Strength::Gain(gain) => gain,
                Strength::Velocity(velocity) => velocity / 127.0,
            };
            if let Some(zone) = zone.or_else(|| self.bank.choose(pitch, random)) {
                self.start_voice(zone, Note { pitch, gain, pan, ..self.note }, None);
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
        match zone {
            Some(zone) => self.start_region(zone, stroke),
            None => {
                instrument.press(&mut stroke, now_ms, random);
                self.start_chosen(stroke);
            }
        }
    }

    /// Tells an instrument that a key is up, and starts nothing.
    pub fn lift_silently(&mut self, pitch: f32) {
        if let (Some(instrument), Some(key)) = (&mut self.bank.instrument, key_of(pitch)) {
            instrument.lift_silently(key);
        }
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
        for turn in 0.. {
            let chosen = self.bank.instrument.as_ref().and_then(|it| it.chosen().get(turn));
            let Some(&index) = chosen else { break };
            if !self.cx.spend_on_moving(self.pool.voices.len() + 16) {
                return false;
            }
            self.start_region(index, stroke);
        }
        true
    }

    fn start_region(&mut self, index: usize, stroke: Stroke) {
        let Some(instrument) = &self.bank.instrument else { return };
        let (zone, region) = (&self.bank.zones[index], &instrument.regions[index]);
        // A controller has no key, so its regions play at their roots.
        let is_keyless = !region.conditions.trigger_controllers.is_empty();
        let stroke =
            Stroke { pitch: if is_keyless { zone.mapping.root } else { stroke.pitch }, ..stroke };
        let (Stroke { pitch, pan, .. }, is_attack) = (stroke, region.is_attack());
        let is_looped = self.note.is_looped && is_attack;
        let note = Note { pitch, pan, is_attack, is_looped, pedal: region.pedal, ..self.note };
        if !self.misses_a_pause(zone, &note) {
            self.pool.choke(&note, &region.exclusion, stroke.velocity);
        }
        if zone.has_sound() {
            self.start_voice(index, note, Some(stroke));
        }
    }

    /// Only a loop waits for the end of a pause.
    fn misses_a_pause(&self, zone: &Zone, note: &Note) -> bool {
        self.pool.is_paused && !Playhead::new(zone, note.is_looped, note.is_reversed).loops()
    }

    /// `stroke` is that of an SFZ region.
    fn start_voice(&mut self, index: usize, note: Note, stroke: Option<Stroke>) {
        let zone = &self.bank.zones[index];
        let room = (!self.misses_a_pause(zone, &note))
            .then(|| self.pool.make_room(&note, self.rules.limit, self.steal));
        let Some(Some(stole)) = room else { return self.has_dropped = true };
        let articulation = self.bank.instrument.as_ref().zip(stroke).map(|(instrument, stroke)| {
            let (place, envelope) = ((self.folder_version, index), voice::envelope(zone, &note));
            Articulation::new(instrument, place, stroke, envelope, note.serial, self.pool.rate)
        });
        self.pool.start(zone, note, articulation.as_ref());
        let cents = articulation.as_ref().map_or(0.0, |it| it.parameters.tune_cents.iter().sum());
        let semitones = voice::semitones(zone, &note) + note.transposition + cents / 100.0;
        self.started.extend([stole.into(), zone.mapping.root, semitones].map(Atom::from));
    }
}

/// Whether a pedal is down. A plain bank has only the sustain pedal, which `is_sustained` tells of.
pub fn is_down(bank: Option<&Bank>, is_sustained: bool, pedal: Pedal) -> bool {
    let instrument = bank.and_then(|bank| bank.instrument.as_ref());
    instrument.map_or(is_sustained, |instrument| instrument.is_down(pedal))
}
