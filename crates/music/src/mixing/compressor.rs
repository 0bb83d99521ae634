//! `[compressor~]`: a feed-forward peak compressor, with one gain for both channels.
//!
//! The reduction that each sample asks for is held and released, and then smoothed by the attack, all in decibels. So a
//! steady tone gets the reduction of its peaks, whatever the two times are.

use super::meter::{PeakMeter, peak_of};
use super::segments::{Segment, Segments, is_silent};
use super::smoothing::{Smoothed, Target, gain_of};
use crate::arguments::{Flags, numbers, usage};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};
use std::ops::RangeInclusive;

const KEY_INLET: usize = 2;
const REDUCTION_OUTLET: usize = 2;
/// A smaller reduction is dropped, so that the compressor comes to rest.
const MIN_REDUCTION_DB: f64 = 1e-6;
/// A key that is louder, or infinite, counts as this.
const MAX_KEY: f32 = 1e6;

/// One of the numbers that set it. Its value is its index in [`Settings`].
#[derive(Clone, Copy)]
enum Setting {
    Threshold,
    Ratio,
    Attack,
    Release,
    Knee,
    Makeup,
}

type Settings = [f32; 6];

const DEFAULTS: Settings = [-18.0, 4.0, 10.0, 100.0, 0.0, 0.0];

impl Setting {
    const ALL: [Self; 6] =
        [Self::Threshold, Self::Ratio, Self::Attack, Self::Release, Self::Knee, Self::Makeup];

    fn check(self, value: f32) -> Result<f32, &'static str> {
        let (range, rule): (RangeInclusive<f32>, _) = match self {
            Self::Threshold => (-120.0..=24.0, "the threshold must be from -120 to 24 dB"),
            Self::Ratio => (1.0..=f32::INFINITY, "the ratio must be 1 or more"),
            Self::Attack => (0.0..=60_000.0, "the attack must be from 0 to 60000 ms"),
            Self::Release => (0.0..=60_000.0, "the release must be from 0 to 60000 ms"),
            Self::Knee => (0.0..=96.0, "the knee must be from 0 to 96 dB"),
            Self::Makeup => (-96.0..=96.0, "the make-up gain must be from -96 to 96 dB"),
        };
        range.contains(&value).then_some(value).ok_or(rule)
    }
}

/// The reduction that a level asks for. `slope` is the share of each decibel over the threshold that is taken off.
fn wanted_reduction(level: f32, [threshold, slope, knee]: [f32; 3]) -> f32 {
    let over = level.ln() * (20.0 / std::f32::consts::LN_10) - threshold;
    if 2.0 * over >= knee {
        slope * over
    } else if 2.0 * over > -knee {
        slope * (over + knee / 2.0).powi(2) / (2.0 * knee)
    } else {
        0.0
    }
}

#[derive(Clone, Copy, Default)]
struct Envelope {
    held_db: f64,
    reduction_db: f64,
    /// The threshold, the slope, the knee and the make-up gain.
    ramps: [Smoothed; 4],
}

state_fields!(Envelope { reduction_db }
    fn silence(&mut self) {
        (self.held_db, self.reduction_db) = (0.0, 0.0);
    }
);

impl Envelope {
    fn follow(&mut self, [threshold, ratio, _, _, knee, makeup]: Settings, rate: f32) {
        let values = [threshold, 1.0 - ratio.recip(), knee, gain_of(makeup)];
        self.ramps.iter_mut().zip(values).for_each(|(ramp, it)| ramp.follow(Target::at(it), rate));
    }

    fn is_at_rest(&self) -> bool {
        self.held_db == 0.0
            && self.reduction_db == 0.0
            && !self.ramps.iter().any(Smoothed::is_moving)
    }

