//! A recording, with a copy for each octave that it may be raised by.

use super::filters::{FILTERS, HALVING_TAPS};
use super::storage::{Buffer, Extent, PAD, Storage};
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
    copies: Arc<Copies>,
    frames: usize,
    last_octave: usize,
}

struct Copies {
    buffer: Buffer,
    /// Each at half the rate of the one before.
    extents: [Extent; OCTAVES + 1],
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

/// Low-pass filters a copy, halves its rate, and adds the result, which has so many frames.
fn decimate(buffer: &mut Buffer, extent: &Extent, frames: usize, unit: f32) -> Extent {
    let taps = FILTERS.halving.as_chunks::<LANES>().0;
    let filter = |window: &[f32]| {
        let mut sums = [0.0; LANES];
        for (samples, taps) in window.as_chunks::<LANES>().0.iter().zip(taps) {
            (0..LANES).for_each(|lane| sums[lane] += samples[lane] * taps[lane]);
        }
        sums.iter().sum::<f32>()
    };
    let (mut source, mut part) = ([0.0; 2 * PART_FRAMES + HALVING_TAPS], [0.0; PART_FRAMES]);
    let (length, start) = (frames + 2 * PAD, buffer.len());
    for index in (0..length).step_by(PART_FRAMES) {
        let from = 2 * index as isize - (PAD + HALVING_TAPS / 2 - 1) as isize;
        Storage { buffer, extent }.read(from, &mut source);
        let part = &mut part[..PART_FRAMES.min(length - index)];
        for (frame, out) in part.iter_mut().enumerate() {
            *out = filter(&source[2 * frame..][..HALVING_TAPS]);
        }
        buffer.extend(part, extent.unit / unit);
    }
    buffer.close(start, 0, unit)
}

impl Wave {
    /// It is stored as floats.
    pub fn new(samples: impl Iterator<Item = f32>) -> Self {
        Self::with_copies(Buffer::Floats([0.0; PAD].into_iter().chain(samples).collect()), 1.0)
    }

    /// Floats come after `PAD` of silence.
    pub(super) fn with_copies(mut buffer: Buffer, unit: f32) -> Self {
        let mut extents: [Extent; OCTAVES + 1] = Default::default();
        let (frames, first, unit_of_copies) = match &buffer {
            Buffer::Floats(samples) => (samples.len() - PAD, 0, 1.0),
            Buffer::Steps(steps) => {
                let peak = steps.iter().fold(1, |peak, step| step.unsigned_abs().max(peak));
                (steps.len(), PAD, HEADROOM * unit * f32::from(peak) / f32::from(i16::MAX))
            }
        };
        buffer.reserve(frames + 2 * PAD * extents.len());
        buffer.extend(&[0.0; PAD], 1.0);
        extents[0] = buffer.close(0, first, unit);
        let (mut length, mut last_octave) = (frames, 0);
        while length >= 8 && last_octave < OCTAVES {
            length = length.div_ceil(2);
            extents[last_octave + 1] =
                decimate(&mut buffer, &extents[last_octave], length, unit_of_copies);
            last_octave += 1;
        }
        buffer.shrink_to_fit();
        LazyLock::force(&FILTERS);
        Self { copies: Arc::new(Copies { buffer, extents }), frames, last_octave }
    }

    #[inline]
    pub fn frames(&self) -> usize {
        self.frames
    }

    /// What its samples take in memory.
    pub fn bytes(&self) -> usize {
        self.copies.buffer.bytes()
    }

    #[inline(always)]
    pub(super) fn copy(&self, octave: usize) -> Storage<'_> {
        Storage { buffer: &self.copies.buffer, extent: &self.copies.extents[octave] }
    }

    /// The samples from a frame on, as they were recorded, with silence beyond their ends.
    pub fn read(&self, frame: isize, out: &mut [f32]) {
        let original = self.copy(0);
        original.read(frame + PAD as isize, out);
        out.iter_mut().for_each(|sample| *sample *= original.extent.unit);
    }

    #[inline]
    fn octave(&self, step: i64) -> usize {
        let speed = step.unsigned_abs() / LIMITS[2] as u64;
        ((u64::BITS - speed.leading_zeros()) as usize).min(self.last_octave)
    }

    /// How far beyond its ends it sounds at this speed, as a position.
    #[inline]
    pub fn reach(&self, step: i64) -> i64 {
        REACH << (FRACTION_BITS as usize + self.octave(step))
    }

    /// The copy for a run, the frames of the run that sound, and that part in the copy's own positions and units.
    #[inline(always)]
    pub(super) fn audible_part(&self, run: &Run) -> (Storage<'_>, usize, Run) {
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
        let (step, copy) = (run.step >> octave, self.copy(octave));
        let part = Run {
            frames: if step.abs() < MAX_STEP { end - first } else { 0 },
            position: position + ((PAD as i64) << FRACTION_BITS),
            step,
            level: (run.level + run.slope * first as i32 as f32) * copy.extent.unit,
            slope: run.slope * copy.extent.unit,
        };
        (copy, first, part)
    }
}
