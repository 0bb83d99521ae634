//! Fourier transforms of each block. None is scaled: there and back multiplies by the block size.
//!
//! `[rifft~]` reads only the lower half of its inputs, so the planner lets whatever feeds it alone
//! skip the upper half.

use crate::prelude::*;
use num_complex::Complex32;
use santoor_dsp::double_fft::DoubleFft;
use santoor_dsp::fft_planner::{Fft, FftDirection, FftPlanner};
use santoor_dsp::fourier::{FftScratch, RealTransform, deinterleave, interleave};
use santoor_exec::pool::Ports;
use std::sync::Arc;

pub const CLASSES: &[&Class] = &[RealFft::CLASS, RealIfft::CLASS, ComplexFft::CLASS, Framp::CLASS];

const MIN_FRAMES: usize = 4;

/// Shared by all of a patch's transforms, which run one at a time.
#[derive(Default)]
struct SharedFft {
    planner: FftPlanner,
    workspace: FftScratch,
}

/// A transform of one size, or none if the block is too small.
struct Transform<T> {
    direction: FftDirection,
    frames: Cell<usize>,
    single: StateCell<Option<T>>,
    /// Takes its place in exact mode.
    double: StateCell<Option<Box<DoubleFft>>>,
}

impl<T> Transform<T> {
    fn new(direction: FftDirection) -> Self {
        let (single, double) = (StateCell::new(None), StateCell::new(None));
        Self { direction, frames: Cell::new(0), single, double }
    }

    fn prepare(
        &self,
        cx: &PrepareContext,
        plan: impl FnOnce(&mut SharedFft, usize, FftDirection) -> T,
    ) {
        let frames = cx.format.frames;
        let is_new = self.frames.replace(frames) != frames;
        if frames < MIN_FRAMES {
            cx.error(format_args!("it needs a block of at least {MIN_FRAMES} samples"));
            (*self.single.edit(cx), *self.double.edit(cx)) = (None, None);
        } else if is_new && cx.world.settings.exact {
            *self.double.edit(cx) = Some(Box::new(DoubleFft::new(frames, self.direction)));
        } else if is_new {
            let shared = &mut cx.singleton::<StateCell<SharedFft>>().edit(cx);
            *self.single.edit(cx) = Some(plan(shared, frames, self.direction));
        }
    }

    fn apply_exactly(
        &self,
        cx: &NodeContext,
        ports: &mut Ports,
        work: impl FnOnce(&mut DoubleFft, &mut Ports),
    ) {
        match &mut *self.double.edit(cx) {
            Some(transform) if !is_silent(ports) => work(transform, ports),
            _ => ports.silence(),
        }
    }

    #[inline(always)]
    fn apply(
        &self,
        cx: &NodeContext,
        ports: &mut Ports,
        work: impl FnOnce(&T, &mut FftScratch, &mut Ports),
    ) {
        match &*self.single.read(cx) {
            Some(transform) if !is_silent(ports) => work(
                transform,
                &mut cx.singleton::<StateCell<SharedFft>>().edit(cx).workspace,
                ports,
            ),
            _ => ports.silence(),
        }
    }
}

#[inline(always)]
fn is_silent(ports: &Ports) -> bool {
    (0..ports.input_count()).all(|index| ports.input(index).is_silent())
}

fn plan_real(shared: &mut SharedFft, frames: usize, direction: FftDirection) -> RealTransform {
    RealTransform::new(&mut shared.planner, &mut shared.workspace, frames, direction)
}

#[inline(always)]
fn inputs<'a>(ports: &Ports<'a>) -> [&'a [f32]; 2] {
    [ports.input(0).samples(), ports.input(1).samples()]
}

#[inline(always)]
fn outputs<'a>(ports: &'a mut Ports) -> [&'a mut [f32]; 2] {
    let [real, imaginary] = ports.outputs();
    [real.samples(), imaginary.samples()]
}

struct RealFft(Transform<RealTransform>);

class! {
    /// The spectrum of each block of a real signal, up to half the block; the rest is zero.
    RealFft as "rfft~" {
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
        hooks { signal: Kernel }
    }
}

impl RealFft {
    fn new(_: &mut BuildContext) -> Self {
        Self(Transform::new(FftDirection::Forward))
    }
}

