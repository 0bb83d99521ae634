//! A recording, with a copy for each octave that it may be raised by.

use super::filters::{FILTERS, HALVING_TAPS};
use crate::LANES;
use std::sync::LazyLock;

/// Positions are in frames of the recording, with this many bits of fraction.
pub const FRACTION_BITS: u32 = 32;
pub const ONE: i64 = 1 << FRACTION_BITS;
const OCTAVES: usize = 6;
/// How far a copy can be heard beyond its ends, in its own frames, since filters ring.
const REACH: i64 = 64;
/// What is still this fast in the last copy is silent.
pub(super) const MAX_STEP: i64 = 4 * ONE;
/// Whole vectors and their taps read past the reach.
const PAD: usize = REACH as usize + 5 * LANES;
/// The steps up to which the wide, the medium and the narrow filter serve.
pub(super) const LIMITS: [i64; 3] = [ONE * 9 / 8, ONE * 27 / 20, ONE * 17 / 10];

/// One channel of a recording.
pub struct Wave {
    /// Each at half the rate of the one before, with `PAD` frames before its frame 0 and after its last.
    copies: Vec<Box<[f32]>>,
}

/// A run of output frames, and how loud a wave is to be in it.
pub struct Run {
    pub frames: usize,
    pub position: i64,
    /// Below 0 for backwards.
    pub step: i64,
    pub level: f32,
    /// What each frame adds to the level.
    pub slope: f32,
}

/// Low-pass filters a padded copy, and halves its rate.
fn decimate(padded: &[f32]) -> Box<[f32]> {
    let margin = [0.0; PAD + HALVING_TAPS];
    let source = [&margin, padded, &margin].concat();
    let frames = (padded.len() - 2 * PAD).div_ceil(2) + 2 * PAD;
    let windows = source[HALVING_TAPS / 2 + 1..].windows(HALVING_TAPS).step_by(2).take(frames);
    let taps = FILTERS.halving.as_chunks::<LANES>().0;
    let filter = |window: &[f32]| {
        let mut sums = [0.0; LANES];
        for (samples, taps) in window.as_chunks::<LANES>().0.iter().zip(taps) {
            (0..LANES).for_each(|lane| sums[lane] += samples[lane] * taps[lane]);
        }
        sums.iter().sum()
    };
    windows.map(filter).collect()
}

impl Wave {
    pub fn new(samples: impl Iterator<Item = f32>) -> Self {
        let first: Box<[f32]> = [0.0; PAD].into_iter().chain(samples).chain([0.0; PAD]).collect();
        let mut copies = vec![first];
        while let Some(last) = copies.last().filter(|last| last.len() >= 2 * PAD + 8)
            && copies.len() <= OCTAVES
        {
            copies.push(decimate(last));
        }
        LazyLock::force(&FILTERS);
        Self { copies }
    }

    #[inline]
    pub fn frames(&self) -> usize {
        self.copies[0].len() - 2 * PAD
    }

    /// As they were recorded.
    pub fn samples(&self) -> &[f32] {
        &self.copies[0][PAD..][..self.frames()]
    }

    #[inline]
    fn octave(&self, step: i64) -> usize {
        let speed = step.unsigned_abs() / LIMITS[2] as u64;
        ((u64::BITS - speed.leading_zeros()) as usize).min(self.copies.len() - 1)
    }

    /// How far beyond its ends it sounds at this speed, as a position.
    #[inline]
    pub fn reach(&self, step: i64) -> i64 {
        REACH << (FRACTION_BITS as usize + self.octave(step))
    }

    /// The copy for a run, the frames of the run that sound, and that part in the copy's own positions.
    #[inline(always)]
    pub(super) fn audible_part(&self, run: &Run) -> (&[f32], usize, Run) {
        let (octave, reach) = (self.octave(run.step), self.reach(run.step));
        let (low, high) = (-reach, ((self.frames() as i64) << FRACTION_BITS) + reach);
        let (entry, exit) = if run.step > 0 {
            (low - run.position, high - run.position)
        } else {
            (run.position - high, run.position - low)
        };
        let frames_to = |distance: i64| match run.step.unsigned_abs().max(1) {
            _ if distance <= 0 => 0,
            speed if distance as u64 >= speed * run.frames as u64 => run.frames,
            speed => (distance as u64).div_ceil(speed) as usize,
        };
        let (first, end) = (frames_to(entry), frames_to(exit));
        let position = (run.position + run.step * first as i64) >> octave;
        let step = run.step >> octave;
        let part = Run {
            frames: if step.abs() < MAX_STEP { end - first } else { 0 },
            position: position + ((PAD as i64) << FRACTION_BITS),
            step,
            level: run.level + run.slope * first as i32 as f32,
            slope: run.slope,
        };
        (&self.copies[octave], first, part)
    }
}
