//! Runs the two stages, and sums the voices.
//!
//! The second stage waits until several pieces have been through the first. Straight after its own first
//! stage, a piece would stall on samples that are still being stored.

use super::filters::{FILTERS, cubic};
use super::storage::Storage;
use super::wave::{FRACTION_BITS, LIMITS, MAX_STEP, ONE, Run, Wave};
use crate::transpose::{Quad, to_lanes};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES, cache, dispatch};
use fearless_simd::Level;

const MAX_WAITING: usize = 8;
/// The bits of fraction in a position within one piece: those of an f32.
const SHORT_BITS: u32 = 23;
/// The filtered samples that a piece's frames may start from.
const SPAN: usize = BLOCK * (MAX_STEP / ONE) as usize;
const MAX_SLOW_STEP: i64 = (28 << SHORT_BITS) / 15;

/// A stretch of stereo sound that waves are added to.
pub struct Mixer {
    level: Level,
    frames: usize,
    /// With a vector to spare before, for aligning them, and one after.
    sides: [Vec<f32>; 2],
    pieces: Box<[Piece; MAX_WAITING]>,
    waiting: usize,
    widened: Box<Widened>,
}

/// The frames that a piece reads of a copy in 16 bits, as floats.
#[derive(Default)]
#[repr(align(64))]
struct Widened([Chunk; SPAN / LANES + 4]);

#[derive(Clone, Copy, Default, PartialEq)]
enum Reading {
    /// The samples are the frames themselves.
    #[default]
    Exact,
    /// The samples of sixteen frames lie in one [`Window`].
    Slow,
    /// Those of eight do.
    Fast,
}

/// Up to a block of one wave, between the stages.
#[derive(Clone, Default)]
#[repr(C, align(64))]
struct Piece {
    samples: [Chunk; SPAN / LANES + 2],
    /// Where the four samples of the first frame start, with [`SHORT_BITS`] of fraction.
    first: i64,
    step: i64,
    reading: Reading,
    start: usize,
    frames: usize,
    level: f32,
    slope: f32,
    gains: [f32; 2],
}

impl Mixer {
    /// It has no frames yet.
    pub fn new(level: Level) -> Self {
        let (frames, sides, pieces, waiting, widened) = Default::default();
        Self { level, frames, sides, pieces, waiting, widened }
    }

    /// Also clears it.
    pub fn resize(&mut self, frames: usize) {
        (self.frames, self.waiting) = (frames, 0);
        self.sides = [(); 2].map(|()| vec![0.0; frames + 2 * LANES]);
    }

    /// The instruction set that [`Mixer::add`] should be called with.
    #[inline]
    pub fn level(&self) -> Level {
        self.level
    }

    #[inline]
    pub fn frames(&self) -> usize {
        self.frames
    }

    pub fn clear(&mut self) {
        self.waiting = 0;
        self.sides.iter_mut().for_each(|side| side.fill(0.0));
    }

    /// The left or right side of all that has been added.
    pub fn side(&mut self, side: usize) -> &[f32] {
        let [left, right] = self.sides();
        if side == 0 { left } else { right }
    }

    /// Both sides, to change or to add to.
    pub fn sides(&mut self) -> [&mut [f32]; 2] {
        if self.waiting > 0 {
            self.finish_pieces();
        }
        self.sides.each_mut().map(|side| &mut cache::aligned(side)[..self.frames])
    }

    /// Adds a run of a wave from a frame onwards, at a gain for each side.
    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, wave: &Wave, run: &Run, start: usize, gains: [f32; 2]) {
        let (copy, skipped, Run { mut frames, mut position, step, mut level, slope }) =
            wave.audible_part(run);
        let mut start = start + skipped;
        while frames > 0 {
            let piece = &mut self.pieces[self.waiting % MAX_WAITING];
            (piece.start, piece.frames) = (start, frames.min(BLOCK));
            (piece.level, piece.slope, piece.gains) = (level, slope, gains);
            piece.fill(simd, copy, &mut self.widened.0, position, step);
            (frames, start) = (frames - piece.frames, start + BLOCK);
            (position, level) = (position + step * BLOCK as i64, level + slope * BLOCK as f32);
            self.waiting += 1;
            if self.waiting == MAX_WAITING {
                self.finish_pieces();
            }
        }
    }

    #[inline(never)]
    fn finish_pieces(&mut self) {
        let [left, right] = self.sides.each_mut().map(|side| cache::aligned(side));
        let pieces = &self.pieces[..std::mem::take(&mut self.waiting)];
        dispatch!(self.level, simd => second_stage(simd, pieces, [left, right]))
    }
}

#[inline(always)]
fn second_stage<S: Simd>(simd: S, pieces: &[Piece], [left, right]: [&mut [f32]; 2]) {
    align_stack();
    for piece in pieces {
        let outputs =
            [left[piece.start..].as_chunks_mut().0, right[piece.start..].as_chunks_mut().0];
        // The usual cases get loops with no branch.
        if const { fits_one_register::<S>() } {
            match (piece.frames, piece.reading) {
                (BLOCK, Reading::Slow) => piece.add_to(simd, BLOCK, Reading::Slow, outputs),
                (BLOCK, Reading::Fast) => piece.add_to(simd, BLOCK, Reading::Fast, outputs),
                (frames, reading) => piece.add_to(simd, frames, reading, outputs),
            }
        } else {
            piece.add_to(simd, piece.frames, piece.reading, outputs);
        }
    }
}

