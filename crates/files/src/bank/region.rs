//! An SFZ region, apart from its recording: when it sounds, what it silences, and what shapes it.

use super::curve::Curve;
use super::parameters::{EXPONENTIAL, Parameter, Parameters};
use std::ops::{Range, RangeInclusive};

/// What a condition, a crossfade or a modulation follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    /// With SFZ's further numbers, from 128 on.
    Controller(u16),
    Key,
    Velocity,
    Random,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Trigger {
    #[default]
    Attack,
    /// An attack while no other key is down.
    First,
    Legato,
    /// Once both the key and the pedal are up.
    Release,
    ReleaseKey,
}

/// The values of a controller, as shares of 127.
#[derive(Clone)]
pub struct ControllerRange {
    pub controller: u16,
    pub values: RangeInclusive<f32>,
}

#[derive(Clone, Default)]
pub struct KeySwitches {
    /// Where the switches lie that it heeds.
    pub range: Option<RangeInclusive<f32>>,
    pub last: Option<RangeInclusive<f32>>,
    pub default: Option<f32>,
    pub down: Option<f32>,
    pub up: Option<f32>,
    pub previous: Option<f32>,
}

#[derive(Clone)]
pub struct Conditions {
    pub trigger: Trigger,
    pub keys: RangeInclusive<f32>,
    pub velocities: RangeInclusive<f32>,
    pub programs: RangeInclusive<f32>,
    /// It plays when a random number from 0 to 1 lies here.
    pub chance: Range<f32>,
    /// Round robin: it plays at this position, counted from 0, in each `sequence_length` notes.
    pub sequence_position: u32,
    pub sequence_length: u32,
    pub switches: KeySwitches,
    pub controllers: Vec<ControllerRange>,
    /// If there are any, these start it, and no key does.
    pub trigger_controllers: Vec<ControllerRange>,
    /// Whether a release sounds even though its attack has died away.
    pub plays_after_attack_ends: bool,
}

/// The controller that holds a note after its key is up.
#[derive(Clone, Copy)]
pub struct Pedal {
    pub controller: u16,
    /// The share of 127 from which it is down.
    pub threshold: f32,
    pub is_heeded: bool,
}

impl Pedal {
    pub const SUSTAIN: Self = Self { controller: 64, threshold: 0.5 / 127.0, is_heeded: true };

