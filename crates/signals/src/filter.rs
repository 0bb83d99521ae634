//! The everyday filters, with one or two poles that stay put for a block.

use crate::iir::section::{
    SHORT_TAU, Section, Tuning, filter_abreast, goes_one_by_one, radians_per_hz,
};
use crate::prelude::*;
use santoor_exec::iir::batch::{Jobs, Real, Recursion};

pub const CLASSES: &[&Class] = &[LowPass::CLASS, HighPass::CLASS, BandPass::CLASS, Biquad::CLASS];

struct LowPass {
    section: Section<1>,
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
        hooks { signal: Self }
    }
}

impl LowPass {
    fn new(creation: &mut Creation, cutoff_hz: f32) -> Self {
        creation.start_level(1, cutoff_hz);
        Self { section: Section::new() }
    }
}

impl Recursion<2, 1, 2, 1> for LowPass {
    #[inline(always)]
    fn tune<R: Real>([_, cutoff_hz]: [R; 2], [radians_per_hz, _]: [R; 2]) -> [R; 2] {
        let share = (cutoff_hz * radians_per_hz).within_unit();
        [share, share.like(1.0) - share]
    }

    #[inline(always)]
    fn step<R: Real>([input, _]: [R; 2], &[share, kept]: &[R; 2], [last]: &mut [R; 1]) -> [R; 1] {
        *last = share * input + kept * *last;
        [*last]
    }

    #[inline(always)]
    fn pole<R: Real>([input, _]: [R; 2], &[share, kept]: &[R; 2]) -> Option<[[R; 1]; 2]> {
        Some([[kept], [share * input]])
    }
}

impl Kernel for LowPass {
    const RUNS_ABREAST: bool = true;
    const SLEEP: Sleep = Sleep::OnceConstant;
    const HEEDS: Option<Change> = Some(Change::Setting);
    const HAS_SAMPLE: bool = true;
    const LEAD: usize = usize::MAX;

    #[inline(always)]
    fn sample(&self, _: &Site, format: &Format, inputs: [f32; 2]) -> f32 {
        Self::step_once(inputs, [radians_per_hz(format.rate), 0.0], &self.section.memory.0)[0]
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let scale = radians_per_hz(batch.format.rate);
        let (mut jobs, one_by_one) = (Jobs::<Self, _, _, _, _>::new(), goes_one_by_one(&batch));
        for (this, site, mut lane) in batch.objects::<Self>() {
            if this.section.rests(&mut lane) {
                continue;
            }
            if one_by_one && let Some(cutoff_hz) = lane.input(1).constant() {
                let share = (cutoff_hz * scale).within_unit();
                if this.section.filter((simd, &site), &mut lane, [1.0 - share], (share, [1.0])) {
                    continue;
                }
            }
            jobs.add(lane.ports, [scale, 0.0], &this.section.memory.0);
        }
        jobs.finish(simd);
    }

    #[inline(always)]
    fn run_abreast<S: Simd>(simd: S, desk: &mut Desk, crews: &Crews) -> u32 {
        let scale = radians_per_hz(crews.rate);
        filter_abreast(simd, desk, crews, |_: &Self, []| [scale, 0.0], |this| &this.section.memory)
    }
}

struct HighPass {
    section: Section<1>,
    tuning: Tuning<2, 3>,
    was_open: Cell<bool>,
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
            cutoff: Level {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { section.memory.0 }
        hooks { signal: Self }
    }
}

impl HighPass {
    /// Before this version of Pd, the highest frequencies came out too loud.
    const FIRST_LEVEL_VERSION: u32 = 44;

    fn new(creation: &mut Creation, cutoff_hz: f32) -> Self {
        creation.start_level(1, cutoff_hz);
        Self { section: Section::new(), tuning: Tuning::new(), was_open: Cell::new(false) }
    }

    fn design([cutoff_hz, rate]: [f32; 2]) -> [f32; 3] {
        let angle = f64::from(cutoff_hz) * (SHORT_TAU / f64::from(rate));
        let pole = ((1.0 - angle) as f32).within_unit();
        if pole == 1.0 { [0.0, 0.0, 1.0] } else { [pole, 1.0, 0.5 * (1.0 + pole)] }
    }

