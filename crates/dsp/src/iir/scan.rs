//! Poles computed sixteen samples at a time: one or two that are fixed, or one that varies.
//!
//! The response to the input is built by a parallel prefix scan, also known as recursive doubling:
//! each of four rounds folds in twice as much of the past. For one fixed pole the rounds reach into the
//! vector before. Otherwise they keep within a vector, and the response to the state from before it is a
//! table, or for a varying pole the running product of its values.

use crate::vector::*;
use crate::{Chunk, LANES};
use num_complex::Complex64;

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
            if FAR > 0 {
                *sums = zero.slide::<FAR>(before).mul_add(weights[N - 1], *sums);
            }
        }
    }

    #[inline(always)]
    fn powers(&self) -> Powers<1> {
        let [a, b, c, d] = &self.rounds;
        [[a[0]], [b[0]], [c[0]], [d[0]], [self.state_response[0][LANES - 1]]]
    }

    #[inline(always)]
    fn two_poles<S: Simd, const K: usize>(
        &self,
        mut previous: Floats<S>,
        group: &mut [Floats<S>; K],
    ) {
        Self::scan_round::<S, K, 15, 14>(self.rounds[0], group);
        Self::scan_round::<S, K, 14, 12>(self.rounds[1], group);
        Self::scan_round::<S, K, 12, 8>(self.rounds[2], group);
        Self::scan_round::<S, K, 8, 0>(self.rounds[3], group);
        for results in group {
            let (simd, last) = (previous.simd, broadcast::<S, 15>(previous));
            let slope = last - broadcast::<S, 14>(previous);
            *results = load(simd, &self.state_response[0]).mul_add(last, *results);
            *results = load(simd, &self.state_response[N - 1]).mul_add(slope, *results);
            previous = *results;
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
        let one_pole = FixedPole::new(simd, self.powers(), [memory[0]]);
        if out.len() < GROUP {
            self.scan::<S, Z, 1>((gain, zeros), one_pole, &mut previous, input, out);
        } else {
            self.scan::<S, Z, GROUP>((gain, zeros), one_pole, &mut previous, input, out);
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
        mut one_pole: FixedPole<S, 1>,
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
            if N == 1 {
                one_pole.advance(group.as_chunks_mut().0);
            } else {
                self.two_poles(*previous, &mut group);
            }
            for (out, results) in out.iter_mut().zip(group) {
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

/// `y[n] = x[n] + pole y[n-1]` in complex numbers, by the same prefix scan.
#[derive(Default)]
pub struct ComplexPole {
    powers: Powers<2>,
}

impl ComplexPole {
    #[inline(always)]
    pub fn tune(&mut self, pole: [f32; 2]) {
        if self.powers[0] != pole {
            self.design(pole);
        }
    }

    fn design(&mut self, pole: [f32; 2]) {
        let mut power = Complex64::new(pole[0].into(), pole[1].into());
        for parts in &mut self.powers {
            *parts = [power.re, power.im].map(|part| crate::flush(part as f32));
            power *= power;
        }
    }

    /// Filters a block of whole vectors. `last` is the result before it, and the next is returned.
    #[inline(always)]
    pub fn filter<S: Simd>(
        &self,
        simd: S,
        last: [f32; 2],
        inputs: [&[Chunk]; 2],
        outputs: [&mut [Chunk]; 2],
    ) -> [f32; 2] {
        let mut pole = FixedPole::new(simd, self.powers, last);
        if inputs[0].len() < GROUP {
            Self::scan::<S, 1>(&mut pole, inputs, outputs);
        } else if const { fits_one_register::<S>() } {
            Self::scan::<S, GROUP>(&mut pole, inputs, outputs);
        } else {
            // More would not stay in narrower registers.
            Self::scan::<S, 2>(&mut pole, inputs, outputs);
        }
        let [.., [real, imaginary]] = pole.before;
        [crate::flush(broadcast::<S, 15>(real)[0]), crate::flush(broadcast::<S, 15>(imaginary)[0])]
    }

    /// Takes `K` vectors at a time.
    #[inline(always)]
    fn scan<S: Simd, const K: usize>(
        pole: &mut FixedPole<S, 2>,
        [real, imaginary]: [&[Chunk]; 2],
        [real_out, imaginary_out]: [&mut [Chunk]; 2],
    ) {
        let simd = pole.simd;
        let inputs = real.as_chunks::<K>().0.iter().zip(imaginary.as_chunks::<K>().0);
        let outs =
            real_out.as_chunks_mut::<K>().0.iter_mut().zip(imaginary_out.as_chunks_mut::<K>().0);
        for ((real, imaginary), (real_out, imaginary_out)) in inputs.zip(outs) {
            let mut group = [[splat(simd, 0.0); 2]; K];
            for (index, sums) in group.iter_mut().enumerate() {
                *sums = [load(simd, &real[index]), load(simd, &imaginary[index])];
            }
            pole.advance(&mut group);
            for (index, results) in group.into_iter().enumerate() {
                results[0].store_array(&mut real_out[index]);
                results[1].store_array(&mut imaginary_out[index]);
            }
        }
    }
}

/// A real pole or, if `M` is 2, a complex one, to the powers of 1, 2, 4, 8 and 16.
type Powers<const M: usize> = [[f32; M]; 5];

/// The scan of one pole through a block.
struct FixedPole<S: Simd, const M: usize> {
    simd: S,
    powers: Powers<M>,
    /// The last vector that went into each round, and then the last results.
    before: [[Floats<S>; M]; 5],
}

impl<S: Simd, const M: usize> FixedPole<S, M> {
    /// The last result stands for all that came before, as one more sample of input.
    #[inline(always)]
    fn new(simd: S, powers: Powers<M>, last: [f32; M]) -> Self {
        let (mut before, zero) = (splat_parts(simd, last), splat(simd, 0.0));
        for part in &mut before {
            *part = load(simd, &STEPS).simd_eq((LANES - 1) as f32).select(*part, zero);
        }
        Self { simd, powers, before: [before; 5] }
    }

    /// Turns the next vectors of input into results.
    #[inline(always)]
    fn advance(&mut self, group: &mut [[Floats<S>; M]]) {
        self.round::<15>(0, group);
        self.round::<14>(1, group);
        self.round::<12>(2, group);
        self.round::<8>(3, group);
        let weight = splat_parts(self.simd, self.powers[4]);
        for sums in group {
            *sums = times_plus(weight, self.before[4], *sums);
            self.before[4] = *sums;
        }
    }

    /// Adds the sample `LANES - KEPT` before each.
    #[inline(always)]
    fn round<const KEPT: usize>(&mut self, index: usize, group: &mut [[Floats<S>; M]]) {
        let weight = splat_parts(self.simd, self.powers[index]);
        for sums in group {
            let mut earlier = std::mem::replace(&mut self.before[index], *sums);
            for (earlier, now) in earlier.iter_mut().zip(*sums) {
                *earlier = earlier.slide::<KEPT>(now);
            }
            *sums = times_plus(weight, earlier, *sums);
        }
    }
}

#[inline(always)]
fn splat_parts<S: Simd, const M: usize>(simd: S, parts: [f32; M]) -> [Floats<S>; M] {
    let mut vectors = [splat(simd, parts[0]); M];
    vectors[M - 1] = splat(simd, parts[M - 1]);
    vectors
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
fn times_plus<S: Simd, const M: usize>(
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
