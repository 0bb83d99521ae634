//! Fourier transforms of each block. None is scaled: there and back multiplies by the block size.

use crate::prelude::*;
use num_complex::Complex32;
use rustfft::{Fft, FftDirection, FftPlanner};
use santoor_dsp::fourier::{RealTransform, Room, join, part};
use std::sync::Arc;

pub const CLASSES: &[&Class] =
    &[RealForward::CLASS, RealInverse::CLASS, Complex::CLASS, PeakEstimate::CLASS];

const MIN_FRAMES: usize = 4;

/// Shared by all of a patch's transforms, which run one at a time.
struct Workshop {
    planner: FftPlanner<f32>,
    room: Room,
}

impl Default for Workshop {
    fn default() -> Self {
        Self { planner: FftPlanner::new(), room: Room::default() }
    }
}

/// A transform of one size, or none if the block is too small.
struct Transform<T>(Store<Option<(usize, T)>>);

impl<T> Transform<T> {
    fn new() -> Self {
        Self(Store::new(None))
    }

    fn prepare(&self, link: &Link, plan: impl FnOnce(&mut Workshop, usize) -> T) {
        let (frames, mut transform) = (link.format.frames, self.0.edit(link));
        if frames < MIN_FRAMES {
            link.error(format_args!("it needs a block of at least {MIN_FRAMES} samples"));
            *transform = None;
        } else if transform.as_ref().is_none_or(|(size, _)| *size != frames) {
            *transform =
                Some((frames, plan(&mut link.common::<Store<Workshop>>().edit(link), frames)));
        }
    }

    #[inline(always)]
    fn apply(&self, site: &Site, lane: &mut Lane, work: impl FnOnce(&T, &mut Room, &mut Lane)) {
        let is_silent = (0..lane.input_count()).all(|index| lane.input(index).is_silent());
        match &*self.0.read(site) {
            Some((_, transform)) if !is_silent => {
                work(transform, &mut site.common::<Store<Workshop>>().edit(site).room, lane)
            }
            _ => lane.silence(),
        }
    }
}

#[inline(always)]
fn inputs<'a>(lane: &Lane<'a>) -> [&'a [f32]; 2] {
    [lane.input(0).samples(), lane.input(1).samples()]
}

#[inline(always)]
fn outputs<'a>(lane: &'a mut Lane) -> [&'a mut [f32]; 2] {
    let [real, imaginary] = lane.outputs();
    [real.samples(), imaginary.samples()]
}

struct RealForward(Transform<RealTransform>);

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
        self.0.prepare(link, |Workshop { planner, room }, frames| {
            RealTransform::new(planner, room, frames, FftDirection::Forward)
        });
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let wanted = batch.frames_read();
        for (this, site, mut lane) in batch.objects::<Self>() {
            this.0.apply(
                &site,
                &mut lane,
                #[inline(always)]
                |transform, room, lane| {
                    let (samples, [real, imaginary]) = (lane.input(0).samples(), outputs(lane));
                    transform.forward(
                        simd,
                        room,
                        samples,
                        [&mut real[..wanted], &mut imaginary[..wanted]],
                    )
                },
            );
        }
    }
}

struct RealInverse(Transform<RealTransform>);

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
    const READS_HALF: bool = true;
    const SERVES_ALL_CHANNELS: bool = true;

    fn prepare(&self, link: &mut Link) {
        self.0.prepare(link, |Workshop { planner, room }, frames| {
            RealTransform::new(planner, room, frames, FftDirection::Inverse)
        });
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, site, mut lane) in batch.objects::<Self>() {
            this.0.apply(
                &site,
                &mut lane,
                #[inline(always)]
                |transform, room, lane| {
                    transform.inverse(simd, room, inputs(lane), lane.output(0).samples())
                },
            );
        }
    }
}

struct Complex {
    transform: Transform<Arc<dyn Fft<f32>>>,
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
            let transform = workshop.planner.plan_fft(frames, self.direction);
            workshop.room.fit(&*transform);
            transform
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
                |transform, room, lane| {
                    let [bins, scratch] = room.parts();
                    let bins = &mut bins[..frames];
                    join(inputs(lane), bins);
                    transform.process_with_scratch(bins, scratch);
                    part(bins, outputs(lane));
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