    #[inline(always)]
    fn coefficients(&self, site: &Site, cutoff_hz: f32, rate: f32) -> [f32; 3] {
        let [pole, zero, gain] = self.tuning.get([cutoff_hz, rate], Self::design);
        if self.was_open.replace(zero.to_bits() == 0) {
            self.section.memory.clear();
        }
        let is_level = site.world.compatibility.get() >= Self::FIRST_LEVEL_VERSION;
        [pole, zero, if is_level { gain } else { 1.0 }]
    }
}

impl Recursion<1, 1, 3, 1> for HighPass {
    #[inline(always)]
    fn step<R: Real>([input]: [R; 1], &[pole, zero, gain]: &[R; 3], [last]: &mut [R; 1]) -> [R; 1] {
        let previous = std::mem::replace(last, input + pole * *last);
        [gain * (*last - zero * previous)]
    }
}

impl Kernel for HighPass {
    const RUNS_ABREAST: bool = true;
    const SLEEP: Sleep = Sleep::OnceConstant;
    const HEEDS: Option<Change> = Some(Change::Setting);
    const HAS_SAMPLE: bool = true;
    const LEAD: usize = usize::MAX;

    #[inline(always)]
    fn sample(&self, site: &Site, format: &Format, [input, cutoff_hz]: [f32; 2]) -> f32 {
        let coefficients = self.coefficients(site, cutoff_hz, format.rate);
        Self::step_once([input], coefficients, &self.section.memory.0)[0]
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let rate = batch.format.rate;
        let (mut jobs, one_by_one) = (Jobs::<Self, _, _, _, _>::new(), goes_one_by_one(&batch));
        for (this, site, mut lane) in batch.objects::<Self>() {
            if this.section.rests(&mut lane) {
                continue;
            }
            let coefficients @ [pole, zero, gain] = this.coefficients(&site, lane.level(1), rate);
            if !one_by_one
                || !this.section.filter(
                    (simd, &site),
                    &mut lane,
                    [pole],
                    (1.0, [gain, -gain * zero]),
                )
            {
                jobs.add(lane.ports, coefficients, &this.section.memory.0);
            }
        }
        jobs.finish(simd);
    }

    #[inline(always)]
    fn run_abreast<S: Simd>(simd: S, desk: &mut Desk, crews: &Crews) -> u32 {
        let (host, rate) = (crews.world.host(), crews.rate);
        let design = |this: &Self, [cutoff_hz]: [f32; 1]| this.coefficients(&host, cutoff_hz, rate);
        filter_abreast(simd, desk, crews, design, |this| &this.section.memory)
    }
}

struct BandPass {
    section: Section<2>,
    tuning: Tuning<3, 3>,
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
            center: Level {}
            /// The centre divided by the width of the band.
            q: Level {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { section.memory.0 }
        hooks { signal: Self }
    }
}

impl BandPass {
    fn new(creation: &mut Creation, center_hz: f32, q: f32) -> Self {
        creation.start_level(1, center_hz);
        creation.start_level(2, q);
        Self { section: Section::new(), tuning: Tuning::new() }
    }

    fn design([center_hz, q, rate]: [f32; 3]) -> [f32; 3] {
        let angle = if center_hz < 0.001 { 10.0 } else { center_hz } * SHORT_TAU as f32 / rate;
        let damping = if q < 0.001 { 1.0 } else { (angle / q).min(1.0) };
        let (radius, square) = (1.0 - damping, angle * angle);
        // Four terms of the series, and nothing above a quarter of the rate.
        let higher_terms =
            square * square * square * (-1.0 / 720.0) + square * square * (1.0 / 24.0);
        let series = (f64::from(higher_terms) - f64::from(square) * 0.5 + 1.0) as f32;
        let cosine = if angle <= SHORT_TAU as f32 / 4.0 { series } else { 0.0 };
        [2.0 * cosine * radius, -radius * radius, 2.0 * damping * (damping + radius * angle)]
    }
}

