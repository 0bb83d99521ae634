//! A recording, with a copy for each octave that it may be raised by.

use super::filters::{FILTERS, HALVING_TAPS};
use super::storage::{PAD, Storage, to_steps};
use crate::LANES;
use std::sync::{Arc, LazyLock};

/// Positions are in frames of the recording, with this many bits of fraction.
pub const FRACTION_BITS: u32 = 32;
pub const ONE: i64 = 1 << FRACTION_BITS;
const OCTAVES: usize = 6;
/// How far a copy can be heard beyond its ends, in its own frames, since filters ring.
const REACH: i64 = 64;
/// What is still this fast in the last copy is silent.
pub(super) const MAX_STEP: i64 = 4 * ONE;
/// The filters overshoot, so a copy in 16 bits has room for this many times the original's peak.
const HEADROOM: f32 = 2.5;
/// The frames of a copy that are made at a time.
const PART_FRAMES: usize = 1024;
/// The steps up to which the wide, the medium and the narrow filter serve.
pub(super) const LIMITS: [i64; 3] = [ONE * 9 / 8, ONE * 27 / 20, ONE * 17 / 10];

/// One channel of a recording. A clone shares its samples.
#[derive(Clone)]
pub struct Wave {
    /// Each at half the rate of the one before.
    copies: Arc<[Storage]>,
    frames: usize,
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

/// Low-pass filters a copy, and halves its rate. The result has so many frames, and is stored alike.
fn decimate(copy: &Storage, frames: usize, unit: f32) -> Storage {
    let taps = FILTERS.halving.as_chunks::<LANES>().0;
    let filter = |window: &[f32]| {
        let mut sums = [0.0; LANES];
        for (samples, taps) in window.as_chunks::<LANES>().0.iter().zip(taps) {
            (0..LANES).for_each(|lane| sums[lane] += samples[lane] * taps[lane]);
        }
        sums.iter().sum::<f32>() * copy.unit()
    };
    let (length, mut source) = (frames + 2 * PAD, [0.0; 2 * PART_FRAMES + HALVING_TAPS]);
    let (mut floats, mut steps) = match copy {
        Storage::Floats(_) => (Vec::with_capacity(length), Vec::new()),
        Storage::Steps { .. } => (Vec::new(), Vec::with_capacity(length)),
    };
    for start in (0..length).step_by(PART_FRAMES) {
        copy.read(2 * start as isize - (PAD + HALVING_TAPS / 2 - 1) as isize, &mut source);
        let windows = source.windows(HALVING_TAPS).step_by(2);
        let part = windows.take(PART_FRAMES.min(length - start)).map(filter);
        match copy {
            Storage::Floats(_) => floats.extend(part),
            Storage::Steps { .. } => steps.extend(part.map(|sample| to_steps(sample, unit))),
        }
    }
    match copy {
        Storage::Floats(_) => Storage::Floats(floats.into()),
        Storage::Steps { .. } => Storage::of_steps(steps, 0, unit),
    }
}

impl Wave {
    /// It is stored as floats.
    pub fn new(samples: impl Iterator<Item = f32>) -> Self {
        Self::new_padded([0.0; PAD].into_iter().chain(samples).collect())
    }

    /// The samples come after `PAD` of silence.
    pub(super) fn new_padded(mut samples: Vec<f32>) -> Self {
        let frames = samples.len() - PAD;
        samples.extend([0.0; PAD]);
        Self::with_copies(Storage::Floats(samples.into()), frames)
    }

    pub(super) fn with_copies(original: Storage, frames: usize) -> Self {
        let peak = match &original {
            Storage::Floats(_) => None,
            Storage::Steps { steps, .. } => steps.iter().map(|step| step.unsigned_abs()).max(),
        };
        let unit = HEADROOM * original.unit() * f32::from(peak.unwrap_or(1)) / f32::from(i16::MAX);
        let (mut copies, mut length) = (vec![original], frames);
        while let Some(last) = copies.last().filter(|_| length >= 8 && copies.len() <= OCTAVES) {
            length = length.div_ceil(2);
            copies.push(decimate(last, length, unit));
        }
        LazyLock::force(&FILTERS);
        Self { copies: copies.into(), frames }
    }

    #[inline]
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// What its samples take in memory.
    pub fn bytes(&self) -> usize {
        self.copies.iter().map(Storage::bytes).sum()
    }

    pub(super) fn original(&self) -> &Storage {
        &self.copies[0]
    }

    /// The samples from a frame on, as they were recorded, with silence beyond their ends.
    pub fn read(&self, frame: isize, out: &mut [f32]) {
        self.original().read(frame + PAD as isize, out);
        out.iter_mut().for_each(|sample| *sample *= self.original().unit());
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

    /// The copy for a run, the frames of the run that sound, and that part in the copy's own positions and units.
    #[inline(always)]
    pub(super) fn audible_part(&self, run: &Run) -> (&Storage, usize, Run) {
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
        let (step, copy) = (run.step >> octave, &self.copies[octave]);
        let part = Run {
            frames: if step.abs() < MAX_STEP { end - first } else { 0 },
            position: position + ((PAD as i64) << FRACTION_BITS),
            step,
            level: (run.level + run.slope * first as i32 as f32) * copy.unit(),
            slope: run.slope * copy.unit(),
        };
        (copy, first, part)
    }
}
