//! Ways to compute a single pole or zero a vector at a time.

use super::section::needs_scan;
use crate::prelude::*;
use santoor_dsp::iir::{ComplexPole, RecursiveFilter, Vectors, scan};
use santoor_dsp::{self as dsp, LANES};
use santoor_exec::pool::Output;

/// A way to compute a filter of `W` parts a vector at a time.
pub trait ScanForm<const W: usize, const I: usize>: Default {
    /// False for a zero, whose scan is faster than even a full transposed batch.
    const IS_POLE: bool = true;

    /// What to remember, or `None` if the block is left to be done sample by sample.
    fn filter<S: Simd, F: RecursiveFilter<I, W, 0, W>>(
        &mut self,
        simd: S,
        lane: &mut Lane,
        memory: [f32; W],
    ) -> Option<[f32; W]>;
}

impl ScanForm<1, 2> for scan::Poles<1> {
    #[inline(always)]
    fn filter<S: Simd, F>(&mut self, simd: S, lane: &mut Lane, last: [f32; 1]) -> Option<[f32; 1]> {
        let (input, pole) = (lane.input(0), lane.input(1).constant()?);
        (pole.abs() < scan::MAX_RADIUS && needs_scan(input, last)).then_some(())?;
        self.tune([pole]);
        Some(Self::filter(self, simd, (1.0, [1.0]), last, input.chunks(), lane.output(0).chunks()))
    }
}

impl ScanForm<2, 4> for ComplexPole {
    #[inline(always)]
    fn filter<S: Simd, F>(&mut self, simd: S, lane: &mut Lane, last: [f32; 2]) -> Option<[f32; 2]> {
        let (real, imaginary) = (lane.input(0), lane.input(1));
        let pole @ [a, b] = [lane.input(2).constant()?, lane.input(3).constant()?];
        let is_damped = a * a + b * b < scan::MAX_RADIUS * scan::MAX_RADIUS;
        (is_damped && (needs_scan(real, last) || imaginary.constant().is_none())).then_some(())?;
        self.tune(pole);
        let [real_out, imaginary_out] = lane.outputs();
        let outputs = [real_out.chunks(), imaginary_out.chunks()];
        Some(Self::filter(self, simd, last, [real.chunks(), imaginary.chunks()], outputs))
    }
}

/// A zero remembers only its input, so all its samples can be computed at once.
#[derive(Default)]
pub struct Zero;

impl<const W: usize, const I: usize> ScanForm<W, I> for Zero {
    const IS_POLE: bool = false;

    #[inline(always)]
    fn filter<S: Simd, F: RecursiveFilter<I, W, 0, W>>(
        &mut self,
        simd: S,
        lane: &mut Lane,
        last: [f32; W],
    ) -> Option<[f32; W]> {
        if (0..I).all(|index| lane.input(index).constant().is_some()) {
            return None;
        }
        let (mut inputs, chunks, frames) = ([&[][..]; I], lane.chunk_count(), lane.frames());
        for (index, input) in inputs.iter_mut().enumerate() {
            *input = lane.input(index).chunks();
        }
        let mut outputs = lane.outputs::<W>().map(Output::chunks);
        let mut now = [Vectors([splat(simd, 0.0)]); I];
        for (part, last) in now.iter_mut().zip(last) {
            part.0 = [splat(simd, last)];
        }
        for chunk in 0..chunks {
            let before = now;
            for (part, input) in now.iter_mut().zip(inputs) {
                part.0 = [load(simd, &input[chunk])];
            }
            let mut memory = [now[0]; W];
            for (index, part) in memory.iter_mut().enumerate() {
                part.0 = [before[index].0[0].slide::<{ LANES - 1 }>(now[index].0[0])];
            }
            for (out, Vectors([result])) in outputs.iter_mut().zip(F::step(now, &[], &mut memory)) {
                result.store_array(&mut out[chunk]);
            }
        }
        Some(std::array::from_fn(|index| dsp::flush(inputs[index].as_flattened()[frames - 1])))
    }
}