impl Piece {
    /// The first stage.
    #[inline(always)]
    fn fill<S: Simd>(
        &mut self,
        simd: S,
        copy: Storage,
        room: &mut [Chunk],
        position: i64,
        step: i64,
    ) {
        // The processor cannot follow so many voices by itself.
        let next = ((position + step * BLOCK as i64) >> FRACTION_BITS) as usize;
        copy.prefetch(next);
        if step == ONE && position as u32 == 0 {
            self.reading = Reading::Exact;
            let frames =
                &copy.window(simd, (position >> FRACTION_BITS) as usize, GROUP, room)[..BLOCK];
            return self.samples.as_flattened_mut()[..BLOCK].copy_from_slice(frames);
        }
        let speed = step.abs();
        let doubling = u32::from(speed <= LIMITS[1]);
        let shift = FRACTION_BITS - SHORT_BITS - doubling;
        // The cubic starts a sample early.
        let first = (position >> shift) - (1 << SHORT_BITS);
        self.step = (step + (1 << (shift - 1))) >> shift;
        self.reading = if self.step.abs() <= MAX_SLOW_STEP { Reading::Slow } else { Reading::Fast };
        let distance = self.step * (self.frames as i64 - 1);
        let frame = (first + distance.min(0)) >> (SHORT_BITS + doubling);
        self.first = first - (frame << (SHORT_BITS + doubling));
        // A count that does not depend on the position is the same in each block, and so easy to predict.
        let samples = (distance.abs() >> SHORT_BITS) as usize + 5 + doubling as usize;
        let chunks = ((((samples - 1) / LANES) >> doubling) + 1) << doubling;
        let (filters, frame, out) = (&*FILTERS, frame as usize, &mut self.samples[..chunks]);
        if speed <= LIMITS[0] {
            filters.wide.apply::<_, true>(simd, (copy, room), frame, out);
        } else if speed <= LIMITS[1] {
            filters.medium.apply::<_, true>(simd, (copy, room), frame, out);
        } else {
            filters.narrow.apply::<_, false>(simd, (copy, room), frame, out);
        }
    }

    /// The second stage.
    #[inline(always)]
    fn add_to<S: Simd>(
        &self,
        simd: S,
        frames: usize,
        reading: Reading,
        [left, right]: [&mut [Chunk]; 2],
    ) {
        let (steps, lane_offsets) =
            (load(simd, &STEPS), Bits::load_array(simd, INDICES) * self.step as u32);
        let (mut levels, mut first) = (steps.mul_add(self.slope, self.level), self.first);
        let chunks = frames.div_ceil(LANES);
        let (left, right) = (&mut left[..chunks], &mut right[..chunks]);
        for chunk in 0..chunks {
            let (left, right) = (&mut left[chunk], &mut right[chunk]);
            let mut sound = levels
                * if reading == Reading::Exact {
                    load(simd, &self.samples[chunk])
                } else {
                    self.interpolate(reading, first, lane_offsets + first as u32)
                };
            let remaining = frames - chunk * LANES;
            if remaining < LANES {
                sound = steps.simd_lt(remaining as i32 as f32).select(sound, splat(simd, 0.0));
            }
            sound.mul_add(self.gains[0], load(simd, left)).store_array(left);
            sound.mul_add(self.gains[1], load(simd, right)).store_array(right);
            first += self.step * LANES as i64;
            levels += self.slope * LANES as f32;
        }
    }

    /// Sixteen frames at these places, of which `first` is that of lane 0.
    #[inline(always)]
    fn interpolate<S: Simd>(&self, reading: Reading, first: i64, places: Bits<S>) -> Floats<S> {
        let (simd, starts) = (places.simd, places >> SHORT_BITS);
        let mut points;
        if const { fits_one_register::<S>() } {
            let back = self.step.min(0);
            if reading == Reading::Slow {
                points = self.neighbours(first + 15 * back, starts);
            } else {
                points = self.neighbours(first + 7 * back, starts);
                let late = self.neighbours(first + 8 * self.step + 7 * back, starts);
                let is_early = load(simd, &STEPS).simd_lt(8.0);
                for (point, late) in points.iter_mut().zip(late) {
                    *point = is_early.select(*point, late);
                }
            }
        } else {
            let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
            // Loading the starts from memory is quicker than taking them from their lanes.
            let starts = starts.to_array();
            for (run, &start) in runs.iter_mut().zip(std::hint::black_box(&starts)) {
                *run = &self.samples.as_flattened()[start as usize % SPAN..].as_chunks().0[0];
            }
            points = to_lanes(simd, runs);
        }
        let fractions_plus_one = (places & ((1 << SHORT_BITS) - 1)) | 1_f32.to_bits();
        cubic(points, fractions_plus_one.bitcast::<Floats<S>>() - 1.5)
    }

    /// The four samples from each start that lies in the window from the lowest place on.
    #[inline(always)]
    fn neighbours<S: Simd>(&self, lowest: i64, starts: Bits<S>) -> [Floats<S>; 4] {
        // Lanes past the last frame may lie anywhere.
        let lowest = (lowest >> SHORT_BITS).max(0) as usize % SPAN;
        let window = &self.samples.as_flattened()[lowest..].as_chunks().0[0];
        let at = starts - lowest as u32;
        [pick(window, at), pick(window, at + 1), pick(window, at + 2), pick(window, at + 3)]
    }
}
