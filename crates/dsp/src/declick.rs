//! Hides the jump in a signal whose source has changed.
//!
//! The old source is gone by then, so the signal is extrapolated from its own past, by repeating
//! what followed the earlier frame that was most like the last one. That is crossfaded into the new
//! signal.

/// The longest fade, and the furthest look back, in frames.
pub const MAX_FRAMES: usize = 2048;
pub const MAX_LOOKBACK: usize = 4096;
/// The frames that all fades together may look back, which bounds their cost to one block.
const TOTAL_LOOKBACK: usize = 16 * MAX_LOOKBACK;
pub const MIN_LOOKBACK: usize = 256;

const MIN_PERIOD: usize = 32;
/// Two points in time are compared at this many frames before them, spaced ever wider.
const SIMILARITY_POINTS: usize = 23;
/// What is left after each frame of the offset that joins a repeat to what came before it.
const OFFSET_DECAY: f32 = 1.0 - 1.0 / 128.0;

/// The length of a fade, and how much of the past it may use.
#[derive(Clone, Copy)]
pub struct FadeSpec {
    pub frames: usize,
    pub lookback: usize,
}

/// How far each of this many fades, begun together, may look back.
pub fn lookback_for(fades: usize) -> usize {
    (TOTAL_LOOKBACK / fades.max(1)).max(MIN_LOOKBACK)
}

pub struct Declicker {
    /// The old signal, extrapolated.
    old: Box<[f32]>,
    done: usize,
    frames: usize,
}

impl Default for Declicker {
    fn default() -> Self {
        Self { old: vec![0.0; MAX_FRAMES].into(), done: 0, frames: 0 }
    }
}

impl Declicker {
    /// `ring` holds the signal's past, and `head` is where its next sample would go.
    pub fn begin(&mut self, ring: &[f32], head: usize, fade: FadeSpec) {
        let length = ring.len().min(fade.lookback).min(MAX_LOOKBACK);
        if length < 2 * MIN_PERIOD {
            return;
        }
        let mut newest_first = [0.0; MAX_LOOKBACK];
        let past = &mut newest_first[..length];
        let (newer, older) = ring.split_at(head);
        for (kept, sample) in past.iter_mut().zip(older.iter().chain(newer).rev()) {
            *kept = if sample.is_finite() { *sample } else { 0.0 };
        }
        let peak = past.iter().fold(0.0_f32, |peak, sample| peak.max(sample.abs()));
        let (period, mut last) = (period_of(past), past[0]);
        (self.done, self.frames) = (0, fade.frames.min(MAX_FRAMES));
        for repeat in self.old[..self.frames].chunks_mut(period) {
            let mut offset = last - past[period];
            for (sample, earlier) in repeat.iter_mut().zip(past[..period].iter().rev()) {
                offset *= OFFSET_DECAY;
                last = (earlier + offset).clamp(-peak, peak);
                *sample = last;
            }
        }
    }

    #[inline(always)]
    pub fn is_fading(&self) -> bool {
        self.done < self.frames
    }

    /// Takes each block of the new signal in turn. It changes nothing once the fade is over.
    #[inline(always)]
    pub fn apply(&mut self, block: &mut [f32]) {
        if self.is_fading() {
            self.fade(block);
        }
    }

    #[cold]
    fn fade(&mut self, block: &mut [f32]) {
        for (sample, old) in block.iter_mut().zip(&self.old[self.done..self.frames]) {
            self.done += 1;
            // The first quarter is all old, since a jump may take some blocks to come through buses.
            let held = self.frames / 4;
            *sample =
                old + (*sample - old) * ease(self.done.saturating_sub(held), self.frames - held);
        }
    }
}

/// Smoothstep: rises from 0 to 1 with no corner at either end.
pub fn ease(step: usize, steps: usize) -> f32 {
    let share = step as f32 / steps as f32;
    share * share * (3.0 - 2.0 * share)
}

fn period_of(newest_first: &[f32]) -> usize {
    let span = newest_first.len() / 4;
    let points = (0..SIMILARITY_POINTS).map(|n| n * (n + 1) / 2).take_while(|&back| back < span);
    let mut distances = [0.0_f32; MAX_LOOKBACK];
    let periods = newest_first.len() - points.clone().last().unwrap_or(0) - MIN_PERIOD;
    for back in points {
        let earlier = &newest_first[back + MIN_PERIOD..];
        for (distance, sample) in distances[..periods].iter_mut().zip(earlier) {
            *distance += (sample - newest_first[back]).powi(2);
        }
    }
    let nearest = distances[..periods].iter().enumerate().min_by(|a, b| a.1.total_cmp(b.1));
    MIN_PERIOD + nearest.map_or(0, |(index, _)| index)
}
