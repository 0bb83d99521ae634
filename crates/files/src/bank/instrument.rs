//! An SFZ instrument as it is played: its keys and controllers, and the regions that they start.

use super::curve::Curves;
use super::parameters::Parameters;
use super::region::{ControllerRange, KeySwitches, Pedal, Region, Source, Trigger};
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};

pub const KEYS: usize = 128;
pub const CONTROLLERS: usize = 512;
/// SFZ's numbers for velocity, key, gate, two kinds of chance, alternation and two kinds of interval.
pub const NOTE_CONTROLLERS: [u16; 8] = [131, 133, 134, 135, 136, 137, 140, 141];
/// Keeps every product finite.
const MAX_GAIN: f32 = 1000.0;

/// How a key was struck.
#[derive(Clone, Copy, Default)]
pub struct Stroke {
    pub pitch: f32,
    /// From 1 to 127.
    pub velocity: f32,
    pub gain: f32,
    pub pan: f32,
    /// Semitones from the key before.
    pub interval: f32,
    pub is_odd: bool,
    /// For a release, how long the key was held.
    pub held_seconds: f32,
}

#[derive(Clone, Copy, Default)]
struct Key {
    stroke: Stroke,
    pressed_ms: f64,
    is_down: bool,
    /// Whether it is up, with a release that waits for the pedal.
    awaits_pedal: bool,
    /// Whether a region sounds for it, and whether one is selected by it.
    is_mapped: bool,
    is_switch: bool,
}

#[derive(Clone, Copy)]
struct RegionState {
    /// How many notes its round robin has counted.
    hits: u32,
    is_selected: bool,
}

pub struct Instrument {
    /// One for each zone of the bank.
    pub regions: Vec<Region>,
    /// From 0 to 127. It counts as 0 until a message sets it.
    pub program: Option<f32>,
    curves: Curves,
    /// As shares of 127.
    controllers: [f32; CONTROLLERS],
    /// Which of them any region depends on.
    is_used: [bool; CONTROLLERS],
    is_set_by_message: [bool; CONTROLLERS],
    keys: [Key; KEYS],
    last_switch: Option<usize>,
    last_stroke: Option<Stroke>,
    states: Vec<RegionState>,
    /// Has room for all regions.
    chosen: Vec<usize>,
}

/// Whether a file or a message can set it. Large kits go beyond MIDI's numbers, and past those that
/// SFZ gives a meaning.
pub fn is_controller(number: u16) -> bool {
    usize::from(number) < CONTROLLERS && !(128..=155).contains(&number)
}

/// The key that a pitch is nearest to.
pub fn key_of(pitch: f32) -> Option<usize> {
    (0.0..KEYS as f32).contains(&pitch.round()).then_some(pitch.round() as usize)
}

impl Instrument {
    pub fn new(regions: Vec<Region>, curves: Curves, controllers: [f32; CONTROLLERS]) -> Self {
        let all = || regions.iter().map(|region| &region.conditions);
        let keys = std::array::from_fn(|key| {
            let key = key as f32;
            let mut switches = all().filter_map(|conditions| conditions.switches.last.as_ref());
            Key {
                is_mapped: all()
                    .any(|it| it.trigger_controllers.is_empty() && it.keys.contains(&key)),
                is_switch: switches.any(|keys| keys.contains(&key)),
                ..Key::default()
            }
        });
        // Regions that heed the same keys have one last switch between them, and so one default.
        let range = |it: &KeySwitches| {
            it.range.clone().map(|keys| [*keys.start(), *keys.end()].map(f32::to_bits))
        };
        let defaults = FxHashMap::from_iter(
            all().filter_map(|it| Some((range(&it.switches), it.switches.default?))),
        );
        let last_default = all().rev().find_map(|conditions| conditions.switches.default);
        let states = Vec::from_iter(all().map(|conditions| {
            let default = defaults.get(&range(&conditions.switches)).copied().or(last_default);
            let last = conditions.switches.last.as_ref();
            let is_selected = last.is_none_or(|keys| default.is_some_and(|it| keys.contains(&it)));
            RegionState { hits: 0, is_selected }
        }));
        let mut is_used = [false; CONTROLLERS];
        for number in regions.iter().flat_map(|it| it.controllers().chain([it.pedal.controller])) {
            is_used[usize::from(number)] = true;
        }
        let chosen = Vec::with_capacity(regions.len());
        Self {
            regions,
            program: None,
            curves,
            controllers,
            is_used,
            is_set_by_message: [false; CONTROLLERS],
            keys,
            last_switch: None,
            last_stroke: None,
            states,
            chosen,
        }
    }

