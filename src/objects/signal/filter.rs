//! The everyday filters. Their formulas keep Pd's short value of pi and its order of operations.

use super::prelude::*;
use crate::dsp::recursion::{self, Job, Real, Recursion};

pub const CLASSES: &[&Class] =
    &[LowPass::CLASS, HighPass::CLASS, BandPass::CLASS, Swept::CLASS, Biquad::CLASS, Slew::CLASS];

#[expect(clippy::approx_constant, reason = "a truer value moves every cutoff away from Pd's")]
const SHORT_TAU: f64 = 2.0 * 3.14159;

/// What a filter remembers from one sample to the next.
pub(super) struct Memory<const M: usize>(pub Cell<[f32; M]>);

impl<const M: usize> Memory<M> {
    pub fn new() -> Self {
        Self(Cell::new([0.0; M]))
    }

    pub fn clear(&self) {
        self.0.set([0.0; M]);
    }

    #[inline(always)]
    pub fn job<'a, const C: usize>(
        &'a self,
        lane: Lane<'a>,
        coefficients: [f32; C],
    ) -> Job<'a, C, M> {
        Job { ports: lane.ports, coefficients, memory: &self.0, runs_alone: false }
    }
}

fn radians_per_hz(rate: f32) -> f32 {
    (SHORT_TAU / f64::from(rate)) as f32
}

struct LowPass {
    memory: Memory<1>,
}

class! {
    /// A one-pole low-pass filter.
    LowPass as "lop~" {
        new(cutoff: f32 = 0.0);
        inlets {
            /// The signal to filter.
            input: Signal {
                /// Forgets what came before.
                clear() => memory.clear,
            }
            /// In Hz.
            cutoff: Signal {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { memory.0 }
        hooks { signal: Self }
    }
}

impl LowPass {
    fn new(creation: &mut Creation, cutoff_hz: f32) -> Self {
        creation.start_level(1, cutoff_hz);
        Self { memory: Memory::new() }
    }
}

impl Recursion<2, 1, 1, 1> for LowPass {
    #[inline(always)]
    fn step<R: Real>(
        [input, cutoff_hz]: [R; 2],
        &[radians_per_hz]: &[R; 1],
        [last]: &mut [R; 1],
    ) -> [R; 1] {
        let share = (cutoff_hz * radians_per_hz).within_unit();
        *last = share * input + (share.like(1.0) - share) * *last;
        [*last]
    }
}

impl Kernel for LowPass {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, scale) = (batch.format.frames, radians_per_hz(batch.format.rate));
        let jobs = batch.objects::<Self>().map(|(this, _, lane)| this.memory.job(lane, [scale]));
        recursion::run::<Self, S, _, _, _, _>(simd, frames, jobs);
    }
}

struct HighPass {
    memory: Memory<1>,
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
                clear() => memory.clear,
            }
            /// In Hz. At 0 everything passes.
            cutoff: Level {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { memory.0 }
        hooks { signal: Self }
    }
}

impl HighPass {
    fn new(creation: &mut Creation, cutoff_hz: f32) -> Self {
        creation.start_level(1, cutoff_hz);
        Self { memory: Memory::new(), was_open: Cell::new(false) }
    }

    #[inline(always)]
    fn coefficients(&self, cutoff_hz: f32, radians_per_hz: f64) -> [f32; 3] {
        let pole = ((1.0 - f64::from(cutoff_hz) * radians_per_hz) as f32).within_unit();
        if self.was_open.replace(pole == 1.0) {
            self.memory.clear();
        }
        if pole == 1.0 { [0.0, 0.0, 1.0] } else { [pole, 1.0, 0.5 * (1.0 + pole)] }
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
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, scale) = (batch.format.frames, SHORT_TAU / f64::from(batch.format.rate));
        let jobs = batch.objects::<Self>().map(|(this, _, lane)| {
            let coefficients = this.coefficients(lane.level(1), scale);
            this.memory.job(lane, coefficients)
        });
        recursion::run::<Self, S, _, _, _, _>(simd, frames, jobs);
    }
}

struct BandPass {
    memory: Memory<2>,
    /// The centre, Q and rate that were last asked for, and their coefficients.
    tuning: Cell<([f32; 3], [f32; 3])>,
}

class! {
    /// A two-pole band-pass filter.
    BandPass as "bp~" {
        new(center: f32 = 0.0, q: f32 = 0.0);
        inlets {
            /// The signal to filter.
            input: Signal {
                /// Forgets what came before.
                clear() => memory.clear,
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
        state { memory.0 }
        hooks { signal: Self }
    }
}

impl BandPass {
    fn new(creation: &mut Creation, center_hz: f32, q: f32) -> Self {
        creation.start_level(1, center_hz);
        creation.start_level(2, q);
        Self { memory: Memory::new(), tuning: Cell::default() }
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
        *memory = [input + second * memory[1] + first * memory[0], memory[0]];
        [gain * memory[0]]
    }
}

impl Kernel for BandPass {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let Format { frames, rate, .. } = batch.format;
        let jobs = batch.objects::<Self>().map(|(this, _, lane)| {
            let wanted = [lane.level(1), lane.level(2), rate];
            if this.tuning.get().0 != wanted {
                this.tuning.set((wanted, Self::design(wanted)));
            }
            this.memory.job(lane, this.tuning.get().1)
        });
        recursion::run::<Self, S, _, _, _, _>(simd, frames, jobs);
    }
}

struct Swept {
    memory: Memory<2>,
}

class! {
    /// A resonant filter whose centre is a signal, so that it can be swept smoothly.
    Swept as "vcf~" {
        new(q: f32 = 0.0);
        inlets {
            /// The signal to filter.
            input: Signal {}
            /// In Hz.
            center: Signal {}
            /// The centre divided by the width of the band.
            q: Level {}
        }
        outlets {
            /// The band around the centre.
            bandpass: Signal,
            /// What lies below the centre, with the same resonance.
            lowpass: Signal,
        }
        state { memory.0 }
        hooks { signal: Self }
    }
}

impl Swept {
    /// In a narrower band, resonance makes the polynomial cosine's last bits audible.
    const NARROWEST_IN_LANES_HZ: f32 = 10.0;