impl Kernel for RealFft {
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            this.0.apply_exactly(&cx, &mut lane, |transform, ports| {
                transform.real_forward(ports.input(0).samples(), outputs(ports))
            });
        }
    });
    const SERVES_ALL_CHANNELS: bool = true;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.0.prepare(cx, plan_real);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let wanted = batch.frames_read();
        for (this, cx, mut lane) in batch.objects::<Self>() {
            this.0.apply(
                &cx,
                &mut lane,
                #[inline(always)]
                |transform, workspace, ports| {
                    let (samples, [real, imaginary]) = (ports.input(0).samples(), outputs(ports));
                    transform.forward(
                        simd,
                        workspace,
                        samples,
                        [&mut real[..wanted], &mut imaginary[..wanted]],
                    )
                },
            );
        }
    }
}

struct RealIfft(Transform<RealTransform>);

class! {
    /// The real signal that has this spectrum, times the block size.
    RealIfft as "rifft~" {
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
        hooks { signal: Kernel }
    }
}

impl RealIfft {
    fn new(_: &mut BuildContext) -> Self {
        Self(Transform::new(FftDirection::Inverse))
    }
}

impl Kernel for RealIfft {
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            this.0.apply_exactly(&cx, &mut lane, |transform, ports| {
                transform.real_inverse(inputs(ports), ports.output(0).samples())
            });
        }
    });
    const READS_HALF: bool = true;
    const SERVES_ALL_CHANNELS: bool = true;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.0.prepare(cx, plan_real);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            this.0.apply(
                &cx,
                &mut lane,
                #[inline(always)]
                |transform, workspace, ports| {
                    transform.inverse(simd, workspace, inputs(ports), ports.output(0).samples())
                },
            );
        }
    }
}

struct ComplexFft(Transform<Arc<dyn Fft<f32>>>);

class! {
    /// The spectrum of each block of a complex signal. `[ifft~]` goes back, times the block size.
    ComplexFft as "fft~" | "ifft~" {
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
        hooks { signal: PlainKernel }
    }
}

impl ComplexFft {
    fn new(cx: &mut BuildContext) -> Self {
        let direction =
            if cx.name == "fft~" { FftDirection::Forward } else { FftDirection::Inverse };
        Self(Transform::new(direction))
    }
}

impl PlainKernel for ComplexFft {
    const SERVES_ALL_CHANNELS: bool = true;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.0.prepare(cx, |shared, frames, direction| {
            let transform = shared.planner.plan_fft(frames, direction);
            shared.workspace.fit(&*transform);
            transform
        });
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        if cx.world.settings.exact {
            return self.0.apply_exactly(cx, &mut buffers.ports, |transform, ports| {
                transform.complex(inputs(ports), outputs(ports))
            });
        }
        self.0.apply(cx, &mut buffers.ports, |transform, workspace, ports| {
            let [bins, scratch] = workspace.parts();
            let bins = &mut bins[..transform.len()];
            interleave(inputs(ports), bins);
            transform.process_with_scratch(bins, scratch);
            deinterleave(bins, outputs(ports));
        });
    }
}

struct Framp;

class! {
    /// Estimates the frequency and amplitude in each bin of an unwindowed `[rfft~]`.
    Framp as "framp~" {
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
        hooks { signal: PlainKernel }
    }
}

impl Framp {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }
}

impl PlainKernel for Framp {
    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let half = buffers.format.frames / 2;
        let (real, imaginary) = (&buffers.input(0)[..half], &buffers.input(1)[..half]);
        let [frequencies, amplitudes] = buffers.outputs();
        frequencies.fill(0.0);
        amplitudes.fill(0.0);
        if half > 2 {
            estimate_partials(
                real,
                imaginary,
                &mut frequencies[1..half - 1],
                &mut amplitudes[1..half - 1],
            );
        }
    }
}

/// The results start at bin 1. The loop has no branch, so that it runs on vectors.
#[inline(never)]
fn estimate_partials(
    real: &[f32],
    imaginary: &[f32],
    frequencies: &mut [f32],
    amplitudes: &mut [f32],
) {
    let (size, bins) = (real.len() as f32, real.windows(3).zip(imaginary.windows(3)));
    let outputs = frequencies.iter_mut().zip(amplitudes);
    for (index, ((real, imaginary), (frequency, amplitude))) in bins.zip(outputs).enumerate() {
        let bin = |at: usize| Complex32::new(real[at], imaginary[at]);
        // A Hann window, applied in the spectrum.
        let windowed = bin(1) - (bin(0) + bin(2)) * 0.5;
        let power = windowed.norm_sqr();
        let detune = ((bin(0) - bin(2)) * windowed.conj()).re / (2.0 * power);
        let (is_clear, level) = ((power > 1e-19) & (detune.abs() <= 2.0), power.sqrt() / size);
        *frequency = if is_clear { (index as i32 + 1) as f32 + detune } else { 0.0 };
        *amplitude = if is_clear { level } else { 0.0 };
    }
}