    /// Copies controllers, program, held keys and key switch from the version before a reload.
    /// What this version's loadbang has set stays.
    pub fn migrate_from(&mut self, old: &Self) {
        for number in (0..CONTROLLERS).filter(|&number| old.is_set_by_message[number]) {
            if !std::mem::replace(&mut self.is_set_by_message[number], true) {
                self.controllers[number] = old.controllers[number];
            }
        }
        for (key, old) in self.keys.iter_mut().zip(old.keys).filter(|(key, _)| !key.is_down) {
            *key = Key { is_mapped: key.is_mapped, is_switch: key.is_switch, ..old };
        }
        self.program = self.program.or(old.program);
        if let (None, Some(key)) = (self.last_switch, old.last_switch) {
            self.select(key);
        }
    }

    /// Takes in what messages have set.
    pub fn hash_settings(&self, hasher: &mut impl Hasher) {
        (self.controllers.map(f32::to_bits), self.program.map(f32::to_bits)).hash(hasher);
        self.states.iter().for_each(|state| state.is_selected.hash(hasher));
    }

    /// Whether nothing can sound before a key switch is played.
    pub fn awaits_switch(&self) -> bool {
        !self.states.is_empty() && self.states.iter().all(|state| !state.is_selected)
    }

    /// The regions that the last event is to start.
    pub fn chosen(&self) -> &[usize] {
        &self.chosen
    }

    pub fn is_down(&self, pedal: Pedal) -> bool {
        pedal.is_down_at(self.controllers[usize::from(pedal.controller)])
    }

    /// Whether a controller makes any difference to it.
    pub fn follows(&self, controller: u16) -> bool {
        self.is_used[usize::from(controller)]
    }

    fn is_key_down(&self, pitch: f32) -> bool {
        key_of(pitch).is_some_and(|key| self.keys[key].is_down)
    }

    fn value(&self, source: Source, stroke: &Stroke, random: impl FnOnce() -> f32) -> f32 {
        match source {
            Source::Velocity | Source::Controller(131) => stroke.velocity / 127.0,
            Source::Key | Source::Controller(133) => stroke.pitch / 127.0,
            Source::Controller(134) => self.keys.iter().any(|key| key.is_down).into(),
            Source::Random | Source::Controller(135) => random(),
            Source::Controller(136) => 2.0 * random() - 1.0,
            Source::Controller(137) => stroke.is_odd.into(),
            Source::Controller(140) => stroke.interval,
            Source::Controller(141) => stroke.interval.abs(),
            Source::Controller(number) => {
                *self.controllers.get(usize::from(number)).unwrap_or(&0.0)
            }
        }
    }

    /// Chooses the regions that an event starts. Every candidate on the key advances its round robin,
    /// even if `is_allowed` or one of its other conditions then keeps it silent.
    fn choose(
        &mut self,
        stroke: &Stroke,
        random: f32,
        is_candidate: impl Fn(&Self, &Region) -> bool,
        is_allowed: impl Fn(&Region) -> bool,
    ) {
        self.chosen.clear();
        let previous = self.last_stroke.map(|stroke| stroke.pitch.round());
        let (key, velocity) = (stroke.pitch.round(), stroke.velocity.round());
        for (index, region) in self.regions.iter().enumerate() {
            let (conditions, switches) = (&region.conditions, &region.conditions.switches);
            // A region that a controller triggers has neither key nor velocity.
            let is_keyless = !conditions.trigger_controllers.is_empty();
            if !(is_keyless || conditions.keys.contains(&key)) || !is_candidate(self, region) {
                continue;
            }
            let RegionState { hits, is_selected } = self.states[index];
            self.states[index].hits = hits.wrapping_add(1);
            let holds = |range: &ControllerRange| {
                let source = Source::Controller(range.controller);
                range.values.contains(&self.value(source, stroke, || random))
            };
            if is_selected
                && hits % conditions.sequence_length == conditions.sequence_position
                && (is_keyless || conditions.velocities.contains(&velocity))
                && is_allowed(region)
                && conditions.chance.contains(&random)
                && conditions.programs.contains(&self.program.unwrap_or(0.0))
                && conditions.controllers.iter().all(holds)
                && switches.down.is_none_or(|key| self.is_key_down(key))
                && switches.up.is_none_or(|key| !self.is_key_down(key))
                && switches.previous.is_none_or(|key| previous == Some(key))
            {
                self.chosen.push(index);
            }
        }
    }

