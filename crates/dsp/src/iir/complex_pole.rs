//! One fixed complex pole, computed sixteen samples at a time as in [`scan`](super::scan).

use super::scan::times_plus;
use crate::vector::*;
use crate::{Chunk, LANES};
use num_complex::Complex64;

/// `y[n] = x[n] + pole y[n-1]` in complex numbers.
#[derive(Default)]
pub struct ComplexPole {
    powers: Powers,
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
        let mut rounds = Rounds::new(simd, self.powers, last);
        if inputs[0].len() < GROUP {
            Self::scan::<S, 1>(&mut rounds, inputs, outputs);
        } else if const { fits_one_register::<S>() } {
            Self::scan::<S, GROUP>(&mut rounds, inputs, outputs);
        } else {
            // More would not stay in narrower registers.
            Self::scan::<S, 2>(&mut rounds, inputs, outputs);
        }
        let [.., [real, imaginary]] = rounds.before;
        [crate::flush(broadcast::<S, 15>(real)[0]), crate::flush(broadcast::<S, 15>(imaginary)[0])]
    }

    /// Takes `K` vectors at a time.
    #[inline(always)]
    fn scan<S: Simd, const K: usize>(
        rounds: &mut Rounds<S>,
        [real, imaginary]: [&[Chunk]; 2],
        [real_out, imaginary_out]: [&mut [Chunk]; 2],
    ) {
        let simd = rounds.simd;
        let inputs = real.as_chunks::<K>().0.iter().zip(imaginary.as_chunks::<K>().0);
        let outs =
            real_out.as_chunks_mut::<K>().0.iter_mut().zip(imaginary_out.as_chunks_mut::<K>().0);
        for ((real, imaginary), (real_out, imaginary_out)) in inputs.zip(outs) {
            let mut group = [[splat(simd, 0.0); 2]; K];
            for (index, sums) in group.iter_mut().enumerate() {
                *sums = [load(simd, &real[index]), load(simd, &imaginary[index])];
            }
            rounds.advance(&mut group);
            for (index, results) in group.into_iter().enumerate() {
                results[0].store_array(&mut real_out[index]);
                results[1].store_array(&mut imaginary_out[index]);
            }
        }
    }
}

/// A pole to the powers of 1, 2, 4, 8 and 16.
type Powers = [[f32; 2]; 5];

/// The scan through one block. Each round reaches into the vector before, so no vector waits for the last lane of
/// another.
struct Rounds<S: Simd> {
    simd: S,
    powers: Powers,
    /// The last vector that went into each round, and then the last results.
    before: [[Floats<S>; 2]; 5],
}

impl<S: Simd> Rounds<S> {
    /// The last result stands for all that came before, as one more sample of input.
    #[inline(always)]
    fn new(simd: S, powers: Powers, last: [f32; 2]) -> Self {
        let (mut before, zero) = (splat_parts(simd, last), splat(simd, 0.0));
        for part in &mut before {
            *part = load(simd, &STEPS).simd_eq((LANES - 1) as f32).select(*part, zero);
        }
        Self { simd, powers, before: [before; 5] }
    }

    /// Turns the next vectors of input into results.
    #[inline(always)]
    fn advance(&mut self, group: &mut [[Floats<S>; 2]]) {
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
    fn round<const KEPT: usize>(&mut self, index: usize, group: &mut [[Floats<S>; 2]]) {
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
fn splat_parts<S: Simd>(simd: S, [real, imaginary]: [f32; 2]) -> [Floats<S>; 2] {
    [splat(simd, real), splat(simd, imaginary)]
}
