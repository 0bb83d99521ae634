//! Fourier transforms of each block. None is scaled: there and back multiplies by the block size.

use super::prelude::*;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};
use rustfft::num_complex::Complex32;
use rustfft::{Fft, FftDirection, FftPlanner};
use std::sync::Arc;

pub const CLASSES: &[&Class] =
    &[RealForward::CLASS, RealInverse::CLASS, Complex::CLASS, PeakEstimate::CLASS];

const MIN_FRAMES: usize = 4;

/// Shared by all of a patch's transforms, which run one at a time.
struct Workshop {
    real: RealFftPlanner<f32>,
    complex: FftPlanner<f32>,
    samples: Vec<f32>,
    bins: Vec<Complex32>,
    scratch: Vec<Complex32>,
}

impl Default for Workshop {
    fn default() -> Self {
        let (samples, bins, scratch) = Default::default();
        Self { real: RealFftPlanner::new(), complex: FftPlanner::new(), samples, bins, scratch }
    }
}

/// A transform of one size, or none if the block is too small.
struct Transform<T: ?Sized>(Store<Option<(usize, Arc<T>)>>);

impl<T: ?Sized> Transform<T> {
    fn new() -> Self {
        Self(Store::new(None))
    }

    /// `plan` gives the transform and the length of the scratch that it needs.
    fn prepare(&self, link: &Link, plan: impl FnOnce(&mut Workshop, usize) -> (usize, Arc<T>)) {
        let (frames, mut transform) = (link.format.frames, self.0.edit(link));
        if frames < MIN_FRAMES {
            link.error(format_args!("it needs a block of at least {MIN_FRAMES} samples"));
            *transform = None;
        } else if transform.as_ref().is_none_or(|(size, _)| *size != frames) {
            let workshop = &mut *link.common::<Store<Workshop>>().edit(link);
            let (scratch, planned) = plan(workshop, frames);
            workshop.samples.resize(workshop.samples.len().max(frames), 0.0);
            workshop.bins.resize(workshop.samples.len(), Complex32::ZERO);
            workshop.scratch.resize(workshop.scratch.len().max(scratch), Complex32::ZERO);
            *transform = Some((frames, planned));
        }
    }

    #[inline(always)]
    fn apply(&self, site: &Site, lane: &mut Lane, work: impl FnOnce(&T, &mut Workshop, &mut Lane)) {
        let is_silent = (0..lane.input_count()).all(|index| lane.input(index).is_silent());
        match &*self.0.read(site) {
            Some((_, transform)) if !is_silent => {
                work(transform, &mut site.common::<Store<Workshop>>().edit(site), lane)
            }
            _ => lane.silence(),
        }
    }
}

#[inline(always)]
fn join(lane: &Lane, bins: &mut [Complex32]) {
    for ((bin, &re), &im) in
        bins.iter_mut().zip(lane.input(0).samples()).zip(lane.input(1).samples())
    {
        *bin = Complex32 { re, im };
    }
}

/// Whatever lies above the bins is zero.
#[inline(always)]
fn part(bins: &[Complex32], lane: &mut Lane) {
    let [real, imaginary] = lane.outputs().map(|output| output.samples());
    for ((bin, real), imaginary) in bins.iter().zip(&mut *real).zip(&mut *imaginary) {
        (*real, *imaginary) = (bin.re, bin.im);
    }
    real[bins.len()..].fill(0.0);
    imaginary[bins.len()..].fill(0.0);
}

struct RealForward(Transform<dyn RealToComplex<f32>>);

class! {
    /// The spectrum of each block of a real signal, up to half the block; the rest is zero.
    RealForward as "rfft~" {
        new();
        inlets {
            /// The signal to analyse.
            input: Signal {}
        }
        outlets {
            /// The real part of each bin.
            real: Signal,
            /// The imaginary part of each bin.
            imaginary: Signal,
        }
        hooks { signal: Self }
    }
}

impl RealForward {
    fn new(_: &mut Creation) -> Self {
        Self(Transform::new())
    }
}

impl Kernel for RealForward {
    const SERVES_ALL_CHANNELS: bool = true;

    fn prepare(&self, link: &mut Link) {
        self.0.prepare(link, |workshop, frames| {
            let transform = workshop.real.plan_fft_forward(frames);
            (transform.get_scratch_len(), transform)
        });
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, site, mut lane) in batch.objects::<Self>() {
            this.0.apply(
                &site,
                &mut lane,
                #[inline(always)]
                |transform, workshop, lane| {
                    let (samples, bins) =
                        (&mut workshop.samples[..frames], &mut workshop.bins[..=frames / 2]);
                    samples.copy_from_slice(lane.input(0).samples());
                    // It fails only for buffers of the wrong length.
                    let _ = transform.process_with_scratch(samples, bins, &mut workshop.scratch);
                    part(bins, lane);
                },
            );
        }
    }
}