    pub fn is_down_at(self, value: f32) -> bool {
        self.is_heeded && value >= self.threshold
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum OffMode {
    Fast,
    /// With the release of its envelope.
    Normal,
    Time,
}

/// The regions whose voices count towards one `polyphony`.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Group(i64),
    /// Those under the header of this serial number.
    Header(u32),
}

/// How a region's voices and others silence each other.
#[derive(Clone, Copy)]
pub struct Exclusion {
    pub group: i64,
    /// 0 for none.
    pub off_by: i64,
    pub off_mode: OffMode,
    pub off_seconds: f32,
    pub off_shape: f32,
    /// That of `<global>` or `<master>`, and that of `<group>` or `<region>`.
    pub polyphony: [Option<(Scope, usize)>; 2],
    pub note_polyphony: Option<usize>,
    /// Whether a soft note spares a louder one of the same key.
    pub spares_louder: bool,
}

impl Exclusion {
    pub fn is_in(&self, scope: Scope) -> bool {
        scope == Scope::Group(self.group) || self.polyphony.iter().flatten().any(|it| it.0 == scope)
    }
}

pub const FAST_OFF_SECONDS: f32 = 0.006;

#[derive(Clone, Copy)]
pub struct Modulation {
    pub parameter: Parameter,
    pub source: Source,
    /// `None` while the file has named only its curve.
    pub depth: Option<f32>,
    pub curve: u8,
}

#[derive(Clone, Copy)]
pub struct Crossfade {
    pub source: Source,
    pub fades_in: bool,
    /// From 0 to 127.
    pub limits: [f32; 2],
}

#[derive(Clone)]
pub struct Region {
    pub conditions: Conditions,
    pub exclusion: Exclusion,
    pub pedal: Pedal,
    pub parameters: Parameters,
    pub modulations: Vec<Modulation>,
    /// With no points, the gain is the square of the velocity.
    pub velocity_curve: Curve,
    pub crossfades: Vec<Crossfade>,
    /// Whether those by key, by velocity and by controller keep the power even, or else the gain.
    pub keeps_power: [bool; 3],
    pub is_inverted: bool,
    /// What a release loses for each second that its note was held.
    pub release_decay_db: f32,
}

impl Default for Region {
    fn default() -> Self {
        Self {
            conditions: Conditions {
                trigger: Trigger::Attack,
                keys: 0.0..=127.0,
                velocities: 0.0..=127.0,
                programs: 0.0..=127.0,
                chance: 0.0..1.0,
                sequence_position: 0,
                sequence_length: 1,
                switches: KeySwitches::default(),
                controllers: Vec::new(),
                trigger_controllers: Vec::new(),
                plays_after_attack_ends: false,
            },
            exclusion: Exclusion {
                group: 0,
                off_by: 0,
                off_mode: OffMode::Time,
                off_seconds: FAST_OFF_SECONDS,
                off_shape: EXPONENTIAL,
                polyphony: [None; 2],
                note_polyphony: None,
                spares_louder: true,
            },
            pedal: Pedal::SUSTAIN,
            parameters: Parameters::initial(),
            modulations: Vec::new(),
            velocity_curve: Curve::default(),
            crossfades: Vec::new(),
            keeps_power: [true; 3],
            is_inverted: false,
            release_decay_db: 0.0,
        }
    }
}

impl Region {
    /// Whether a key starts it as it goes down.
    pub fn is_attack(&self) -> bool {
        let Conditions { trigger, trigger_controllers, .. } = &self.conditions;
        trigger_controllers.is_empty() && !matches!(trigger, Trigger::Release | Trigger::ReleaseKey)
    }

    /// Those that its modulations, crossfades and conditions name.
    pub fn controllers(&self) -> impl Iterator<Item = u16> {
        let Conditions { controllers, trigger_controllers, .. } = &self.conditions;
        let modulations = self.modulations.iter().map(|it| it.source);
        let sources = modulations.chain(self.crossfades.iter().map(|it| it.source));
        let numbers = sources.filter_map(|source| match source {
            Source::Controller(number) => Some(number),
            _ => None,
        });
        numbers.chain(controllers.iter().chain(trigger_controllers).map(|it| it.controller))
    }

    pub fn follows(&self, controller: u16) -> bool {
        self.controllers().any(|number| number == controller)
    }

    /// The entries of its lists.
    pub fn entries(&self) -> usize {
        let Conditions { controllers, trigger_controllers, .. } = &self.conditions;
        self.modulations.len()
            + self.crossfades.len()
            + controllers.len()
            + trigger_controllers.len()
    }

    /// Its gain for a velocity from 0 to 1, which it follows by `tracking` percent.
    pub fn velocity_gain(&self, velocity: f32, tracking: f32) -> f32 {
        let curve = &self.velocity_curve;
        let full = if curve.points.is_empty() { velocity * velocity } else { curve.at(velocity) };
        let loss = if tracking < 0.0 { full } else { 1.0 - full };
        (1.0 - loss * tracking.abs() / 100.0).max(0.0)
    }

    /// `value` is from 0 to 127.
    pub fn crossfade_gain(&self, crossfade: Crossfade, value: f32) -> f32 {
        let [low, high] = crossfade.limits;
        let way = if value < low || value == low && !crossfade.fades_in {
            0.0
        } else if value >= high {
            1.0
        } else {
            (value - low) / (high - low)
        };
        let share = if crossfade.fades_in { way } else { 1.0 - way };
        let [by_key, by_velocity, by_controller] = self.keeps_power;
        let keeps_power = match crossfade.source {
            Source::Key => by_key,
            Source::Velocity => by_velocity,
            _ => by_controller,
        };
        if keeps_power { share.sqrt() } else { share }
    }
}
