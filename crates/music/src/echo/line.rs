//! A stereo delay line whose length changes by crossfading between two taps, so that the pitch does
//! not bend.

use crate::sample_accurate_events::Smoother;
use rustc_hash::FxHasher;
use santoor_dsp::declick::FadeSpec;
use santoor_runtime::prelude::State;
use std::f32::consts::TAU;

/// A change of length waits for the one under way, so the newest is whole after twice this.
const CROSSFADE_MS: f32 = 25.0;
const GLIDE_MS: f32 = 10.0;
/// 160 dB down. Anything quieter is dropped, so that the line falls silent.
const SILENCE_THRESHOLD: f32 = 1e-8;

#[derive(Clone, Copy)]
pub struct Settings {
    pub delay_ms: f64,
    pub feedback: f32,
    pub damp_hz: f32,
    pub mix: f32,
    pub dry: f32,
    pub is_held: bool,
    /// Counts the `clear` messages.
    pub clears: u32,
}

#[derive(Default)]
pub struct Line {
    frames: Vec<[f32; 2]>,
    /// Where the next frame goes.
    head: usize,
    /// The frames written since the last `clear`. Older ones read as silence.
    filled: usize,
    /// How many of the newest frames are silent.
    silent: usize,
    clears: u32,
    delay: usize,
    /// The tap that is fading out, and its share.
    former: (usize, f32),
    /// Feedback, mix, dry, hold, and the low-pass filter's coefficient.
    smoothers: [Smoother; 5],
    has_run: bool,
    damped: [f32; 2],
    last_echo: [f32; 2],
    /// What the echo stood at when it was cleared, and its share.
    remnant: ([f32; 2], f32),
    /// What came in last, and its share while an edit is faded in.
    last_input: ([f32; 2], f32),
}

impl State for Line {
    fn digest(&self, hasher: &mut FxHasher) {
        self.capacity().digest(hasher);
    }

    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        self.copy_from(old);
        true
    }

    /// Takes as much of the other's past as fits.
    fn copy_from(&mut self, other: &Self) {
        let (mut frames, filled) = (std::mem::take(&mut self.frames), other.filled);
        let filled = filled.min(frames.len());
        let (newer, older) = other.frames.split_at(other.head);
        let newer = &newer[newer.len().saturating_sub(filled)..];
        let (before, last) = frames[..filled].split_at_mut(filled - newer.len());
        last.copy_from_slice(newer);
        before.copy_from_slice(&older[older.len() - before.len()..]);
        let head = if filled < frames.len() { filled } else { 0 };
        *self = Self { frames, head, filled, ..*other };
    }

    /// Unlike `clear`, it leaves no remnant to go on into other echoes.
    fn silence(&mut self) {
        (self.filled, self.damped, self.last_echo, self.remnant, self.last_input) =
            Default::default();
    }

    fn keeps_sound(&self) -> bool {
        true
    }

    fn begin_declick(&mut self, _: FadeSpec) {
        self.last_input = (self.last_input.0, 1.0);
    }
}

fn blend(from: [f32; 2], to: [f32; 2], share: f32) -> [f32; 2] {
    [0, 1].map(|side| from[side] * (1.0 - share) + to[side] * share)
}

impl Line {
    pub fn new(capacity: usize) -> Self {
        Self { frames: vec![[0.0; 2]; capacity], silent: capacity, ..Self::default() }
    }

    pub fn capacity(&self) -> usize {
        self.frames.len()
    }

    /// Whether silence in gives silence out, at any length.
    pub fn is_at_rest(&self) -> bool {
        self.silent >= self.filled && self.remnant.1 == 0.0
    }

    #[inline]
    fn tap(&self, delay: usize) -> [f32; 2] {
        let index = if delay <= self.head { self.head } else { self.head + self.capacity() };
        if delay > self.filled { [0.0; 2] } else { self.frames[index - delay] }
    }

