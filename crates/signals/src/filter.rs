//! The everyday filters, with one or two poles that are fixed for a block.

use crate::iir::driver::{Filter, filter_kernel};
use crate::iir::section::Memory;
use crate::iir::section::{CachedCoefficients, Restart, SHORT_TAU, Section, radians_per_hz};
use crate::prelude::*;
use santoor_dsp::iir::{RecursiveFilter, SampleMath};

pub const CLASSES: &[&Class] = &[LowPass::CLASS, HighPass::CLASS, BandPass::CLASS, Biquad::CLASS];

struct LowPass {
    section: Section<1>,
    restart: Restart,
}

class! {
    /// A one-pole low-pass filter.
    LowPass as "lop~" {
        new(cutoff: f32 = 0.0);
        inlets {
            /// The signal to filter.
            input: Signal {
                /// Forgets what came before.
                clear() => section.memory.clear,
            }
            /// In Hz.
            cutoff: Signal {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { section.memory.0 }
        hooks { signal: Kernel, end_notes: note_panic }
    }
}

impl LowPass {
    fn new(cx: &mut BuildContext, cutoff_hz: f32) -> Self {
        cx.set_default_scalar(1, cutoff_hz);
        Self { section: Section::new(), restart: Restart::default() }
    }

    fn note_panic(&self, _: &mut MessageContext) {
        self.restart.note();
    }
}

impl RecursiveFilter<2, 1, 2, 1> for LowPass {
    #[inline(always)]
    fn tune<R: SampleMath>([_, cutoff_hz]: [R; 2], [radians_per_hz, _]: [R; 2]) -> [R; 2] {
        let share = (cutoff_hz * radians_per_hz).within_unit();
        [share, share.splat_like(1.0) - share]
    }

    #[inline(always)]
    fn step<R: SampleMath>(
        [input, _]: [R; 2],
        &[share, kept]: &[R; 2],
        [last]: &mut [R; 1],
    ) -> [R; 1] {
        *last = share * input + kept * *last;
        [*last]
    }

    #[inline(always)]
    fn pole<R: SampleMath>([input, _]: [R; 2], &[share, kept]: &[R; 2]) -> Option<[[R; 1]; 2]> {
        Some([[kept], [share * input]])
    }
}

impl Filter<2, 1, 2, 1, 0> for LowPass {
    const SCANNED_INPUTS: usize = 1;

    #[inline(always)]
    fn memory(&self) -> &Memory<1> {
        &self.section.memory
    }

    #[inline(always)]
    fn settings(&self, _: &NodeContext, rate: f32, []: [f32; 0]) -> [f32; 2] {
        [radians_per_hz(rate), 0.0]
    }

    #[inline(always)]
    fn restart(&self, lane: &Lane, _: f32) {
        self.restart
            .steady_input(self.memory(), lane)
            .inspect(|&input| self.section.memory.0.set([input]));
    }

    #[inline(always)]
    fn is_idle(&self, lane: &mut Lane) -> bool {
        self.section.is_idle(lane)
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        cx: &NodeContext,
        lane: &mut Lane,
        settings: [f32; 2],
    ) -> bool {
        let Some(cutoff_hz) = lane.input(1).constant() else { return false };
        let [share, kept] = Self::tune([0.0, cutoff_hz], settings);
        self.section.scan((simd, cx), lane, [kept], (share, [1.0]))
    }
}

filter_kernel!(LowPass, in voices);

struct HighPass {
    section: Section<1>,
    restart: Restart,
    tuning: CachedCoefficients<2, 3>,
    was_bypassed: Cell<bool>,
}

class! {
    /// A one-pole high-pass filter. At a few Hz it removes a constant offset.
    HighPass as "hip~" {
        new(cutoff: f32 = 0.0);
        inlets {
            /// The signal to filter.
            input: Signal {
                /// Forgets what came before.
                clear() => section.memory.clear,
            }
            /// In Hz. At 0 everything passes.
            cutoff: Scalar {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { section.memory.0 }
        hooks { signal: Kernel, end_notes: note_panic }
    }
}

impl HighPass {
    /// Before this version of Pd, the highest frequencies came out too loud.
    const FIRST_NORMALISED_VERSION: u32 = 44;

    fn new(cx: &mut BuildContext, cutoff_hz: f32) -> Self {
        cx.set_default_scalar(1, cutoff_hz);
        Self {
            section: Section::new(),
            tuning: CachedCoefficients::new(),
            was_bypassed: Cell::new(false),
            restart: Restart::default(),
        }
    }

    fn note_panic(&self, _: &mut MessageContext) {
        self.restart.note();
    }

    fn design([cutoff_hz, rate]: [f32; 2]) -> [f32; 3] {
        let angle = f64::from(cutoff_hz) * (SHORT_TAU / f64::from(rate));
        let pole = ((1.0 - angle) as f32).within_unit();
        if pole == 1.0 { [0.0, 0.0, 1.0] } else { [pole, 1.0, 0.5 * (1.0 + pole)] }
    }
}

impl RecursiveFilter<1, 1, 3, 1> for HighPass {
    #[inline(always)]
    fn step<R: SampleMath>(
        [input]: [R; 1],
        &[pole, zero, gain]: &[R; 3],
        [last]: &mut [R; 1],
    ) -> [R; 1] {
        let previous = std::mem::replace(last, input + pole * *last);
        [gain * (*last - zero * previous)]
    }
}

impl Filter<1, 1, 3, 1, 1> for HighPass {
    const SCANNED_INPUTS: usize = 1;

    #[inline(always)]
    fn memory(&self) -> &Memory<1> {
        &self.section.memory
    }

    #[inline(always)]
    fn settings(&self, cx: &NodeContext, rate: f32, [cutoff_hz]: [f32; 1]) -> [f32; 3] {
        let [pole, zero, gain] = self.tuning.get([cutoff_hz, rate], Self::design);
        if self.was_bypassed.replace(zero.to_bits() == 0) {
            self.section.memory.clear();
        }
        let is_normalised = cx.world.status.compatibility.get() >= Self::FIRST_NORMALISED_VERSION;
        [pole, zero, if is_normalised { gain } else { 1.0 }]
    }

    #[inline(always)]
    fn restart(&self, lane: &Lane, rate: f32) {
        if let Some(input) = self.restart.steady_input(self.memory(), lane) {
            let [pole, ..] = Self::design([lane.scalar(1), rate]);
            self.section.memory.0.set([input / (1.0 - pole)]);
        }
    }

    #[inline(always)]
    fn is_idle(&self, lane: &mut Lane) -> bool {
        self.section.is_idle(lane)
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        cx: &NodeContext,
        lane: &mut Lane,
        settings: [f32; 3],
    ) -> bool {
        let [pole, zero, gain] = settings;
        self.section.scan((simd, cx), lane, [pole], (1.0, [gain, -gain * zero]))
    }
}

filter_kernel!(HighPass, in voices);

struct BandPass {
    section: Section<2>,
    tuning: CachedCoefficients<3, 3>,
}

class! {
    /// A two-pole band-pass filter.
    BandPass as "bp~" {
        new(center: f32 = 0.0, q: f32 = 0.0);
        inlets {
            /// The signal to filter.
            input: Signal {
                /// Forgets what came before.
                clear() => section.memory.clear,
            }
            /// In Hz.
            center: Scalar {}
            /// The centre divided by the width of the band.
            q: Scalar {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { section.memory.0 }
        hooks { signal: Kernel }
    }
}

impl BandPass {
    fn new(cx: &mut BuildContext, center_hz: f32, q: f32) -> Self {
        cx.set_default_scalar(1, center_hz);
        cx.set_default_scalar(2, q);
        Self { section: Section::new(), tuning: CachedCoefficients::new() }
    }

    fn design([center_hz, q, rate]: [f32; 3]) -> [f32; 3] {
        let radians = if center_hz < 0.001 { 10.0 } else { center_hz } * SHORT_TAU as f32;
        let angle = radians / rate;
        let damping = if q < 0.001 { 1.0 } else { (radians / (q * rate)).min(1.0) };
        let (radius, square) = (1.0 - damping, angle * angle);
        // Four terms of the series, and nothing above a quarter of the rate.
        let higher_terms = square * square * (square * (-1.0 / 720.0) + 1.0 / 24.0);
        let series = (1.0 - f64::from(square) * 0.5 + f64::from(higher_terms)) as f32;
        let cosine = if angle <= SHORT_TAU as f32 / 4.0 { series } else { 0.0 };
        [2.0 * cosine * radius, -radius * radius, 2.0 * damping * (damping + radius * angle)]
    }
}

impl RecursiveFilter<1, 1, 3, 2> for BandPass {
    #[inline(always)]
    fn step<R: SampleMath>(
        [input]: [R; 1],
        &[first, second, gain]: &[R; 3],
        memory: &mut [R; 2],
    ) -> [R; 1] {
        *memory = [input + first * memory[0] + second * memory[1], memory[0]];
        [gain * memory[0]]
    }
}

impl Filter<1, 1, 3, 2, 2> for BandPass {
    const SCANNED_INPUTS: usize = 1;

    #[inline(always)]
    fn memory(&self) -> &Memory<2> {
        &self.section.memory
    }

    #[inline(always)]
    fn settings(&self, _: &NodeContext, rate: f32, [center_hz, q]: [f32; 2]) -> [f32; 3] {
        self.tuning.get([center_hz, q, rate], Self::design)
    }

    #[inline(always)]
    fn is_idle(&self, lane: &mut Lane) -> bool {
        self.section.is_idle(lane)
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        cx: &NodeContext,
        lane: &mut Lane,
        settings: [f32; 3],
    ) -> bool {
        let [first, second, gain] = settings;
        self.section.scan((simd, cx), lane, [first, second], (1.0, [gain]))
    }
}

filter_kernel!(BandPass, in voices);

struct Biquad {
    section: Section<2>,
    coefficients: Cell<[f32; 5]>,
}

class! {
    /// A filter with two poles and two zeros, from two feedback and three feedforward coefficients.
    Biquad as "biquad~" {
        new(coefficients: &[Atom]);
        inlets {
            /// The signal to filter.
            input: Signal {
                /// New coefficients. If they are unstable, the filter is silent.
                list(coefficients: &[Atom]) => tune,
                /// Sets the two samples that it remembers, newer first.
                set(last: f32 = 0.0, before: f32 = 0.0) => set,
                /// Forgets what came before.
                clear() => section.memory.clear,
            }
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { section.memory.0, coefficients }
        hooks { signal: Kernel }
    }
}

impl Biquad {
    fn new(_: &mut BuildContext, coefficients: &[Atom]) -> Self {
        Self { section: Section::new(), coefficients: Cell::new(Self::if_stable(coefficients)) }
    }

    fn if_stable(atoms: &[Atom]) -> [f32; 5] {
        let coefficients: [f32; 5] = std::array::from_fn(|index| {
            atoms.get(index).and_then(|atom| atom.float()).unwrap_or(0.0)
        });
        let [first, second, ..] = coefficients;
        let is_stable = if first * first + 4.0 * second < 0.0 {
            second >= -1.0
        } else {
            first.abs() <= 2.0 && 1.0 - first.abs() - second >= 0.0
        };
        if is_stable { coefficients } else { [0.0; 5] }
    }

    fn tune(&self, _: &mut MessageContext, coefficients: &[Atom]) {
        self.coefficients.set(Self::if_stable(coefficients));
    }

    fn set(&self, _: &mut MessageContext, last: f32, before: f32) {
        self.section.memory.0.set([last, before]);
    }
}

impl RecursiveFilter<1, 1, 5, 2> for Biquad {
    #[inline(always)]
    fn step<R: SampleMath>(
        [input]: [R; 1],
        &[a1, a2, b0, b1, b2]: &[R; 5],
        memory: &mut [R; 2],
    ) -> [R; 1] {
        let [last, before] = *memory;
        *memory = [(input + a1 * last + a2 * before).flushed(), last];
        [b0 * memory[0] + (b1 * last + b2 * before)]
    }
}

impl Filter<1, 1, 5, 2, 0> for Biquad {
    const SCANNED_INPUTS: usize = 1;

    #[inline(always)]
    fn memory(&self) -> &Memory<2> {
        &self.section.memory
    }

    #[inline(always)]
    fn settings(&self, _: &NodeContext, _: f32, []: [f32; 0]) -> [f32; 5] {
        self.coefficients.get()
    }

    #[inline(always)]
    fn is_idle(&self, lane: &mut Lane) -> bool {
        self.section.is_idle(lane)
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        cx: &NodeContext,
        lane: &mut Lane,
        settings: [f32; 5],
    ) -> bool {
        let [first, second, zeros @ ..] = settings;
        self.section.scan((simd, cx), lane, [first, second], (1.0, zeros))
    }
}

filter_kernel!(Biquad, in voices);