    /// Returns the greatest reduction.
    fn process(&mut self, settings: Settings, rate: f32, key: [&[f32]; 2], it: Segment) -> f32 {
        let ([threshold, _, attack_ms, release_ms, knee, _], mut greatest) = (settings, 0.0);
        let Segment { input, output: [left, right], .. } = it;
        self.follow(settings, rate);
        let knee_start = gain_of(threshold - knee / 2.0);
        if self.is_at_rest() && key.iter().all(|key| peak_of(key) <= knee_start) {
            let makeup = self.ramps[3].value();
            for (output, input) in [left, right].into_iter().zip(input) {
                output.iter_mut().zip(input).for_each(|(out, sample)| *out = sample * makeup);
            }
            return 0.0;
        }
        let [attack, release] =
            [attack_ms, release_ms].map(|ms| 1.0 - (-1000.0 / f64::from(ms.abs() * rate)).exp());
        for (frame, (left, right)) in left.iter_mut().zip(right).enumerate() {
            let [threshold, slope, knee, makeup] = self.ramps.each_mut().map(Smoothed::advance);
            // `max` passes over NaN.
            let level = key[0][frame].abs().max(key[1][frame].abs()).max(f32::MIN_POSITIVE);
            let wanted = f64::from(wanted_reduction(level.min(MAX_KEY), [threshold, slope, knee]));
            self.held_db = wanted.max(self.held_db + (wanted - self.held_db) * release);
            self.reduction_db += (self.held_db - self.reduction_db) * attack;
            greatest = self.reduction_db.max(greatest);
            let gain = gain_of(-self.reduction_db as f32) * makeup;
            (*left, *right) = (input[0][frame] * gain, input[1][frame] * gain);
        }
        if self.held_db.max(self.reduction_db) < MIN_REDUCTION_DB {
            self.silence();
        }
        greatest as f32
    }
}

pub struct Compressor {
    threshold_db: Cell<f32>,
    ratio: Cell<f32>,
    attack_ms: Cell<f32>,
    release_ms: Cell<f32>,
    knee_db: Cell<f32>,
    makeup_db: Cell<f32>,
    has_key: Cell<bool>,
    segments: Segments<Settings>,
    envelope: Cell<Envelope>,
    meter: Cell<PeakMeter>,
}

class! {
    /// A stereo compressor that follows peaks: `[compressor~ THRESHOLD_DB RATIO ATTACK RELEASE]`, by default -18, 4, 10 ms
    /// and 100 ms. `-knee DB` softens its knee, and `-makeup DB` raises its output.
    Compressor as "compressor~" {
        new(settings_and_flags: &[Atom]);
        inlets {
            /// The left channel, and messages.
            left: Signal {
                /// Sets the level above which it turns the sound down.
                threshold(db: f32) => set_threshold,
                /// Sets how many decibels over the threshold come out as one.
                ratio(ratio: f32) => set_ratio,
                /// Sets the time in which the gain goes 63% of its way down.
                attack(ms: f32) => set_attack,
                /// Sets the time in which it goes 63% of its way back.
                release(ms: f32) => set_release,
                /// Sets the width of the bend around the threshold. 0 is a hard knee.
                knee(db: f32) => set_knee,
                /// Sets a gain after the compression.
                makeup(db: f32) => set_makeup,
            }
            /// The right channel.
            right: Signal {}
            /// The signal whose level it follows. With no wire here, it follows the sound itself.
            key: Signal {}
        }
        outlets {
            /// The left channel.
            left: Signal,
            /// The right channel.
            right: Signal,
            /// The greatest gain reduction of each 50 ms, as a positive number of decibels.
            reduction,
        }
        state { threshold_db, ratio, attack_ms, release_ms, knee_db, makeup_db, envelope, meter }
        hooks { tick: send_reduction, signal: PlainKernel }
    }
}