    fn select(&mut self, key: usize) {
        let Key { is_switch, is_mapped, .. } = self.keys[key];
        self.last_switch = Some(key).filter(|_| is_switch).or(self.last_switch);
        let key = key as f32;
        for (region, state) in self.regions.iter().zip(&mut self.states) {
            let switches = &region.conditions.switches;
            let Some(own) = &switches.last else { continue };
            let is_heeded = switches.range.as_ref().map_or(is_switch, |keys| keys.contains(&key));
            // A range of switches that overlaps the notes must not make those silence the instrument.
            if own.contains(&key) || is_heeded && (is_switch || !is_mapped) {
                state.is_selected = own.contains(&key);
            }
        }
    }

    /// Completes the stroke, and chooses its regions. `random` is from 0 up to 1.
    pub fn press(&mut self, stroke: &mut Stroke, now_ms: f64, random: f32) {
        stroke.interval = self.last_stroke.map_or(0.0, |last| stroke.pitch - last.pitch);
        stroke.is_odd = self.last_stroke.is_none_or(|last| !last.is_odd);
        let pressed = key_of(stroke.pitch);
        let mut others = self.keys.iter().enumerate().filter(|(key, _)| Some(*key) != pressed);
        let is_legato = others.any(|(_, key)| key.is_down && key.is_mapped);
        if let Some(key) = pressed {
            let (stroke, pressed_ms) = (*stroke, now_ms);
            self.keys[key] =
                Key { stroke, pressed_ms, is_down: true, awaits_pedal: false, ..self.keys[key] };
            self.select(key);
        }
        let excluded = if is_legato { Trigger::First } else { Trigger::Legato };
        let is_allowed = |region: &Region| region.conditions.trigger != excluded;
        self.choose(stroke, random, |_, region| region.is_attack(), is_allowed);
        self.last_stroke = Some(*stroke);
    }

    fn held_stroke(&self, key: usize, now_ms: f64) -> Stroke {
        let Key { stroke, pressed_ms, .. } = self.keys[key];
        Stroke { held_seconds: (now_ms - pressed_ms).max(0.0) as f32 / 1000.0, ..stroke }
    }

    /// Chooses the releases of a key, if it was down. `is_sounding` tells whether its attack still is.
    pub fn lift(
        &mut self,
        key: usize,
        now_ms: f64,
        random: f32,
        is_sounding: impl FnOnce() -> bool,
    ) -> Option<Stroke> {
        std::mem::take(&mut self.keys[key].is_down).then_some(())?;
        let (stroke, is_sounding) = (self.held_stroke(key, now_ms), is_sounding());
        let waits = |instrument: &Self, region: &Region| {
            region.conditions.trigger == Trigger::Release && instrument.is_down(region.pedal)
        };
        self.keys[key].awaits_pedal = self.regions.iter().any(|region| waits(self, region));
        let is_candidate = |instrument: &Self, region: &Region| {
            matches!(region.conditions.trigger, Trigger::Release | Trigger::ReleaseKey)
                && !waits(instrument, region)
        };
        let is_allowed = |Region { conditions, .. }: &Region| {
            is_sounding
                || conditions.plays_after_attack_ends
                || conditions.trigger == Trigger::ReleaseKey
        };
        self.choose(&stroke, random, is_candidate, is_allowed);
        Some(stroke)
    }

