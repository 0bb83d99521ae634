//! Runs the recursive filters of two voice groups side by side in one vector, which hides the
//! latency of each step.

use super::filter::RecursiveFilter;
use super::sample_math::{SampleMath, Vectors};
use crate::vector::*;
use crate::{BLOCK, Octet};
use fearless_simd::f32x8;
use std::cell::Cell;

/// The moments over which coefficients may glide.
pub const STRETCH: usize = 8;

/// A loop over a stretch, written out, since the compiler would keep it a loop.
macro_rules! each_moment {
    (|$offset:ident| $body:expr) => {
        each_moment!($offset, $body, 0 1 2 3 4 5 6 7)
    };
    ($offset:ident, $body:expr, $($value:literal)+) => {$({
        let $offset: usize = $value;
        $body
    })+};
}

/// Each half is one crew's.
pub type Moment<S> = Vectors<S, 1>;

#[inline(always)]
pub fn join<S: Simd>(simd: S, low: Octet, high: Octet) -> Moment<S> {
    Vectors([f32x8::load_array(simd, low).combine(f32x8::load_array(simd, high))])
}

pub type Sheets<'a> = [&'a [Cell<Octet>; BLOCK]; 2];

pub struct FilterGroupPair<
    'a,
    S: Simd,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
> {
    pub inputs: [Sheets<'a>; I],
    pub outputs: [Sheets<'a>; O],
    pub settings: [Moment<S>; C],
    pub memory: [Moment<S>; M],
}

impl<S: Simd, const I: usize, const O: usize, const C: usize, const M: usize>
    FilterGroupPair<'_, S, I, O, C, M>
{
    #[inline(always)]
    fn input(&self, index: usize, moment: usize) -> Moment<S> {
        let [low, high] = self.inputs[index];
        join(self.memory[0].0[0].simd, low[moment].get(), high[moment].get())
    }

    #[inline(always)]
    pub fn heard(&self, moment: usize) -> [Moment<S>; I] {
        let mut heard = [self.memory[0]; I];
        for (index, heard) in heard.iter_mut().enumerate() {
            *heard = self.input(index, moment);
        }
        heard
    }

    #[inline(always)]
    fn step<F: RecursiveFilter<I, O, C, M>>(
        &mut self,
        moment: usize,
        heard: [Moment<S>; I],
        tuned: &[Moment<S>; C],
    ) {
        for (sheets, result) in self.outputs.iter().zip(F::step(heard, tuned, &mut self.memory)) {
            let (low, high) = result.0[0].split();
            sheets[0][moment].set(low.to_array());
            sheets[1][moment].set(high.to_array());
        }
    }

    #[inline(always)]
    pub fn run_steady<F: RecursiveFilter<I, O, C, M>>(&mut self, mut heard: [Moment<S>; I]) {
        let tuned = F::tune(heard, self.settings);
        for stretch in 0..BLOCK / STRETCH {
            each_moment!(|offset| {
                heard[0] = self.input(0, stretch * STRETCH + offset);
                self.step::<F>(stretch * STRETCH + offset, heard, &tuned);
            });
        }
    }

    /// Tunes each moment of one stretch.
    #[inline(always)]
    pub fn follow<F: RecursiveFilter<I, O, C, M>>(&mut self, stretch: usize) {
        for moment in (stretch * STRETCH..BLOCK).take(STRETCH) {
            let heard = self.heard(moment);
            self.step::<F>(moment, heard, &F::tune(heard, self.settings));
        }
    }

    /// Tunes only the end of each stretch in which the last input is nearly straight. Each part has
    /// a loop of its own, since together they would not fit the registers.
    #[inline(always)]
    pub fn glide<F: RecursiveFilter<I, O, C, M>>(&mut self) {
        const SHARE: f32 = 1.0 / STRETCH as f32;
        let (mut heard, next) = (self.heard(0), self.input(I - 1, STRETCH - 1));
        let mut line = heard[I - 1] + (heard[I - 1] - next) * (1.0 / (STRETCH - 1) as f32);
        let mut ends = [self.settings; BLOCK / STRETCH + 1];
        for (index, end) in ends.iter_mut().enumerate() {
            heard[I - 1] = if index == 0 { line } else { self.input(I - 1, index * STRETCH - 1) };
            *end = F::tune(heard, self.settings);
        }
        let mut straight = 0_u32;
        for stretch in 0..BLOCK / STRETCH {
            let last = self.input(I - 1, stretch * STRETCH + STRETCH - 1);
            let (rise, mut stray) = (last - line, line.splat_like(0.0));
            each_moment!(|offset| if offset + 1 < STRETCH {
                let expected = rise.times_plus(rise.splat_like(SHARE * (offset + 1) as f32), line);
                let off = expected - self.input(I - 1, stretch * STRETCH + offset);
                stray = off.times_plus(off, stray);
            });
            let slack =
                F::slack([&ends[stretch], &ends[stretch + 1]], stray * SHARE, &self.settings);
            straight |= u32::from(slack.0[0].simd_ge(0.0).all_true()) << stretch;
            line = last;
        }
        for stretch in 0..BLOCK / STRETCH {
            if straight >> stretch & 1 == 0 {
                self.follow::<F>(stretch);
                continue;
            }
            let (mut tuned, mut steps) = (ends[stretch], ends[stretch + 1]);
            for (step, from) in steps.iter_mut().zip(tuned) {
                *step = (*step - from) * SHARE;
            }
            each_moment!(|offset| {
                for (tuned, step) in tuned.iter_mut().zip(steps) {
                    *tuned = *tuned + step;
                }
                let moment = stretch * STRETCH + offset;
                self.step::<F>(moment, self.heard(moment), &tuned);
            });
        }
    }
}
