//! One or two fixed poles, computed sixteen samples at a time.
//!
//! Within a vector, the response to the input is built up by doubling: each round folds in twice as
//! much of the past. The response to the state from before the vector is a table.

use super::vector::*;
use super::{Chunk, LANES};

/// `y[n] = x[n] + feedback[0] y[n-1] + feedback[1] y[n-2]`, of which there are `N` terms.
pub struct Poles<const N: usize> {
    feedback: [f32; N],
    rounds: [[f32; N]; 4],
    /// What a last value of 1 gives over a vector, and then what a last slope of 1 gives. Value and
    /// slope keep their precision at low frequencies, where the last two values nearly cancel.
    ringing: [Chunk; N],
}

impl<const N: usize> Default for Poles<N> {
    fn default() -> Self {
        Self { feedback: [0.0; N], rounds: [[0.0; N]; 4], ringing: [[0.0; LANES]; N] }
    }
}

impl<const N: usize> Poles<N> {
    #[inline(always)]
    pub fn tune(&mut self, feedback: [f32; N]) {
        if self.feedback != feedback {
            self.design(feedback);
        }
    }

    fn design(&mut self, feedback: [f32; N]) {
        self.feedback = feedback;
        let [first, second] =
            [0, 1].map(|term| feedback.get(term).map_or(0.0, |&value| f64::from(value)));
        let (mut near, mut far) = (first, second);
        for round in &mut self.rounds {
            *round = std::array::from_fn(|term| super::flush([near, -far][term] as f32));
            (near, far) = (near * near + 2.0 * far, -far * far);
        }
        for (ringing, (mut last, mut before)) in
            self.ringing.iter_mut().zip([(1.0, 1.0), (0.0, -1.0)])
        {
            for sample in ringing {
                (last, before) = (first * last + second * before, last);
                *sample = super::flush(last as f32);
            }
        }
    }

    /// One round of doubling, which adds the lanes `LANES - NEAR` and `LANES - FAR` before each.
    #[inline(always)]
    fn double<S: Simd, const K: usize, const NEAR: usize, const FAR: usize>(
        weights: [f32; N],
        group: &mut [Floats<S>; K],
    ) {
        for sums in group {
            let (zero, before) = (splat(sums.simd, 0.0), *sums);
            *sums = zero.slide::<NEAR>(before).mul_add(weights[0], before);
            if N > 1 && FAR > 0 {
                *sums = zero.slide::<FAR>(before).mul_add(weights[N - 1], *sums);
            }
        }
    }

    /// Filters a block of the usual size or more. The input is scaled by `gain`, and the output is the sum of
    /// the newest `Z` results times `zeros`. `memory` holds the last results, newest first.
    #[inline(always)]
    pub fn filter<S: Simd, const Z: usize>(
        &self,
        simd: S,
        (gain, zeros): (f32, [f32; Z]),
        memory: [f32; N],
        input: &[Chunk],
        out: &mut [Chunk],
    ) -> [f32; N] {
        let is_last = load(simd, &STEPS).simd_eq((LANES - 1) as f32);
        let mut previous = is_last.select(splat(simd, memory[0]), splat(simd, memory[N - 1]));
        for (out, input) in out.as_chunks_mut::<GROUP>().0.iter_mut().zip(input.as_chunks().0) {
            let mut group = load_group::<S, GROUP>(simd, input);
            for sums in &mut group {
                *sums *= gain;
            }
            Self::double::<S, GROUP, 15, 14>(self.rounds[0], &mut group);
            Self::double::<S, GROUP, 14, 12>(self.rounds[1], &mut group);
            Self::double::<S, GROUP, 12, 8>(self.rounds[2], &mut group);
            Self::double::<S, GROUP, 8, 0>(self.rounds[3], &mut group);
            for (out, mut results) in out.iter_mut().zip(group) {
                let last = previous[LANES - 1];
                results = load(simd, &self.ringing[0]).mul_add(last, results);
                if N > 1 {
                    results = load(simd, &self.ringing[N - 1])
                        .mul_add(last - previous[LANES - 2], results);
                }
                let mut sum = results * zeros[0];
                if let Some(&weight) = zeros.get(1) {
                    sum += previous.slide::<15>(results) * weight;
                }
                if let Some(&weight) = zeros.get(2) {
                    sum += previous.slide::<14>(results) * weight;
                }
                sum.store_array(out);
                previous = results;
            }
        }
        let mut memory = [super::flush(previous[LANES - 2]); N];
        memory[0] = super::flush(previous[LANES - 1]);
        memory
    }
}
