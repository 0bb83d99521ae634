//! `[echo~]`: an echo whose time is in beats.

mod line;

use crate::arguments::{Flags, fraction, usage};
use crate::sample_accurate_events::SettingsHistory;
use line::{Line, Settings};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext};
use santoor_runtime::{Follower, Turn};

pub const CLASSES: &[&Class] = &[Echo::CLASS];

const DEFAULT_MAX_SECONDS: f32 = 10.0;

struct Echo {
    clock: Follower,
    max_seconds: f32,
    /// The clock's tempo at the last tick.
    bpm: Cell<f64>,
    beats: Cell<f64>,
    feedback: Cell<f32>,
    damp_hz: Cell<f32>,
    mix: Cell<f32>,
    dry: Cell<f32>,
    is_held: Cell<bool>,
    clears: Cell<u32>,
    changes: StateCell<SettingsHistory<Settings>>,
    line: StateCell<Line>,
}

class! {
    /// A stereo echo in time with the musical clock: `[echo~ BEATS FEEDBACK]`, 1 and 0.3 by default.
    /// `-max SECONDS` makes room for more than 10 seconds, and `-clock NAME` follows another clock.
    Echo as "echo~" {
        new(beats_feedback_and_flags: &[Atom]);
        inlets {
            /// The left channel, and messages.
            left: Signal {
                /// Sets the time between echoes. The change is a crossfade.
                beats(beats: f64) => set_beats,
                /// Sets the level of each echo against the one before, from -1 to 1.
                feedback(gain: f32) => set_feedback,
                /// Makes each echo duller above this frequency. 0, the default, is off.
                damp(hz: f32) => set_damp,
                /// Sets the level of the first echo, 0.5 by default.
                mix(gain: f32) => set_mix,
                /// Sets the level of the sound itself, 1 by default.
                dry(gain: f32) => set_dry,
                /// With 1, repeats the last stretch of sound unchanged and takes in no more.
                hold(on: f32) => hold,
                /// Forgets all echoes.
                clear() => clear,
            }
            /// The right channel.
            right: Signal {}
        }
        outlets {
            /// The left channel with its echoes.
            left: Signal,
            /// The right channel with its echoes.
            right: Signal,
        }
        state { beats, feedback, damp_hz, mix, dry, is_held, clears, line }
        hooks { tick: tick, signal: PlainKernel }
    }
}

impl Echo {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(cx, arguments);
        let name = flags.name("-clock")?;
        let max_seconds = flags.number("-max")?.unwrap_or(DEFAULT_MAX_SECONDS);
        let (beats, feedback) = match flags.rest()[..] {
            [] => (1.0, 0.3),
            [Atom::Float(beats)] => (beats, 0.3),
            [Atom::Float(beats), Atom::Float(feedback)] => (beats, feedback as f32),
            _ => return Err(usage("echo~ [BEATS] [FEEDBACK] [-max SECONDS] [-clock NAME]")),
        };
        if beats < 0.0 || max_seconds <= 0.0 {
            return Err("BEATS and the time after `-max` must be above 0".into());
        }
        let clock = Follower::new(cx, name, Turn::Counting);
        Ok(Self {
            clock,
            max_seconds,
            bpm: Cell::new(clock.transport(cx).pace.bpm),
            // An unfilled `$1` is 0.
            beats: Cell::new(if beats == 0.0 { 1.0 } else { fraction(beats) }),
            feedback: Cell::new(feedback.clamp(-1.0, 1.0)),
            damp_hz: Cell::new(0.0),
            mix: Cell::new(0.5),
            dry: Cell::new(1.0),
            is_held: Cell::new(false),
            clears: Cell::new(0),
            changes: StateCell::default(),
            line: StateCell::default(),
        })
    }

    fn settings(&self) -> Settings {
        Settings {
            delay_ms: self.beats.get() * 60_000.0 / self.bpm.get(),
            feedback: self.feedback.get(),
            damp_hz: self.damp_hz.get(),
            mix: self.mix.get(),
            dry: self.dry.get(),
            is_held: self.is_held.get(),
            clears: self.clears.get(),
        }
    }

    fn change<T>(&self, cx: &NodeContext, field: &Cell<T>, value: T) {
        self.changes.edit(cx).note(cx.sound_time(), self.settings());
        field.set(value);
    }

    fn change_level(&self, cx: &NodeContext, field: &Cell<f32>, level: f32) {
        if level.is_finite() {
            self.change(cx, field, level);
        } else {
            cx.error("the value must be a finite number");
        }
    }

    fn set_beats(&self, cx: &mut MessageContext, beats: f64) {
        if beats > 0.0 {
            self.change(cx, &self.beats, fraction(beats));
            self.tick(cx);
        } else {
            cx.error("the number of beats must be above 0");
        }
    }

    fn set_feedback(&self, cx: &mut MessageContext, gain: f32) {
        self.change_level(cx, &self.feedback, gain.clamp(-1.0, 1.0));
    }

    fn set_damp(&self, cx: &mut MessageContext, hz: f32) {
        self.change_level(cx, &self.damp_hz, hz);
    }

    fn set_mix(&self, cx: &mut MessageContext, gain: f32) {
        self.change_level(cx, &self.mix, gain);
    }

    fn set_dry(&self, cx: &mut MessageContext, gain: f32) {
        self.change_level(cx, &self.dry, gain);
    }

    fn hold(&self, cx: &mut MessageContext, on: f32) {
        self.change(cx, &self.is_held, on != 0.0);
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.change(cx, &self.clears, self.clears.get().wrapping_add(1));
    }

    fn tick(&self, cx: &mut MessageContext) {
        self.change(cx, &self.bpm, self.clock.transport(cx).pace.bpm);
        let (seconds, max) = (self.settings().delay_ms / 1000.0, self.max_seconds);
        if seconds > max.into() {
            cx.warn(format_args!(
                "an echo of {seconds:.1} s is cut to {max} s; add `-max SECONDS`"
            ));
        }
    }
}

impl PlainKernel for Echo {
    fn prepare(&self, cx: &mut PrepareContext) {
        let (held, frames) =
            (self.line.read(cx).capacity(), (self.max_seconds * cx.format.rate).ceil() as usize);
        if frames != held && cx.may_resize(2 * held, frames.saturating_mul(2)) {
            self.line.rebuild(cx, 2 * held.max(frames), || Line::new(frames));
        }
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let format = buffers.format;
        let (mut line, mut changes) = (self.line.edit(cx), self.changes.edit(cx));
        let is_silent =
            |side| buffers.is_silent(side) || buffers.input(side).iter().all(|x| *x == 0.0);
        if line.is_at_rest() && is_silent(0) && is_silent(1) {
            line.rest();
            changes.for_each_segment(cx.sound_time(), format, self.settings(), |_, _| {});
            buffers.silence();
            return;
        }
        let inputs = [buffers.input(0), buffers.input(1)];
        let [left, right] = buffers.outputs();
        changes.for_each_segment(cx.sound_time(), format, self.settings(), |frames, settings| {
            let input = inputs.map(|input| &input[frames.clone()]);
            line.run(settings, format.rate, input, [&mut left[frames.clone()], &mut right[frames]]);
        });
    }
}
