//! `[echo~]`: an echo whose time is in beats.

mod line;

use crate::arguments::{Flags, fraction, usage};
use crate::sample_accurate_events::Changes;
use line::{Line, Settings};
use santoor_dsp::vector::Simd;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Batch, Kernel, Link};
use santoor_runtime::{Follower, Turn};

pub const CLASSES: &[&Class] = &[Echo::CLASS];

const USUAL_MAX_SECONDS: f32 = 10.0;

struct Echo {
    clock: Follower,
    max_seconds: f32,
    /// The clock's tempo, as last heard.
    bpm: Cell<f64>,
    beats: Cell<f64>,
    feedback: Cell<f32>,
    damp_hz: Cell<f32>,
    mix: Cell<f32>,
    dry: Cell<f32>,
    is_held: Cell<bool>,
    clears: Cell<u32>,
    changes: Store<Changes<Settings>>,
    line: Store<Line>,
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
        hooks { tick: tick, signal: Self }
    }
}

impl Echo {
    fn new(creation: &mut Creation, arguments: &[Atom]) -> Result<Self, String> {
        let mut flags = Flags::new(creation, arguments);
        let name = flags.name("-clock")?;
        let max_seconds = flags.number("-max")?.unwrap_or(USUAL_MAX_SECONDS);
        let (beats, feedback) = match flags.rest()[..] {
            [] => (1.0, 0.3),
            [Atom::Float(beats)] => (beats, 0.3),
            [Atom::Float(beats), Atom::Float(feedback)] => (beats, feedback as f32),
            _ => return Err(usage("echo~ [BEATS] [FEEDBACK] [-max SECONDS] [-clock NAME]")),
        };
        if beats < 0.0 || max_seconds <= 0.0 {
            return Err("BEATS and the time after `-max` must be above 0".into());
        }
        let clock = Follower::new(creation, name, Turn::Counting);
        Ok(Self {
            clock,
            max_seconds,
            bpm: Cell::new(clock.transport(creation).pace.bpm),
            // An unfilled `$1` is 0.
            beats: Cell::new(if beats == 0.0 { 1.0 } else { fraction(beats) }),
            feedback: Cell::new(feedback.clamp(-1.0, 1.0)),
            damp_hz: Cell::new(0.0),
            mix: Cell::new(0.5),
            dry: Cell::new(1.0),
            is_held: Cell::new(false),
            clears: Cell::new(0),
            changes: Store::default(),
            line: Store::default(),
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

    fn change<T>(&self, site: &Site, field: &Cell<T>, value: T) {
        self.changes.edit(site).note(site.now(), self.settings());
        field.set(value);
    }

    fn change_level(&self, site: &Site, field: &Cell<f32>, level: f32) {
        if level.is_finite() {
            self.change(site, field, level);
        } else {
            site.error("the value must be a finite number");
        }
    }

    fn set_beats(&self, cx: &mut Context, beats: f64) {
        if beats > 0.0 {
            self.change(cx, &self.beats, fraction(beats));
            self.tick(cx);
        } else {
            cx.error("the number of beats must be above 0");
        }
    }

    fn set_feedback(&self, cx: &mut Context, gain: f32) {
        self.change_level(cx, &self.feedback, gain.clamp(-1.0, 1.0));
    }

    fn set_damp(&self, cx: &mut Context, hz: f32) {
        self.change_level(cx, &self.damp_hz, hz);
    }

    fn set_mix(&self, cx: &mut Context, gain: f32) {
        self.change_level(cx, &self.mix, gain);
    }

    fn set_dry(&self, cx: &mut Context, gain: f32) {
        self.change_level(cx, &self.dry, gain);
    }

    fn hold(&self, cx: &mut Context, on: f32) {
        self.change(cx, &self.is_held, on != 0.0);
    }

    fn clear(&self, cx: &mut Context) {
        self.change(cx, &self.clears, self.clears.get().wrapping_add(1));
    }

    fn tick(&self, cx: &mut Context) {
        self.change(cx, &self.bpm, self.clock.transport(cx).pace.bpm);
        let (seconds, max) = (self.settings().delay_ms / 1000.0, self.max_seconds);
        if seconds > max.into() {
            cx.warn(format_args!(
                "an echo of {seconds:.1} s is cut to {max} s; add `-max SECONDS`"
            ));
        }
    }
}

impl Kernel for Echo {
    fn prepare(&self, link: &mut Link) {
        let mut line = self.line.edit(link);
        let frames = (self.max_seconds * link.format.rate).ceil() as usize;
        if frames != line.capacity()
            && link.may_resize(2 * line.capacity(), frames.saturating_mul(2))
        {
            *line = Line::new(frames);
        }
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let format = batch.format;
        for (this, site, mut lane) in batch.objects::<Self>() {
            let (mut line, mut changes) = (this.line.edit(&site), this.changes.edit(&site));
            let inputs = [0, 1].map(|side| lane.input(side));
            let is_silent = || inputs.iter().flat_map(|input| input.samples()).all(|x| *x == 0.0);
            if line.is_at_rest() && (inputs.iter().all(|input| input.is_silent()) || is_silent()) {
                line.rest();
                changes.stretches(site.now(), format, this.settings(), |_, _| {});
                lane.silence();
                continue;
            }
            let [left, right] = lane.outputs::<2>().map(|output| output.samples());
            changes.stretches(site.now(), format, this.settings(), |frames, settings| {
                let input = inputs.map(|input| &input.samples()[frames.clone()]);
                line.run(
                    settings,
                    format.rate,
                    input,
                    [&mut left[frames.clone()], &mut right[frames]],
                );
            });
        }
    }
}
