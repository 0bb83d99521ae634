//! Changes the pitch of a live signal, by reading a delay line faster or slower than it is written.
//!
//! When the delay runs out or grows too long, the reader crossfades to the place where the waveform is most alike. So
//! a tone stays steady, and the delay stays short however long the shift lasts.

use crate::{BLOCK, LANES, interpolate};

/// Two octaves either way.
pub const MAX_RATIO: f64 = 4.0;
const CROSSFADE_MS: f32 = 10.0;
/// The shortest splice and the span of the search, in crossfades. That span holds a period of 50 Hz.
const SPLICE: usize = 2;
const COARSE_STEP: usize = 4;
/// What the cubic reads ahead.
const MARGIN: f64 = 2.0;

#[derive(Default)]
pub struct PitchShifter {
    /// The same ring twice, so that any stretch of it is one slice.
    samples: Vec<f32>,
    newest: usize,
    crossfade: usize,
    delay: f64,
    /// The delay that is fading out, and the frames left of that.
    outgoing: (f64, usize),
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        (0..LANES).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum()
}

impl PitchShifter {
    /// It allocates only for a new rate.
    pub fn fit(&mut self, rate: f32) {
        let crossfade = ((CROSSFADE_MS * rate / 1000.0) as usize).clamp(BLOCK, 1 << 13);
        if crossfade != self.crossfade {
            *self = Self { samples: vec![0.0; 2 * 20 * crossfade], crossfade, ..Self::default() };
        }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
        (self.delay, self.outgoing) = Default::default();
    }

    /// Does nothing if their rates differ.
    pub fn copy_from(&mut self, other: &Self) {
        if self.crossfade == other.crossfade {
            self.samples.copy_from_slice(&other.samples);
            (self.newest, self.delay, self.outgoing) = (other.newest, other.delay, other.outgoing);
        }
    }

    /// The frames that end so far back.
    fn stretch(&self, back: usize, frames: usize) -> &[f32] {
        let ring = self.samples.len() / 2;
        &self.samples[self.newest + ring + 1 - frames - back.min(ring - frames)..][..frames]
    }

    fn read(&self, delay: f64) -> f32 {
        let back = delay.max(0.0) as usize;
        let between = (1.0 - (delay.max(0.0) - back as f64)) as f32;
        match *self.stretch(back.saturating_sub(1), 4) {
            [_, _, earlier, later] if back == 0 => later + (earlier - later) * (1.0 - between),
            [_, _, exact, _] if between == 1.0 => exact,
            [a, b, c, d] => interpolate::one([a, b, c, d], between),
            _ => 0.0,
        }
    }

    /// `drift` is what each frame adds to the delay.
    fn splice_if_due(&mut self, drift: f64) {
        let room = drift.abs() * (self.crossfade + BLOCK) as f64 + MARGIN;
        let shortest = (SPLICE * self.crossfade).max(2 * room as usize);
        let longest = shortest + SPLICE * self.crossfade;
        let is_due =
            if drift < 0.0 { self.delay < room } else { self.delay > longest as f64 + MARGIN };
        if !is_due || drift == 0.0 || self.outgoing.1 > 0 {
            return;
        }
        let back = self.delay as usize;
        let present = self.stretch(back, self.crossfade);
        let likeness = |jump: usize| {
            let other = if drift < 0.0 { back + jump } else { back - jump };
            let other = self.stretch(other, self.crossfade);
            (dot(present, other) / dot(other, other).sqrt().max(f32::MIN_POSITIVE), jump)
        };
        let better = |a: (f32, usize), b: (f32, usize)| if b.0 > a.0 { b } else { a };
        let first = likeness(shortest);
        let coarse = (shortest..longest).step_by(COARSE_STEP).map(likeness).fold(first, better);
        let near = coarse.1 - COARSE_STEP..(coarse.1 + COARSE_STEP).min(longest);
        let (_, jump) = near.map(likeness).fold(coarse, better);
        self.outgoing = (self.delay, self.crossfade);
        self.delay -= drift.signum() * jump as f64;
    }

    /// Until the ratio first differs from 1, the sound passes unchanged.
    pub fn process(&mut self, block: &mut [f32; BLOCK], ratio: f64) {
        let (drift, ring) = (1.0 - ratio.clamp(1.0 / MAX_RATIO, MAX_RATIO), self.samples.len() / 2);
        self.splice_if_due(drift);
        let is_bypassed = (self.delay, drift, self.outgoing.1) == (0.0, 0.0, 0);
        for sample in block {
            self.newest = if self.newest + 1 == ring { 0 } else { self.newest + 1 };
            (self.samples[self.newest], self.samples[self.newest + ring]) = (*sample, *sample);
            if is_bypassed {
                continue;
            }
            self.delay = (self.delay + drift).max(0.0);
            *sample = self.read(self.delay);
            if let (delay, left @ 1..) = self.outgoing {
                self.outgoing = (delay + drift, left - 1);
                let share = left as f32 / self.crossfade as f32;
                *sample +=
                    (self.read(delay + drift) - *sample) * share * share * (3.0 - 2.0 * share);
            }
        }
    }
}