    /// Has the next settings apply at once, as they may after silence.
    pub fn rest(&mut self) {
        (self.filled, self.has_run, self.last_input) = (0, false, Default::default());
    }

    pub fn run(&mut self, settings: Settings, rate: f32, input: [&[f32]; 2], out: [&mut [f32]; 2]) {
        let capacity = self.capacity();
        let delay = (settings.delay_ms * f64::from(rate) / 1000.0).round() as usize;
        let delay = delay.clamp(1, capacity.max(1));
        let is_damped = settings.damp_hz > 0.0;
        let passed = if is_damped { 1.0 - (-TAU * settings.damp_hz / rate).exp() } else { 1.0 };
        let targets =
            [settings.feedback, settings.mix, settings.dry, settings.is_held.into(), passed];
        if !std::mem::replace(&mut self.has_run, true) {
            (self.smoothers, self.delay, self.former.1) = (targets.map(Smoother::at), delay, 0.0);
        }
        let glide_frames = (GLIDE_MS * rate / 1000.0).max(1.0);
        for (glide, target) in self.smoothers.iter_mut().zip(targets) {
            glide.aim(target, glide_frames as u32);
        }
        if std::mem::replace(&mut self.clears, settings.clears) != settings.clears {
            (self.filled, self.damped, self.remnant) = (0, [0.0; 2], (self.last_echo, 1.0));
        }

        let [left, right] = out;
        let inputs = input[0].iter().zip(input[1]).map(|(left, right)| [*left, *right]);
        for (input, (left, right)) in inputs.zip(left.iter_mut().zip(right)) {
            let [feedback, mix, dry, hold, passed] =
                self.smoothers.each_mut().map(Smoother::advance);
            let echo = self.read(delay, 1000.0 / (CROSSFADE_MS * rate));
            let heard = self.declicked(input, 1.0 / glide_frames);
            let fed = [0, 1].map(|side| heard[side] + feedback * echo[side]);
            self.damped = blend(self.damped, fed, passed).map(audible);
            self.write(blend(self.damped, echo, hold).map(audible));
            self.remnant.1 = (self.remnant.1 - 1.0 / glide_frames).max(0.0);
            self.last_echo = [0, 1].map(|side| echo[side] + self.remnant.0[side] * self.remnant.1);
            [*left, *right] = [0, 1].map(|side| dry * input[side] + mix * self.last_echo[side]);
        }
    }

    #[inline]
    fn declicked(&mut self, input: [f32; 2], step: f32) -> [f32; 2] {
        let (last, share) = self.last_input;
        if share == 0.0 {
            self.last_input.0 = input;
            return input;
        }
        self.last_input.1 = (share - step).max(0.0);
        blend(input, last.map(audible), share * share * (3.0 - 2.0 * share))
    }

    #[inline]
    fn read(&mut self, wanted_delay: usize, fade_step: f32) -> [f32; 2] {
        if self.former.1 == 0.0 && wanted_delay != self.delay {
            self.former = (std::mem::replace(&mut self.delay, wanted_delay), 1.0);
        }
        if self.former.1 == 0.0 {
            return self.tap(self.delay);
        }
        let share = (self.former.1 - fade_step).max(0.0);
        self.former.1 = share;
        blend(self.tap(self.delay), self.tap(self.former.0), share * share * (3.0 - 2.0 * share))
    }

    #[inline]
    fn write(&mut self, frame: [f32; 2]) {
        let Some(slot) = self.frames.get_mut(self.head) else { return };
        *slot = frame;
        self.head = if self.head + 1 < self.capacity() { self.head + 1 } else { 0 };
        self.filled = (self.filled + 1).min(self.capacity());
        self.silent = if frame == [0.0; 2] { self.silent.saturating_add(1) } else { 0 };
    }
}

/// Zero below the threshold. It also keeps NaN and infinity out of the feedback loop.
#[inline]
fn audible(sample: f32) -> f32 {
    if (SILENCE_THRESHOLD..=f32::MAX).contains(&sample.abs()) { sample } else { 0.0 }
}