    /// Chooses the releases that a key has left waiting, for the pedal that a controller's move from
    /// `before` has lifted.
    pub fn lift_pedal(
        &mut self,
        key: usize,
        (controller, before): (u16, f32),
        now_ms: f64,
        random: f32,
        is_sounding: impl FnOnce() -> bool,
    ) -> Option<Stroke> {
        std::mem::take(&mut self.keys[key].awaits_pedal).then_some(())?;
        let is_candidate =
            |instrument: &Self, region: &Region| instrument.is_freed(region, controller, before);
        let (stroke, is_sounding) = (self.held_stroke(key, now_ms), is_sounding());
        let is_allowed = |region: &Region| is_sounding || region.conditions.plays_after_attack_ends;
        self.choose(&stroke, random, is_candidate, is_allowed);
        Some(stroke)
    }

    /// Whether a controller's move from `before` has lifted a pedal that releases wait for.
    pub fn is_pedal_lifted(&self, controller: u16, before: f32) -> bool {
        self.regions.iter().any(|region| self.is_freed(region, controller, before))
    }

    fn is_freed(
        &self,
        Region { conditions, pedal, .. }: &Region,
        controller: u16,
        before: f32,
    ) -> bool {
        conditions.trigger == Trigger::Release
            && pedal.controller == controller
            && pedal.is_down_at(before)
            && !self.is_down(*pedal)
    }

    /// Forgets a key, so that it starts no release.
    pub fn lift_silently(&mut self, key: usize) {
        (self.keys[key].is_down, self.keys[key].awaits_pedal) = (false, false);
    }

    pub fn lift_all_silently(&mut self) {
        (0..KEYS).for_each(|key| self.lift_silently(key));
    }

    /// Sets a controller to a share of 127, chooses the regions that this starts, and returns its old value.
    pub fn control(&mut self, controller: u16, value: f32, stroke: &Stroke, random: f32) -> f32 {
        self.is_set_by_message[usize::from(controller)] = true;
        let before = std::mem::replace(&mut self.controllers[usize::from(controller)], value);
        let is_candidate = |_: &Self, region: &Region| {
            let starts =
                |it: &ControllerRange| it.controller == controller && it.values.contains(&value);
            value != before && region.conditions.trigger_controllers.iter().any(starts)
        };
        self.choose(stroke, random, is_candidate, |_| true);
        before
    }

    /// A region's parameters for a stroke, as the controllers now stand, and its whole gain.
    /// `random` is called in the same order each time.
    pub fn evaluate(
        &self,
        region: usize,
        stroke: &Stroke,
        mut random: impl FnMut() -> f32,
    ) -> (Parameters, f32) {
        let region = &self.regions[region];
        let mut all = region.parameters;
        let mut gain = if region.is_inverted { -1.0 } else { 1.0 };
        let mut scale = |factor: f32| gain = (gain * factor).clamp(-MAX_GAIN, MAX_GAIN);
        for modulation in &region.modulations {
            let value = self.value(modulation.source, stroke, &mut random);
            let value = match modulation.source {
                Source::Controller(_) => self.curves.apply(modulation.curve, value),
                _ => value,
            };
            let amount = (value * modulation.depth.unwrap_or(0.0)).clamp(-1e9, 1e9);
            if modulation.parameter.is_amplitude() {
                scale(amount / 100.0);
            } else {
                *modulation.parameter.of(&mut all) += amount;
            }
        }
        for &crossfade in &region.crossfades {
            let value = 127.0 * self.value(crossfade.source, stroke, &mut random);
            // A whole number must come back whole, to lie on a limit.
            scale(region.crossfade_gain(crossfade, (value * 1024.0).round() / 1024.0));
        }
        all.pan += all.pan_tracking.at(stroke.pitch);
        all.filters.iter_mut().for_each(|it| it.cents += it.key_tracking.at(stroke.pitch));
        let decibels = all.volume_db.iter().sum::<f32>() + all.volume_tracking.at(stroke.pitch)
            - region.release_decay_db * stroke.held_seconds;
        scale(10_f32.powf(decibels.min(48.0) / 20.0));
        all.amplitude.iter().for_each(|percent| scale(percent / 100.0));
        scale(region.velocity_gain(stroke.velocity / 127.0, all.velocity_tracking));
        (all, gain * stroke.gain)
    }
}
