//! The FFT of real samples, by a complex `rustfft` transform of half the size. The real and
//! imaginary parts of the spectrum are separate signals.
//!
//! The step between the two is written here because it then runs on vectors. In the `realfft` crate it
//! takes longer than the transform itself.

use crate::fft_planner::{Fft, FftDirection, FftPlanner};
use crate::vector::*;
use crate::{Chunk, LANES};
use bytemuck::{cast_slice, cast_slice_mut};
use num_complex::Complex32;
use std::f64::consts::TAU;
use std::sync::Arc;

/// Scratch memory that transforms of any size up to some limit can share.
#[derive(Default)]
pub struct FftScratch([Vec<Complex32>; 2]);

impl FftScratch {
    pub fn fit(&mut self, transform: &dyn Fft<f32>) {
        let scratch = (transform.get_inplace_scratch_len())
            .max(transform.get_outofplace_scratch_len())
            .max(transform.get_immutable_scratch_len());
        for (part, length) in self.0.iter_mut().zip([transform.len() + 1, scratch]) {
            part.resize(part.len().max(length + LANES), Complex32::ZERO);
        }
    }

    /// The bins, with one to spare, and the scratch. Each starts on a cache line.
    #[inline(always)]
    pub fn parts(&mut self) -> [&mut [Complex32]; 2] {
        self.0.each_mut().map(|part| {
            let gap = part.as_ptr().addr().wrapping_neg() % size_of::<Chunk>();
            &mut part[gap / size_of::<Complex32>()..]
        })
    }
}

pub struct RealTransform {
    half: Arc<dyn Fft<f32>>,
    /// The cosine and sine of each bin's angle up to the middle, times `scale`. In the inverse, the
    /// cosine has the other sign.
    twiddles: [Vec<f32>; 2],
    scale: f32,
}

/// Mixes a bin with its mirror image, and gives both.
macro_rules! fold {
    ($own:expr, $mirrored:expr, $twiddle:expr, $scale:expr) => {{
        let ([a, b], [c, d], [cosine, sine]) = ($own, $mirrored, $twiddle);
        let (across, along, even, odd) = (b + d, c - a, (a + c) * $scale, (b - d) * $scale);
        let (real, imaginary) = (cosine * across + sine * along, cosine * along - sine * across);
        [[even + real, imaginary + odd], [even - real, imaginary - odd]]
    }};
}

impl RealTransform {
    pub fn new(
        planner: &mut FftPlanner,
        workspace: &mut FftScratch,
        frames: usize,
        direction: FftDirection,
    ) -> Self {
        let half = planner.plan_fft(frames / 2, direction);
        workspace.fit(&*half);
        let (sign, scale) =
            if direction == FftDirection::Forward { (1.0, 0.5) } else { (-1.0, 1.0) };
        let angles = (0..=frames / 4).map(|bin| TAU * bin as f64 / frames as f64);
        let twiddles =
            angles.map(|angle| (sign * scale * angle.cos() as f32, scale * angle.sin() as f32));
        Self { half, twiddles: <(Vec<_>, Vec<_>)>::from_iter(twiddles).into(), scale }
    }

    /// Folds all bins, of which there is one more than the transform has.
    #[inline(always)]
    fn fold<S: Simd>(
        &self,
        simd: S,
        from: &(impl Bins + ?Sized),
        to: &mut (impl BinsMut + ?Sized),
    ) {
        let (count, [cosines, sines]) = (self.half.len(), &self.twiddles);
        let twiddles = cosines.as_chunks().0.iter().zip(sines.as_chunks().0);
        for (near, (cosines, sines)) in (0..).step_by(LANES).zip(twiddles) {
            let far = count - near - (LANES - 1);
            let (mirrored, twiddle) =
                (from.vectors(simd, far), [load(simd, cosines), load(simd, sines)]);
            let mirrored = [mirrored[0].reverse(), mirrored[1].reverse()];
            let [own, mirrored] = fold!(from.vectors(simd, near), mirrored, twiddle, self.scale);
            to.set_vectors(near, own);
            to.set_vectors(far, [mirrored[0].reverse(), mirrored[1].reverse()]);
        }
        for near in cosines.len() / LANES * LANES..cosines.len() {
            let twiddle = [cosines[near], sines[near]];
            let [own, mirrored] =
                fold!(from.bin(near), from.bin(count - near), twiddle, self.scale);
            to.set_bin(near, own);
            to.set_bin(count - near, mirrored);
        }
    }

    /// Each part must reach past the middle bin, and is 0 from there on.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        workspace: &mut FftScratch,
        samples: &[f32],
        mut parts: [&mut [f32]; 2],
    ) {
        let (count, [bins, scratch]) = (self.half.len(), workspace.parts());
        self.half.process_immutable_with_scratch(cast_slice(samples), &mut bins[..count], scratch);
        bins[count] = bins[0];
        self.fold(simd, bins, &mut parts);
        parts[0][count + 1..].fill(0.0);
        parts[1][count..].fill(0.0);
    }

    /// Ignores the upper halves, and the imaginary parts of the first and the middle bin.
    #[inline(always)]
    pub fn inverse<S: Simd>(
        &self,
        simd: S,
        workspace: &mut FftScratch,
        parts @ [real, _]: [&[f32]; 2],
        samples: &mut [f32],
    ) {
        let (count, [bins, scratch]) = (self.half.len(), workspace.parts());
        self.fold(simd, &parts, bins);
        bins[0] = Complex32::new(real[0] + real[count], real[0] - real[count]);
        self.half.process_outofplace_with_scratch(
            &mut bins[..count],
            cast_slice_mut(samples),
            scratch,
        );
    }
}

