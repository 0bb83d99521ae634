//! What the filter classes share. They keep Pd's short value of pi and its order of operations.

use super::prelude::*;
use crate::dsp::BLOCK;
use crate::dsp::poles::Poles;
use crate::dsp::recursion::Job;

#[expect(clippy::approx_constant, reason = "a truer value moves every cutoff away from Pd's")]
pub const SHORT_TAU: f64 = 2.0 * 3.14159;

/// What a filter remembers from one sample to the next.
pub struct Memory<const M: usize>(pub Cell<[f32; M]>);

impl<const M: usize> Memory<M> {
    pub fn new() -> Self {
        Self(Cell::new([0.0; M]))
    }

    pub fn clear(&self) {
        self.0.set([0.0; M]);
    }

    #[inline(always)]
    pub fn job<'a, const C: usize>(
        &'a self,
        lane: Lane<'a>,
        coefficients: [f32; C],
    ) -> Job<'a, C, M> {
        Job { ports: lane.ports, coefficients, memory: &self.0, runs_alone: false }
    }
}

/// The memory of a filter whose poles can be computed a vector at a time while they stay put.
pub struct Section<const N: usize> {
    pub memory: Memory<N>,
    poles: Store<Poles<N>>,
}

impl<const N: usize> Section<N> {
    pub fn new() -> Self {
        Self { memory: Memory::new(), poles: Store::default() }
    }

    /// False if the block is left to be done sample by sample: a small one, or one of a constant
    /// input, on which the filter must come to rest exactly where Pd's does.
    #[inline(always)]
    pub fn filter<S: Simd, const Z: usize>(
        &self,
        (simd, site, frames): (S, &Site, usize),
        lane: &mut Lane,
        feedback: [f32; N],
        gain_and_zeros: (f32, [f32; Z]),
    ) -> bool {
        let (input, memory) = (lane.input(0), self.memory.0.get());
        let is_moving = input.constant().is_none_or(|value| value == 0.0 && memory != [0.0; N]);
        if is_moving && frames >= BLOCK {
            let mut poles = self.poles.edit(site);
            poles.tune(feedback);
            self.memory.0.set(poles.filter(
                simd,
                gain_and_zeros,
                memory,
                input.chunks(),
                lane.output(0).chunks(),
            ));
        }
        is_moving && frames >= BLOCK
    }
}

pub fn radians_per_hz(rate: f32) -> f32 {
    (SHORT_TAU / f64::from(rate)) as f32
}
