//! Runs the recursive filters of two voice groups side by side in one vector, which hides the
//! latency of each step.
//!
//! A modulated filter such as `[vcf~]` is tuned at every eighth frame, and its coefficients are
//! interpolated between, wherever [`RecursiveFilter::interpolation_margin`] allows. Elsewhere it is
//! tuned at every frame.

use super::filter::RecursiveFilter;
use super::sample_math::{SampleMath, Vectors};
use crate::vector::*;
use crate::{BLOCK, Octet};
use fearless_simd::f32x8;
use std::cell::Cell;

/// The frames over which coefficients may be interpolated.
pub const SEGMENT: usize = 8;

/// A loop over a segment, unrolled by hand since the compiler would keep it a loop.
macro_rules! each_frame {
    (|$offset:ident| $body:expr) => {
        each_frame!($offset, $body, 0 1 2 3 4 5 6 7)
    };
    ($offset:ident, $body:expr, $($value:literal)+) => {$({
        let $offset: usize = $value;
        $body
    })+};
}

/// One frame of two voice groups, a group in each half.
pub type Frame<S> = Vectors<S, 1>;

#[inline(always)]
pub fn join<S: Simd>(simd: S, low: Octet, high: Octet) -> Frame<S> {
    Vectors([f32x8::load_array(simd, low).combine(f32x8::load_array(simd, high))])
}

pub type BlockPair<'a> = [&'a [Cell<Octet>; BLOCK]; 2];

pub struct FilterGroupPair<
    'a,
    S: Simd,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
> {
    pub inputs: [BlockPair<'a>; I],
    pub outputs: [BlockPair<'a>; O],
    pub settings: [Frame<S>; C],
    pub memory: [Frame<S>; M],
}

impl<S: Simd, const I: usize, const O: usize, const C: usize, const M: usize>
    FilterGroupPair<'_, S, I, O, C, M>
{
    #[inline(always)]
    fn input(&self, index: usize, frame: usize) -> Frame<S> {
        let [low, high] = self.inputs[index];
        join(self.memory[0].0[0].simd, low[frame].get(), high[frame].get())
    }

    #[inline(always)]
    pub fn samples(&self, frame: usize) -> [Frame<S>; I] {
        let mut samples = [self.memory[0]; I];
        for (index, samples) in samples.iter_mut().enumerate() {
            *samples = self.input(index, frame);
        }
        samples
    }

    #[inline(always)]
    fn step<F: RecursiveFilter<I, O, C, M>>(
        &mut self,
        frame: usize,
        samples: [Frame<S>; I],
        tuned: &[Frame<S>; C],
    ) {
        for (blocks, result) in self.outputs.iter().zip(F::step(samples, tuned, &mut self.memory)) {
            let (low, high) = result.0[0].split();
            blocks[0][frame].set(low.to_array());
            blocks[1][frame].set(high.to_array());
        }
    }

    /// Runs a block in which all inputs but the first are constant.
    #[inline(always)]
    pub fn run_steady<F: RecursiveFilter<I, O, C, M>>(&mut self, mut samples: [Frame<S>; I]) {
        let tuned = F::tune(samples, self.settings);
        for segment in 0..BLOCK / SEGMENT {
            each_frame!(|offset| {
                samples[0] = self.input(0, segment * SEGMENT + offset);
                self.step::<F>(segment * SEGMENT + offset, samples, &tuned);
            });
        }
    }

    /// Runs one segment, with exact coefficients for each frame.
    #[inline(always)]
    pub fn run_exact_segment<F: RecursiveFilter<I, O, C, M>>(&mut self, segment: usize) {
        for frame in (segment * SEGMENT..BLOCK).take(SEGMENT) {
            let samples = self.samples(frame);
            self.step::<F>(frame, samples, &F::tune(samples, self.settings));
        }
    }

    /// Runs a block. Where the last input is nearly straight, only the end of each segment is
    /// tuned. Each part has a loop of its own, since together they would not fit the registers.
    #[inline(always)]
    pub fn run_interpolated<F: RecursiveFilter<I, O, C, M>>(&mut self) {
        const SHARE: f32 = 1.0 / SEGMENT as f32;
        let (mut samples, next) = (self.samples(0), self.input(I - 1, SEGMENT - 1));
        let mut line = samples[I - 1] + (samples[I - 1] - next) * (1.0 / (SEGMENT - 1) as f32);
        let mut ends = [self.settings; BLOCK / SEGMENT + 1];
        for (index, end) in ends.iter_mut().enumerate() {
            samples[I - 1] = if index == 0 { line } else { self.input(I - 1, index * SEGMENT - 1) };
            *end = F::tune(samples, self.settings);
        }
        let mut straight = 0_u32;
        for segment in 0..BLOCK / SEGMENT {
            let last = self.input(I - 1, segment * SEGMENT + SEGMENT - 1);
            let (rise, mut deviation) = (last - line, line.splat_like(0.0));
            each_frame!(|offset| if offset + 1 < SEGMENT {
                let expected = rise.times_plus(rise.splat_like(SHARE * (offset + 1) as f32), line);
                let off = expected - self.input(I - 1, segment * SEGMENT + offset);
                deviation = off.times_plus(off, deviation);
            });
            let margin = F::interpolation_margin(
                [&ends[segment], &ends[segment + 1]],
                deviation * SHARE,
                &self.settings,
            );
            straight |= u32::from(margin.0[0].simd_ge(0.0).all_true()) << segment;
            line = last;
        }
        for segment in 0..BLOCK / SEGMENT {
            if straight >> segment & 1 == 0 {
                self.run_exact_segment::<F>(segment);
                continue;
            }
            let (mut tuned, mut steps) = (ends[segment], ends[segment + 1]);
            for (step, from) in steps.iter_mut().zip(tuned) {
                *step = (*step - from) * SHARE;
            }
            each_frame!(|offset| {
                for (tuned, step) in tuned.iter_mut().zip(steps) {
                    *tuned = *tuned + step;
                }
                let frame = segment * SEGMENT + offset;
                self.step::<F>(frame, self.samples(frame), &tuned);
            });
        }
    }
}
