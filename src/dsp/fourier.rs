//! The transform of real samples, by a complex one of half the size, with its two parts kept apart.
//!
//! The step between the two is written here because it then runs on vectors. In the `realfft` crate it
//! takes longer than the transform itself.

use super::LANES;
use super::vector::*;
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection, FftPlanner};
use std::f64::consts::TAU;
use std::sync::Arc;

/// What transforms of any size up to some limit can share.
#[derive(Default)]
pub struct Room {
    pub bins: Vec<Complex32>,
    pub scratch: Vec<Complex32>,
    parts: [Vec<f32>; 2],
}

impl Room {
    pub fn fit(&mut self, frames: usize, transform: &dyn Fft<f32>) {
        let frames = frames.max(self.bins.len());
        self.bins.resize(frames, Complex32::ZERO);
        self.scratch
            .resize(self.scratch.len().max(transform.get_inplace_scratch_len()), Complex32::ZERO);
        self.parts.iter_mut().for_each(|part| part.resize(frames, 0.0));
    }
}

pub struct RealTransform {
    half: Arc<dyn Fft<f32>>,
    /// The cosine and sine of each bin's angle.
    turns: [Vec<f32>; 2],
}

impl RealTransform {
    pub fn new(
        planner: &mut FftPlanner<f32>,
        room: &mut Room,
        frames: usize,
        direction: FftDirection,
    ) -> Self {
        let half = planner.plan_fft(frames / 2, direction);
        room.fit(frames, &*half);
        let angles = (0..frames / 2).map(|bin| TAU * bin as f64 / frames as f64);
        Self {
            half,
            turns: [f64::cos, f64::sin]
                .map(|of| angles.clone().map(|angle| of(angle) as f32).collect()),
        }
    }

    /// Mixes each bin with its mirror image. `sign` is 1 going forward, and -1 going back.
    #[inline(always)]
    fn fold<'a, S: Simd>(
        &'a self,
        simd: S,
        from: [&'a [f32]; 2],
        [real, imaginary]: [&mut [f32]; 2],
        (sign, scale): (f32, f32),
    ) {
        let (count, [cosines, sines]) = (self.half.len(), &self.turns);
        macro_rules! folded {
            ($own:expr, $mirrored:expr, $cosine:expr, $sine:expr) => {{
                let ([a, b], [c, d], cosine, sine) = ($own, $mirrored, $cosine * sign, $sine);
                let (across, along) = (b + d, c - a);
                [
                    (a + c + cosine * across + sine * along) * scale,
                    (b - d + cosine * along - sine * across) * scale,
                ]
            }};
        }
        if count < LANES {
            for bin in 0..count {
                let [own, mirrored] = [bin, count - bin].map(|at| [from[0][at], from[1][at]]);
                [real[bin], imaginary[bin]] = folded!(own, mirrored, cosines[bin], sines[bin]);
            }
        }
        let (chunks, [from_real, from_imaginary]) = (count / LANES, from);
        let whole = |values: &'a [f32]| &values.as_chunks().0[..chunks];
        let (own_real, own_imaginary) = (whole(from_real), whole(from_imaginary));
        let (far_real, far_imaginary) = (whole(&from_real[1..]), whole(&from_imaginary[1..]));
        let (cosines, sines) = (whole(cosines), whole(sines));
        let real = &mut real.as_chunks_mut().0[..chunks];
        let imaginary = &mut imaginary.as_chunks_mut().0[..chunks];
        for near in 0..chunks {
            let far = chunks - 1 - near;
            let own = [load(simd, &own_real[near]), load(simd, &own_imaginary[near])];
            let mirrored =
                [load(simd, &far_real[far]).reverse(), load(simd, &far_imaginary[far]).reverse()];
            let results =
                folded!(own, mirrored, load(simd, &cosines[near]), load(simd, &sines[near]));
            results[0].store_array(&mut real[near]);
            results[1].store_array(&mut imaginary[near]);
        }
    }

    /// The upper half of each part is 0.
    #[inline(always)]
    pub fn forward<S: Simd>(
        &self,
        simd: S,
        room: &mut Room,
        samples: &[f32],
        [real, imaginary]: [&mut [f32]; 2],
    ) {
        let (count, Room { bins, scratch, parts: [evens, odds] }) = (self.half.len(), room);
        for (bin, &[re, im]) in bins.iter_mut().zip(samples.as_chunks().0) {
            *bin = Complex32 { re, im };
        }
        self.half.process_with_scratch(&mut bins[..count], scratch);
        part(&bins[..count], [evens, odds]);
        (evens[count], odds[count]) = (evens[0], odds[0]);
        self.fold(simd, [evens, odds], [real, imaginary], (1.0, 0.5));
        real[count..].fill(0.0);
        imaginary[count..].fill(0.0);
        real[count] = evens[0] - odds[0];
    }

    /// Ignores the upper halves, and the imaginary parts of the first and the middle bin.
    #[inline(always)]
    pub fn inverse<S: Simd>(
        &self,
        simd: S,
        room: &mut Room,
        [real, imaginary]: [&[f32]; 2],
        samples: &mut [f32],
    ) {
        let (count, Room { bins, scratch, parts: [evens, odds] }) = (self.half.len(), room);
        self.fold(simd, [real, imaginary], [evens, odds], (-1.0, 1.0));
        (evens[0], odds[0]) = (real[0] + real[count], real[0] - real[count]);
        join([evens, odds], &mut bins[..count]);
        self.half.process_with_scratch(&mut bins[..count], scratch);
        for (pair, bin) in samples.as_chunks_mut().0.iter_mut().zip(&bins[..count]) {
            *pair = [bin.re, bin.im];
        }
    }
}

#[inline(always)]
pub fn join([real, imaginary]: [&[f32]; 2], bins: &mut [Complex32]) {
    for ((bin, &re), &im) in bins.iter_mut().zip(real).zip(imaginary) {
        *bin = Complex32 { re, im };
    }
}

#[inline(always)]
pub fn part(bins: &[Complex32], [real, imaginary]: [&mut [f32]; 2]) {
    for ((bin, real), imaginary) in bins.iter().zip(real).zip(imaginary) {
        (*real, *imaginary) = (bin.re, bin.im);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::{Level, dispatch};

    #[test]
    fn it_agrees_with_the_sum_that_defines_it_and_comes_back() {
        for frames in [4, 16, 32, 256] {
            let samples =
                Vec::from_iter((0..frames).map(|at| ((at * at * 37 + 5) % 23) as f32 / 23.0 - 0.4));
            let (mut planner, mut room) = (FftPlanner::new(), Room::default());
            let [there, back] = [FftDirection::Forward, FftDirection::Inverse]
                .map(|way| RealTransform::new(&mut planner, &mut room, frames, way));
            let [mut real, mut imaginary, mut returned] = [(); 3].map(|()| vec![9.0; frames]);
            dispatch!(Level::new(), simd => {
                there.forward(simd, &mut room, &samples, [&mut real, &mut imaginary]);
                back.inverse(simd, &mut room, [&real, &imaginary], &mut returned);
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