/// Complex numbers, whose parts are kept together or apart.
trait Bins {
    fn bin(&self, at: usize) -> [f32; 2];
    fn vectors<S: Simd>(&self, simd: S, at: usize) -> [Floats<S>; 2];
}

trait BinsMut {
    fn set_bin(&mut self, at: usize, parts: [f32; 2]);
    fn set_vectors<S: Simd>(&mut self, at: usize, parts: [Floats<S>; 2]);
}

impl Bins for [Complex32] {
    #[inline(always)]
    fn bin(&self, at: usize) -> [f32; 2] {
        [self[at].re, self[at].im]
    }

    #[inline(always)]
    fn vectors<S: Simd>(&self, simd: S, at: usize) -> [Floats<S>; 2] {
        let pairs: &[Chunk] = cast_slice(&self[at..at + LANES]);
        load(simd, &pairs[0]).deinterleave(load(simd, &pairs[1])).into()
    }
}

impl BinsMut for [Complex32] {
    #[inline(always)]
    fn set_bin(&mut self, at: usize, [re, im]: [f32; 2]) {
        self[at] = Complex32 { re, im };
    }

    #[inline(always)]
    fn set_vectors<S: Simd>(&mut self, at: usize, [real, imaginary]: [Floats<S>; 2]) {
        let (pairs, (low, high)) =
            (cast_slice_mut(&mut self[at..at + LANES]), real.interleave(imaginary));
        low.store_array(&mut pairs[0]);
        high.store_array(&mut pairs[1]);
    }
}

impl Bins for [&[f32]; 2] {
    #[inline(always)]
    fn bin(&self, at: usize) -> [f32; 2] {
        [self[0][at], self[1][at]]
    }

    #[inline(always)]
    fn vectors<S: Simd>(&self, simd: S, at: usize) -> [Floats<S>; 2] {
        let [real, imaginary] = [&self[0][at..at + LANES], &self[1][at..at + LANES]];
        [Floats::from_slice(simd, real), Floats::from_slice(simd, imaginary)]
    }
}

impl BinsMut for [&mut [f32]; 2] {
    #[inline(always)]
    fn set_bin(&mut self, at: usize, parts: [f32; 2]) {
        [self[0][at], self[1][at]] = parts;
    }

    #[inline(always)]
    fn set_vectors<S: Simd>(&mut self, at: usize, [real, imaginary]: [Floats<S>; 2]) {
        real.store_slice(&mut self[0][at..at + LANES]);
        imaginary.store_slice(&mut self[1][at..at + LANES]);
    }
}

/// Pairs real and imaginary parts into bins.
#[inline]
pub fn interleave([real, imaginary]: [&[f32]; 2], bins: &mut [Complex32]) {
    for ((bin, &re), &im) in bins.iter_mut().zip(real).zip(imaginary) {
        *bin = Complex32 { re, im };
    }
}

/// The inverse of [`interleave`].
#[inline]
pub fn deinterleave(bins: &[Complex32], [real, imaginary]: [&mut [f32]; 2]) {
    for ((bin, real), imaginary) in bins.iter().zip(real).zip(imaginary) {
        (*real, *imaginary) = (bin.re, bin.im);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch;
    use fearless_simd::Level;

    #[test]
    fn it_agrees_with_the_sum_that_defines_it_and_comes_back() {
        for frames in [4, 16, 32, 64, 256] {
            let samples =
                Vec::from_iter((0..frames).map(|at| ((at * at * 37 + 5) % 23) as f32 / 23.0 - 0.4));
            let (mut planner, mut workspace) = (FftPlanner::default(), FftScratch::default());
            let [there, back] = [FftDirection::Forward, FftDirection::Inverse]
                .map(|way| RealTransform::new(&mut planner, &mut workspace, frames, way));
            let [mut real, mut imaginary, mut returned] = [(); 3].map(|()| vec![9.0; frames]);
            dispatch!(Level::new(), simd => {
                there.forward(simd, &mut workspace, &samples, [&mut real, &mut imaginary]);
                back.inverse(simd, &mut workspace, [&real, &imaginary], &mut returned);
            });
            for bin in 0..frames {
                let term = |(at, sample): (usize, &f32)| {
                    Complex32::cis(-(TAU * (at * bin % frames) as f64 / frames as f64) as f32)
                        * sample
                };
                let sum: Complex32 =
                    samples.iter().enumerate().filter(|_| bin <= frames / 2).map(term).sum();
                assert!(
                    (sum - Complex32::new(real[bin], imaginary[bin])).norm() < 1e-4,
                    "{bin} of {frames}"
                );
                assert!(
                    (returned[bin] / frames as f32 - samples[bin]).abs() < 1e-6,
                    "{bin} of {frames}"
                );
            }
        }
    }
}
