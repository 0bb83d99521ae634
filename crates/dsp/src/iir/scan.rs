//! Poles computed sixteen samples at a time: one or two that are fixed, or one that varies.
//!
//! Within a vector, the response to the input is built by a parallel prefix scan, also known as
//! recursive doubling: each of four rounds folds in twice as much of the past. The response to the
//! state from before the vector is a table, or for a varying pole the running product of its
//! values.

use crate::vector::*;
use crate::{Chunk, LANES};

/// A pole any nearer to the unit circle rings for so long that the rounding of its powers shows.
pub const MAX_RADIUS: f32 = 0.999;
/// The powers of a smaller one are denormal, and so slow.
const MIN_VARYING_RADIUS: f32 = 0.01;

/// `y[n] = x[n] + feedback[0] y[n-1] + feedback[1] y[n-2]`, of which there are `N` terms.
pub struct Poles<const N: usize> {
    feedback: [f32; N],
    rounds: [[f32; N]; 4],
    /// The response over one vector to a last value of 1, and then to a last slope of 1. Value and
    /// slope keep their precision at low frequencies, where the last two values nearly cancel.
    state_response: [Chunk; N],
}

impl<const N: usize> Default for Poles<N> {
    fn default() -> Self {
        Self { feedback: [0.0; N], rounds: [[0.0; N]; 4], state_response: [[0.0; LANES]; N] }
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
            *round = std::array::from_fn(|term| crate::flush([near, -far][term] as f32));
            (near, far) = (near * near + 2.0 * far, -far * far);
        }
        for (state_response, (mut last, mut before)) in
            self.state_response.iter_mut().zip([(1.0, 1.0), (0.0, -1.0)])
        {
            for sample in state_response {
                (last, before) = (first * last + second * before, last);
                *sample = crate::flush(last as f32);
            }
        }
    }

    /// One round of the scan, which adds the lanes `LANES - NEAR` and `LANES - FAR` before each.
    #[inline(always)]
    fn scan_round<S: Simd, const K: usize, const NEAR: usize, const FAR: usize>(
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

    /// Filters a block of whole vectors. The input is scaled by `gain`, and the output is the
    /// sum of the newest `Z` results times `zeros`. `memory` holds the last results, newest first.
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
        if out.len() < GROUP {
            self.scan::<S, Z, 1>((gain, zeros), &mut previous, input, out);
        } else {
            self.scan::<S, Z, GROUP>((gain, zeros), &mut previous, input, out);
        }
        let mut memory = [crate::flush(broadcast::<S, 14>(previous)[0]); N];
        memory[0] = crate::flush(broadcast::<S, 15>(previous)[0]);
        memory
    }

    /// Takes `K` vectors at a time. `previous` is the vector of results before.
    #[inline(always)]
    fn scan<S: Simd, const Z: usize, const K: usize>(
        &self,
        (gain, zeros): (f32, [f32; Z]),
        previous: &mut Floats<S>,
        input: &[Chunk],
        out: &mut [Chunk],
    ) {
        let simd = previous.simd;
        for (out, input) in out.as_chunks_mut::<K>().0.iter_mut().zip(input.as_chunks().0) {
            let mut group = load_group::<S, K>(simd, input);
            for sums in &mut group {
                *sums *= gain;
            }
            Self::scan_round::<S, K, 15, 14>(self.rounds[0], &mut group);
            Self::scan_round::<S, K, 14, 12>(self.rounds[1], &mut group);
            Self::scan_round::<S, K, 12, 8>(self.rounds[2], &mut group);
            Self::scan_round::<S, K, 8, 0>(self.rounds[3], &mut group);
            for (out, mut results) in out.iter_mut().zip(group) {
                let last = broadcast::<S, 15>(*previous);
                results = load(simd, &self.state_response[0]).mul_add(last, results);
                if N > 1 {
                    results = load(simd, &self.state_response[N - 1])
                        .mul_add(last - broadcast::<S, 14>(*previous), results);
                }
                let mut sum = results * zeros[0];
                if let Some(&weight) = zeros.get(1) {
                    sum += previous.slide::<15>(results) * weight;
                }
                if let Some(&weight) = zeros.get(2) {
                    sum += previous.slide::<14>(results) * weight;
                }
                sum.store_array(out);
                *previous = results;
            }
        }
    }
}

/// `y[n] = drive[n] + pole[n] y[n-1]` over one vector, in real numbers or, if `M` is 2, complex ones.
/// `None` if the pole is ever too near the unit circle or its centre.
#[inline(always)]
pub fn varying_pole<S: Simd, const M: usize>(
    pole: [Floats<S>; M],
    drive: [Floats<S>; M],
    before: [Floats<S>; M],
) -> Option<[Floats<S>; M]> {
    let mut square = pole[0] * pole[0];
    if M > 1 {
        square = pole[M - 1].mul_add(pole[M - 1], square);
    }
    let is_in_range =
        square.simd_lt(MAX_RADIUS.powi(2)) & square.simd_gt(MIN_VARYING_RADIUS.powi(2));
    is_in_range.all_true().then_some(())?;
    let so_far = scan_round_varying::<S, M, 14>(scan_round_varying::<S, M, 15>((pole, drive)));
    let (product, sums) = scan_round_varying::<S, M, 8>(scan_round_varying::<S, M, 12>(so_far));
    Some(times_plus(product, before, sums))
}

/// One round of the scan, which folds in the lane `LANES - KEPT` before each.
#[inline(always)]
fn scan_round_varying<S: Simd, const M: usize, const KEPT: usize>(
    (product, sums): ([Floats<S>; M], [Floats<S>; M]),
) -> ([Floats<S>; M], [Floats<S>; M]) {
    let (simd, mut earlier) = (product[0].simd, (product, sums));
    for part in 0..M {
        earlier.0[part] = splat(simd, f32::from(part == 0)).slide::<KEPT>(product[part]);
        earlier.1[part] = splat(simd, 0.0).slide::<KEPT>(sums[part]);
    }
    // Adding minus zero costs nothing, as it changes no number.
    (times_plus(product, earlier.0, [splat(simd, -0.0); M]), times_plus(product, earlier.1, sums))
}

/// In real numbers or, if `M` is 2, complex ones.
#[inline(always)]
pub(super) fn times_plus<S: Simd, const M: usize>(
    left: [Floats<S>; M],
    right: [Floats<S>; M],
    mut sum: [Floats<S>; M],
) -> [Floats<S>; M] {
    if M > 1 {
        sum[0] = (-left[M - 1]).mul_add(right[M - 1], sum[0]);
        sum[M - 1] = left[0].mul_add(right[M - 1], left[M - 1].mul_add(right[0], sum[M - 1]));
    }
    sum[0] = left[0].mul_add(right[0], sum[0]);
    sum
}