impl Compressor {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (mut flags, mut settings) = (Flags::new(cx, arguments), DEFAULTS);
        settings[Setting::Knee as usize] = flags.number("-knee")?.unwrap_or(0.0);
        settings[Setting::Makeup as usize] = flags.number("-makeup")?.unwrap_or(0.0);
        let rest = flags.rest();
        let given = numbers(&rest).filter(|_| rest.len() <= 4).ok_or_else(|| {
            usage("compressor~ [THRESHOLD_DB] [RATIO] [ATTACK] [RELEASE] [-knee DB] [-makeup DB]")
        })?;
        settings.iter_mut().zip(given).for_each(|(setting, value)| *setting = value);
        for (setting, value) in Setting::ALL.into_iter().zip(settings) {
            setting.check(value)?;
        }
        let [threshold_db, ratio, attack_ms, release_ms, knee_db, makeup_db] =
            settings.map(Cell::new);
        Ok(Self {
            threshold_db,
            ratio,
            attack_ms,
            release_ms,
            knee_db,
            makeup_db,
            has_key: Cell::new(false),
            segments: Segments::default(),
            envelope: Cell::default(),
            meter: Cell::default(),
        })
    }

    fn cells(&self) -> [&Cell<f32>; 6] {
        let Self { threshold_db, ratio, attack_ms, release_ms, knee_db, makeup_db, .. } = self;
        [threshold_db, ratio, attack_ms, release_ms, knee_db, makeup_db]
    }

    fn set(&self, cx: &NodeContext, setting: Setting, value: f32) {
        if let Err(rule) = setting.check(value) {
            return cx.error(rule);
        }
        self.segments.note(cx, self.cells().map(Cell::get));
        self.cells()[setting as usize].set(value);
    }

    fn set_threshold(&self, cx: &mut MessageContext, decibels: f32) {
        self.set(cx, Setting::Threshold, decibels);
    }

    fn set_ratio(&self, cx: &mut MessageContext, ratio: f32) {
        self.set(cx, Setting::Ratio, ratio);
    }

    fn set_attack(&self, cx: &mut MessageContext, ms: f32) {
        self.set(cx, Setting::Attack, ms);
    }

    fn set_release(&self, cx: &mut MessageContext, ms: f32) {
        self.set(cx, Setting::Release, ms);
    }

    fn set_knee(&self, cx: &mut MessageContext, decibels: f32) {
        self.set(cx, Setting::Knee, decibels);
    }

    fn set_makeup(&self, cx: &mut MessageContext, decibels: f32) {
        self.set(cx, Setting::Makeup, decibels);
    }

    fn send_reduction(&self, cx: &mut MessageContext) {
        cx.send_float(REDUCTION_OUTLET, PeakMeter::read(&self.meter)[0]);
    }
}

impl PlainKernel for Compressor {
    fn prepare(&self, cx: &mut PrepareContext) {
        let (boxes, wires) = (cx.canvas().boxes.borrow(), cx.canvas().connections.borrow());
        let mut keys = wires.iter().filter(|wire| wire.is_signal && wire.inlet == KEY_INLET);
        self.has_key.set(keys.any(|wire| boxes.get(wire.to) == Some(&cx.node.id)));
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let (mut envelope, mut meter) = (self.envelope.get(), self.meter.get());
        let (format, present) = (buffers.format, self.cells().map(Cell::get));
        let has_key = self.has_key.get();
        if envelope.is_at_rest() && is_silent(buffers) && (!has_key || buffers.is_silent(KEY_INLET))
        {
            // With no sound to hide a jump from, the settings take effect at once.
            envelope = Envelope::default();
            self.segments.visit(cx, buffers, present, |_, _| {});
            buffers.silence();
        } else {
            let key = has_key.then(|| buffers.input(KEY_INLET));
            self.segments.process(cx, buffers, present, |segment, settings| {
                let key = key.map_or(segment.input, |key| [&key[segment.frames.clone()]; 2]);
                meter.hold(0, envelope.process(settings, format.rate, key, segment));
            });
        }
        meter.end_block(cx, format);
        self.envelope.set(envelope);
        self.meter.set(meter);
    }
}