struct RealInverse(Transform<dyn ComplexToReal<f32>>);

class! {
    /// The real signal that has this spectrum, times the block size.
    RealInverse as "rifft~" {
        new();
        inlets {
            /// The real part of each bin.
            real: Signal {}
            /// The imaginary part of each bin.
            imaginary: Signal {}
        }
        outlets {
            /// The signal.
            out: Signal,
        }
        hooks { signal: Self }
    }
}

impl RealInverse {
    fn new(_: &mut Creation) -> Self {
        Self(Transform::new())
    }
}

impl Kernel for RealInverse {
    const SERVES_ALL_CHANNELS: bool = true;

    fn prepare(&self, link: &mut Link) {
        self.0.prepare(link, |workshop, frames| {
            let transform = workshop.real.plan_fft_inverse(frames);
            (transform.get_scratch_len(), transform)
        });
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, site, mut lane) in batch.objects::<Self>() {
            this.0.apply(
                &site,
                &mut lane,
                #[inline(always)]
                |transform, workshop, lane| {
                    let bins = &mut workshop.bins[..=frames / 2];
                    join(lane, bins);
                    (bins[0].im, bins[frames / 2].im) = (0.0, 0.0);
                    // It fails only for buffers of the wrong length, or if those two are not zero.
                    let _ = transform.process_with_scratch(
                        bins,
                        lane.output(0).samples(),
                        &mut workshop.scratch,
                    );
                },
            );
        }
    }
}

struct Complex {
    transform: Transform<dyn Fft<f32>>,
    direction: FftDirection,
}

class! {
    /// The spectrum of each block of a complex signal. `[ifft~]` goes back, times the block size.
    Complex as "fft~" | "ifft~" {
        new();
        inlets {
            /// The real part of the input.
            real: Signal {}
            /// Its imaginary part.
            imaginary: Signal {}
        }
        outlets {
            /// The real part of the result.
            out_real: Signal,
            /// Its imaginary part.
            out_imaginary: Signal,
        }
        hooks { signal: Self }
    }
}

impl Complex {
    fn new(creation: &mut Creation) -> Self {
        let direction =
            if creation.name == "fft~" { FftDirection::Forward } else { FftDirection::Inverse };
        Self { transform: Transform::new(), direction }
    }
}

impl Kernel for Complex {
    const SERVES_ALL_CHANNELS: bool = true;

    fn prepare(&self, link: &mut Link) {
        self.transform.prepare(link, |workshop, frames| {
            let transform = workshop.complex.plan_fft(frames, self.direction);
            (transform.get_inplace_scratch_len(), transform)
        });
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, site, mut lane) in batch.objects::<Self>() {
            this.transform.apply(
                &site,
                &mut lane,
                #[inline(always)]
                |transform, workshop, lane| {
                    let bins = &mut workshop.bins[..frames];
                    join(lane, bins);
                    transform.process_with_scratch(bins, &mut workshop.scratch);
                    part(bins, lane);
                },
            );
        }
    }
}

struct PeakEstimate;

class! {
    /// Estimates the frequency and amplitude in each bin of an unwindowed `[rfft~]`.
    PeakEstimate as "framp~" {
        new();
        inlets {
            /// The real part of each bin.
            real: Signal {}
            /// The imaginary part of each bin.
            imaginary: Signal {}
        }
        outlets {
            /// In bins; zero where there is no clear peak.
            frequency: Signal,
            /// The amplitude at that frequency.
            amplitude: Signal,
        }
        hooks { signal: Self }
    }
}

impl PeakEstimate {
    fn new(_: &mut Creation) -> Self {
        Self
    }
}

impl Kernel for PeakEstimate {
    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let half = batch.format.frames / 2;
        for mut lane in batch {
            let (real, imaginary) = (lane.input(0).samples(), lane.input(1).samples());
            let bin = |index: usize| Complex32::new(real[index], imaginary[index]);
            let [frequencies, amplitudes] = lane.outputs().map(|output| output.samples());
            frequencies.fill(0.0);
            amplitudes.fill(0.0);
            for index in 1..half.saturating_sub(1) {
                // A Hann window, applied in the spectrum.
                let windowed = bin(index) - (bin(index - 1) + bin(index + 1)) * 0.5;
                let power = windowed.norm_sqr();
                let detune =
                    ((bin(index - 1) - bin(index + 1)) * windowed.conj()).re / (2.0 * power);
                if power > 1e-19 && detune.abs() <= 2.0 {
                    (frequencies[index], amplitudes[index]) =
                        (index as f32 + detune, power.sqrt() / half as f32);
                }
            }
        }
    }
}
