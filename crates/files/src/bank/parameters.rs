//! The numbers that shape the sound of an SFZ region, in the format's own units.

use std::f32::consts::{FRAC_PI_4, SQRT_2};

/// Times are in seconds, and levels in percent.
#[derive(Clone, Copy, Default)]
pub struct Envelope {
    pub delay: f32,
    pub start: f32,
    pub attack: f32,
    pub hold: f32,
    pub decay: f32,
    pub sustain: f32,
    pub release: f32,
    /// In cents, for the filter and the pitch.
    pub depth: f32,
    pub attack_shape: f32,
    pub decay_shape: f32,
    pub release_shape: f32,
    /// If not 0, `decay` is the time to silence, and the decay stops on its way at `sustain`.
    pub decay_zero: f32,
    /// If not 0, a controller also changes the stage that is under way.
    pub dynamic: f32,
}

/// The shape of a stage that falls evenly in decibels, by 90 in all.
pub const EXPONENTIAL: f32 = -10.3616;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Response {
    #[default]
    LowPass,
    HighPass,
    BandPass,
    Notch,
    AllPass,
    LowShelf,
    HighShelf,
    Peak,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Filter {
    pub response: Response,
    pub poles: u8,
    /// At 0 there is no filter.
    pub cutoff_hz: f32,
    /// Added to the cutoff.
    pub cents: f32,
    pub resonance_db: f32,
    pub gain_db: f32,
    /// A band of the equaliser has this width, and no resonance.
    pub octaves: f32,
    pub key_tracking: KeyTracking,
}

#[derive(Clone, Copy, Default)]
pub struct Lfo {
    pub hz: f32,
    pub delay: f32,
    pub fade: f32,
    pub phase: f32,
    pub wave: f32,
    pub pitch_cents: f32,
    pub volume_db: f32,
    pub cutoff_cents: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub struct KeyTracking {
    pub per_key: f32,
    pub centre: f32,
}

impl Default for KeyTracking {
    fn default() -> Self {
        Self { per_key: 0.0, centre: 60.0 }
    }
}

impl KeyTracking {
    pub fn at(self, key: f32) -> f32 {
        (key - self.centre) * self.per_key
    }
}

/// Both leave the middle at full level.
#[derive(Clone, Copy, Default)]
pub enum PanLaw {
    #[default]
    EqualPower,
    /// It only turns the far side down.
    Balance,
}

impl PanLaw {
    /// For the left and the right. `pan` is from -1 to 1.
    pub fn gains(self, pan: f32) -> [f32; 2] {
        if pan == 0.0 {
            return [1.0; 2];
        }
        let angle = (pan.clamp(-1.0, 1.0) + 1.0) * FRAC_PI_4;
        let most = match self {
            Self::EqualPower => SQRT_2,
            Self::Balance => 1.0,
        };
        [angle.cos(), angle.sin()].map(|side| (side * SQRT_2).clamp(0.0, most))
    }
}

/// Two filters, then three bands of the equaliser.
pub const FILTERS: usize = 5;
/// `amplfo`, `fillfo` and `pitchlfo`, then `lfo1` to `lfo5`.
pub const LFOS: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Parameters {
    /// These three have the region's own value, then those of its group, its master and the file.
    pub volume_db: [f32; 4],
    pub amplitude: [f32; 4],
    pub tune_cents: [f32; 4],
    pub velocity_tracking: f32,
    pub volume_tracking: KeyTracking,
    pub pan: f32,
    pub pan_law: PanLaw,
    pub pan_tracking: KeyTracking,
    pub width: f32,
    pub position: f32,
    pub delay: f32,
    /// Frames that are skipped beyond the region's `offset`.
    pub offset: f32,
    /// For the amplifier, the filter and the pitch.
    pub envelopes: [Envelope; 3],
    pub filters: [Filter; FILTERS],
    pub lfos: [Lfo; LFOS],
}

impl Parameters {
    /// What a region has that sets nothing.
    pub fn initial() -> Self {
        let envelope = Envelope {
            decay_shape: EXPONENTIAL,
            release_shape: EXPONENTIAL,
            decay_zero: 1.0,
            ..Envelope::default()
        };
        let filter = Filter { poles: 2, ..Filter::default() };
        let band =
            |cutoff_hz| Filter { response: Response::Peak, cutoff_hz, octaves: 1.0, ..filter };
        Self {
            amplitude: [100.0; 4],
            velocity_tracking: 100.0,
            width: 100.0,
            envelopes: [envelope; 3],
            filters: [filter, filter, band(50.0), band(500.0), band(5000.0)],
            // The first three are sines, and the others triangles.
            lfos: std::array::from_fn(|unit| Lfo { wave: (unit < 3).into(), ..Lfo::default() }),
            ..Self::default()
        }
    }
}

type Field = fn(&mut Parameters, usize) -> &mut f32;

/// By the name of the opcode, less the part that says which envelope, filter or LFO it is for.
const FIELDS: &[(&str, Field)] = &[
    ("volume", |all, unit| &mut all.volume_db[unit]),
    ("amplitude", |all, unit| &mut all.amplitude[unit]),
    ("tune", |all, unit| &mut all.tune_cents[unit]),
    ("amp_veltrack", |all, _| &mut all.velocity_tracking),
    ("amp_keytrack", |all, _| &mut all.volume_tracking.per_key),
    ("amp_keycenter", |all, _| &mut all.volume_tracking.centre),
    ("pan", |all, _| &mut all.pan),
    ("pan_keytrack", |all, _| &mut all.pan_tracking.per_key),
    ("pan_keycenter", |all, _| &mut all.pan_tracking.centre),
    ("width", |all, _| &mut all.width),
    ("position", |all, _| &mut all.position),
    ("delay", |all, _| &mut all.delay),
    ("offset", |all, _| &mut all.offset),
    ("eg delay", |all, unit| &mut all.envelopes[unit].delay),
    ("eg start", |all, unit| &mut all.envelopes[unit].start),
    ("eg attack", |all, unit| &mut all.envelopes[unit].attack),
    ("eg hold", |all, unit| &mut all.envelopes[unit].hold),
    ("eg decay", |all, unit| &mut all.envelopes[unit].decay),
    ("eg sustain", |all, unit| &mut all.envelopes[unit].sustain),
    ("eg release", |all, unit| &mut all.envelopes[unit].release),
    ("eg depth", |all, unit| &mut all.envelopes[unit].depth),
    ("eg attack_shape", |all, unit| &mut all.envelopes[unit].attack_shape),
    ("eg decay_shape", |all, unit| &mut all.envelopes[unit].decay_shape),
    ("eg release_shape", |all, unit| &mut all.envelopes[unit].release_shape),
    ("eg decay_zero", |all, unit| &mut all.envelopes[unit].decay_zero),
    ("eg dynamic", |all, unit| &mut all.envelopes[unit].dynamic),
    ("fil cutoff", |all, unit| &mut all.filters[unit].cutoff_hz),
    ("fil cents", |all, unit| &mut all.filters[unit].cents),
    ("fil resonance", |all, unit| &mut all.filters[unit].resonance_db),
    ("fil gain", |all, unit| &mut all.filters[unit].gain_db),
    ("fil keytrack", |all, unit| &mut all.filters[unit].key_tracking.per_key),
    ("fil keycenter", |all, unit| &mut all.filters[unit].key_tracking.centre),
    ("eq freq", |all, unit| &mut all.filters[unit].cutoff_hz),
    ("eq gain", |all, unit| &mut all.filters[unit].gain_db),
    ("eq bw", |all, unit| &mut all.filters[unit].octaves),
    ("lfo freq", |all, unit| &mut all.lfos[unit].hz),
    ("lfo delay", |all, unit| &mut all.lfos[unit].delay),
    ("lfo fade", |all, unit| &mut all.lfos[unit].fade),
    ("lfo phase", |all, unit| &mut all.lfos[unit].phase),
    ("lfo wave", |all, unit| &mut all.lfos[unit].wave),
    ("lfo pitch", |all, unit| &mut all.lfos[unit].pitch_cents),
    ("lfo volume", |all, unit| &mut all.lfos[unit].volume_db),
    ("lfo cutoff", |all, unit| &mut all.lfos[unit].cutoff_cents),
];

/// What the name of an opcode starts with, what stands for that in `FIELDS`, and which unit it means.
const PREFIXES: &[(&str, &str, u8)] = &[
    ("group_", "", 1),
    ("master_", "", 2),
    ("global_", "", 3),
    ("ampeg_", "eg ", 0),
    ("fileg_", "eg ", 1),
    ("pitcheg_", "eg ", 2),
    ("fil_", "fil ", 0),
    ("fil2_", "fil ", 1),
    ("eq1_", "eq ", 2),
    ("eq2_", "eq ", 3),
    ("eq3_", "eq ", 4),
    ("amplfo_", "lfo ", 0),
    ("fillfo_", "lfo ", 1),
    ("pitchlfo_", "lfo ", 2),
    ("lfo1_", "lfo ", 3),
    ("lfo2_", "lfo ", 4),
    ("lfo3_", "lfo ", 5),
    ("lfo4_", "lfo ", 6),
    ("lfo5_", "lfo ", 7),
];

/// One of the numbers of [`Parameters`].
#[derive(Clone, Copy, PartialEq)]
pub struct Parameter {
    field: u8,
    unit: u8,
}

impl Parameter {
    /// The one that an opcode of this name sets. A cutoff is set in Hz, and modulated in cents.
    pub fn named(name: &str, is_modulated: bool) -> Option<Self> {
        let name = match name {
            "pitch" => "tune",
            "gain" => "volume",
            "cutoff" if is_modulated => "fil_cents",
            "cutoff2" if is_modulated => "fil2_cents",
            "cutoff" => "fil_cutoff",
            "cutoff2" => "fil2_cutoff",
            "resonance" => "fil_resonance",
            "resonance2" => "fil2_resonance",
            "amplfo_depth" => "amplfo_volume",
            "fillfo_depth" => "fillfo_cutoff",
            "pitchlfo_depth" => "pitchlfo_pitch",
            name => &name.replace("lfo0", "lfo"),
        };
        let known = PREFIXES.iter().find(|(prefix, ..)| name.starts_with(prefix));
        let &(prefix, family, unit) = known.unwrap_or(&("", "", 0));
        let rest = &name[prefix.len()..];
        let field =
            FIELDS.iter().position(|(field, _)| field.strip_prefix(family) == Some(rest))?;
        let has_unit = !family.is_empty() || ["volume", "amplitude", "tune"].contains(&rest);
        (unit == 0 || has_unit).then_some(Self { field: field as u8, unit })
    }

    /// Whether its modulations are factors, in percent. Those of the others are added.
    pub fn is_amplitude(self) -> bool {
        FIELDS[usize::from(self.field)].0 == "amplitude"
    }

    pub fn of(self, parameters: &mut Parameters) -> &mut f32 {
        FIELDS[usize::from(self.field)].1(parameters, self.unit.into())
    }
}