    fn new(creation: &mut Creation, q: f32) -> Self {
        creation.start_level(2, q);
        Self { memory: Memory::new() }
    }
}

impl Recursion<2, 2, 4, 2> for Swept {
    #[inline(always)]
    fn step<R: Real>(
        [input, center_hz]: [R; 2],
        coefficients: &[R; 4],
        memory: &mut [R; 2],
    ) -> [R; 2] {
        let (&[radians_per_hz, inverse_q, widest, gain], [real, imaginary]) =
            (coefficients, *memory);
        let (zero, one) = (input.like(0.0), input.like(1.0));
        let angle = (center_hz * radians_per_hz).at_least(zero);
        let radius = (widest - angle * inverse_q).at_least(zero);
        let (cosine, sine) = (angle * (1.0 / SHORT_TAU as f32)).rotation();
        let (cosine, sine) = (radius * cosine, radius * sine);
        *memory = [
            gain * (one - radius) * input + cosine * real - sine * imaginary,
            sine * real + cosine * imaginary,
        ];
        *memory
    }
}

impl Kernel for Swept {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, scale) = (batch.format.frames, SHORT_TAU as f32 / batch.format.rate);
        let jobs = batch.objects::<Self>().map(|(this, _, lane)| {
            let (center, q) = (lane.input(1), lane.level(2).max(0.0));
            let center_hz = center.constant().unwrap_or_else(|| center.samples()[0]);
            let (inverse_q, widest) = if q > 0.0 { (1.0 / q, 1.0) } else { (0.0, 0.0) };
            let job = this.memory.job(lane, [scale, inverse_q, widest, 2.0 - 2.0 / (q + 2.0)]);
            Job {
                runs_alone: center_hz > 0.0 && center_hz < q * Self::NARROWEST_IN_LANES_HZ,
                ..job
            }
        });
        recursion::run::<Self, S, _, _, _, _>(simd, frames, jobs);
    }
}

struct Biquad {
    memory: Memory<2>,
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
                clear() => memory.clear,
            }
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { memory.0, coefficients }
        hooks { signal: Self }
    }
}

impl Biquad {
    fn new(_: &mut Creation, coefficients: &[Atom]) -> Self {
        Self { memory: Memory::new(), coefficients: Cell::new(Self::if_stable(coefficients)) }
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
        self.memory.0.set([last, before]);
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
        *memory = [(input + a2 * before + a1 * last).flushed(), last];
        [b0 * memory[0] + b1 * last + b2 * before]
    }
}

impl Kernel for Biquad {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        let jobs = batch
            .objects::<Self>()
            .map(|(this, _, lane)| this.memory.job(lane, this.coefficients.get()));
        recursion::run::<Self, S, _, _, _, _>(simd, frames, jobs);
    }
}

struct Slew {
    memory: Memory<1>,
}

class! {
    /// A low-pass filter that answers large rises and falls at speeds of their own: a slew limiter.
    Slew as "slop~" {
        new(values: &[Atom]);
        inlets {
            /// The signal to follow.
            input: Signal {
                /// Sets the present output.
                set(value: f32) => set,
            }
            /// The cutoff in Hz while the input is near the output.
            cutoff: Signal {}
            /// How far below the output counts as near.
            fall: Signal {}
            /// The cutoff in Hz for what is further below.
            fall_cutoff: Signal {}
            /// How far above the output counts as near.
            rise: Signal {}
            /// The cutoff in Hz for what is further above.
            rise_cutoff: Signal {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { memory.0 }
        hooks { signal: Self }
    }
}

impl Slew {
    fn new(creation: &mut Creation, values: &[Atom]) -> Self {
        for (index, value) in values.iter().enumerate() {
            creation.start_level(index + 1, value.float().unwrap_or(0.0));
        }
        Self { memory: Memory::new() }
    }

    fn set(&self, _: &mut Context, value: f32) {
        self.memory.0.set([value]);
    }
}

impl Recursion<6, 1, 1, 1> for Slew {
    #[inline(always)]
    fn step<R: Real>(inputs: [R; 6], &[radians_per_hz]: &[R; 1], [last]: &mut [R; 1]) -> [R; 1] {
        let [input, near_hz, fall, fall_hz, rise, rise_hz] = inputs;
        let (zero, gap) = (input.like(0.0), input - *last);
        let near = gap.at_most(rise.at_least(zero)).at_least(zero - fall.at_least(zero));
        let above = (gap - near).at_least(zero) * (rise_hz * radians_per_hz).within_unit();
        let below = (gap - near).at_most(zero) * (fall_hz * radians_per_hz).within_unit();
        *last = *last + (near * (near_hz * radians_per_hz).within_unit() + above + below);
        [*last]
    }
}

impl Kernel for Slew {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, scale) = (batch.format.frames, radians_per_hz(batch.format.rate));
        let jobs = batch.objects::<Self>().map(|(this, _, lane)| this.memory.job(lane, [scale]));
        recursion::run::<Self, S, _, _, _, _>(simd, frames, jobs);
    }
}