impl Recursion<1, 1, 3, 2> for BandPass {
    #[inline(always)]
    fn step<R: Real>(
        [input]: [R; 1],
        &[first, second, gain]: &[R; 3],
        memory: &mut [R; 2],
    ) -> [R; 1] {
        *memory = [input + first * memory[0] + second * memory[1], memory[0]];
        [gain * memory[0]]
    }
}

impl Kernel for BandPass {
    const RUNS_ABREAST: bool = true;
    const SLEEP: Sleep = Sleep::OnceConstant;
    const HEEDS: Option<Change> = Some(Change::Setting);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let rate = batch.format.rate;
        let (mut jobs, one_by_one) = (Jobs::<Self, _, _, _, _>::new(), goes_one_by_one(&batch));
        for (this, site, mut lane) in batch.objects::<Self>() {
            if this.section.rests(&mut lane) {
                continue;
            }
            let wanted = [lane.level(1), lane.level(2), rate];
            let coefficients @ [first, second, gain] = this.tuning.get(wanted, Self::design);
            if !one_by_one
                || !this.section.filter((simd, &site), &mut lane, [first, second], (1.0, [gain]))
            {
                jobs.add(lane.ports, coefficients, &this.section.memory.0);
            }
        }
        jobs.finish(simd);
    }

    #[inline(always)]
    fn run_abreast<S: Simd>(simd: S, desk: &mut Desk, crews: &Crews) -> u32 {
        let rate = crews.rate;
        let design = |this: &Self, [center_hz, q]: [f32; 2]| {
            this.tuning.get([center_hz, q, rate], Self::design)
        };
        filter_abreast(simd, desk, crews, design, |this| &this.section.memory)
    }
}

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
        hooks { signal: Self }
    }
}

impl Biquad {
    fn new(_: &mut Creation, coefficients: &[Atom]) -> Self {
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

    fn tune(&self, _: &mut Context, coefficients: &[Atom]) {
        self.coefficients.set(Self::if_stable(coefficients));
    }

    fn set(&self, _: &mut Context, last: f32, before: f32) {
        self.section.memory.0.set([last, before]);
    }
}

impl Recursion<1, 1, 5, 2> for Biquad {
    #[inline(always)]
    fn step<R: Real>(
        [input]: [R; 1],
        &[a1, a2, b0, b1, b2]: &[R; 5],
        memory: &mut [R; 2],
    ) -> [R; 1] {
        let [last, before] = *memory;
        *memory = [(input + a1 * last + a2 * before).flushed(), last];
        [b0 * memory[0] + b1 * last + b2 * before]
    }
}

impl Kernel for Biquad {
    const RUNS_ABREAST: bool = true;
    const SLEEP: Sleep = Sleep::OnceConstant;
    const HEEDS: Option<Change> = Some(Change::Setting);
    const HAS_SAMPLE: bool = true;
    const LEAD: usize = usize::MAX;

    #[inline(always)]
    fn sample(&self, _: &Site, _: &Format, [input, _]: [f32; 2]) -> f32 {
        Self::step_once([input], self.coefficients.get(), &self.section.memory.0)[0]
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (mut jobs, one_by_one) = (Jobs::<Self, _, _, _, _>::new(), goes_one_by_one(&batch));
        for (this, site, mut lane) in batch.objects::<Self>() {
            if this.section.rests(&mut lane) {
                continue;
            }
            let coefficients @ [first, second, zeros @ ..] = this.coefficients.get();
            if !one_by_one
                || !this.section.filter((simd, &site), &mut lane, [first, second], (1.0, zeros))
            {
                jobs.add(lane.ports, coefficients, &this.section.memory.0);
            }
        }
        jobs.finish(simd);
    }

    #[inline(always)]
    fn run_abreast<S: Simd>(simd: S, desk: &mut Desk, crews: &Crews) -> u32 {
        let design = |this: &Self, []: [f32; 0]| this.coefficients.get();
        filter_abreast(simd, desk, crews, design, |this| &this.section.memory)
    }
}
