//! The signal classes that Pd ships as extras, apart from those that analyse.

use crate::iir::section::SHORT_TAU;
use crate::prelude::*;
use fearless_simd::f64x4;

pub const CLASSES: &[&Class] = &[Ladder::CLASS, Loop::CLASS, Shift::CLASS];

const MAX_OVERSAMPLING: f32 = 64.0;
/// Up to this version of Pd, `[bob~]` gave the first of its four stages.
const LAST_ONE_POLE_VERSION: u32 = 51;

struct Ladder {
    stages: Cell<[f64; 4]>,
    saturation: Cell<f32>,
    oversampling: Cell<f32>,
}

class! {
    /// A resonant low-pass filter that models a transistor ladder.
    Ladder as "bob~" {
        new();
        inlets {
            /// The signal to filter.
            input: Signal {
                /// The level at which the stages saturate; 3 at first.
                saturation(level: f32) => saturation.set,
                /// Steps for each sample, up to 64; 2 at first.
                oversample(steps: f32) => oversampling.set,
                /// Empties the stages.
                clear() => clear,
                /// Reports the settings.
                print() => describe,
            }
            /// The cutoff in Hz.
            cutoff: Signal {}
            /// The resonance. Above 4 it rings by itself.
            resonance: Signal {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { stages, saturation, oversampling }
        hooks { signal: Kernel }
    }
}

/// One step of the classical Runge-Kutta method. The stages are counted in shares of the saturation
/// level, and `step` in radians of the cutoff.
#[inline(always)]
fn integrate<S: Simd>(stages: f64x4<S>, step: f64, input: f64, feedback: f64) -> f64x4<S> {
    let first = slope(stages, input, feedback);
    let second = slope(first.mul_add(0.5 * step, stages), input, feedback);
    let third = slope(second.mul_add(0.5 * step, stages), input, feedback);
    let fourth = slope(third.mul_add(step, stages), input, feedback);
    let so_far = (second + third).mul_add(2.0, first).mul_add(step * (1.0 / 6.0), stages);
    fourth.mul_add(step * (1.0 / 6.0), so_far)
}

/// Each stage follows the one before it, and the first the input less the last.
#[inline(always)]
fn slope<S: Simd>(stages: f64x4<S>, input: f64, feedback: f64) -> f64x4<S> {
    let weights = f64x4::load_array(stages.simd, [1.0, 1.0, 1.0, -feedback]);
    let drives = stages.mul_add(weights, f64x4::load_array(stages.simd, [0.0, 0.0, 0.0, input]));
    saturate(drives.rotate_elements_right::<1>()) - saturate(stages)
}

#[inline(always)]
fn saturate<S: Simd>(levels: f64x4<S>) -> f64x4<S> {
    let levels = levels.max(-1.0).min(1.0);
    (levels * levels).mul_add(levels * (-1.0 / 3.0), levels)
}

impl Ladder {
    fn new(_: &mut BuildContext) -> Self {
        Self { stages: Cell::default(), saturation: 3.0.into(), oversampling: 2.0.into() }
    }

    fn clear(&self, _: &mut MessageContext) {
        self.stages.take();
    }

    fn describe(&self, cx: &mut MessageContext) {
        cx.warn(format_args!(
            "saturation {}, oversample {}",
            self.saturation.get(),
            self.oversampling.get()
        ));
    }

    #[inline(always)]
    fn filter<S: Simd>(&self, simd: S, cx: &NodeContext, rate: f32, mut lane: Lane) {
        let [input, cutoff, resonance] = [0, 1, 2].map(|index| lane.input(index).samples());
        let limit = f64::from(self.saturation.get().max(1e-3));
        let steps = (self.oversampling.get().min(MAX_OVERSAMPLING) as usize).max(1);
        let (step, inverse) = (1.0 / (steps as f64 * f64::from(rate)), 1.0 / limit);
        let tap = if cx.world.status.compatibility.get() > LAST_ONE_POLE_VERSION { 3 } else { 0 };
        let mut stages = f64x4::load_array(simd, self.stages.get()) * inverse;
        for (frame, out) in lane.output(0).samples().iter_mut().enumerate() {
            let step = step * f64::from(SHORT_TAU as f32) * f64::from(cutoff[frame]);
            let (input, feedback) = (f64::from(input[frame]) * inverse, resonance[frame].max(0.0));
            for _ in 0..steps {
                stages = integrate(stages, step, input, feedback.into());
            }
            *out = (limit * stages[tap]) as f32;
        }
        let stages = (stages * limit).to_array();
        self.stages.set(
            stages.map(|level| if level.is_finite() && level.abs() > 1e-30 { level } else { 0.0 }),
        );
    }
}

impl Kernel for Ladder {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let rate = batch.format.rate;
        for (this, cx, lane) in batch.objects::<Self>() {
            this.filter(simd, &cx, rate, lane);
        }
    }
}

struct Loop {
    phase: Cell<f64>,
    /// 0 while it is to be taken from the input at once.
    window: Cell<f32>,
}

class! {
    /// Makes the phase for a looping sampler. A new window size waits until the phase wraps.
    Loop as "loop~" {
        new();
        inlets {
            /// The speed, where 1 is the original pitch.
            speed: Signal {
                /// Starts again from 0.
                bang() => restart,
                /// Starts again from this phase.
                set(phase: f32) => jump,
            }
            /// The length of the loop in samples.
            window: Signal {}
        }
        outlets {
            /// From 0 to 1.
            phase: Signal,
            /// The length that is in use.
            window: Signal,
        }
        state { phase, window }
        hooks { signal: PlainKernel }
    }
}

impl Loop {
    fn new(_: &mut BuildContext) -> Self {
        Self { phase: Cell::default(), window: Cell::new(1.0) }
    }

    fn restart(&self, cx: &mut MessageContext) {
        self.jump(cx, 0.0);
    }

    fn jump(&self, _: &mut MessageContext, phase: f32) {
        self.phase.set(if (0.0..=1.0).contains(&phase) { phase.into() } else { 0.0 });
        self.window.take();
    }
}

impl PlainKernel for Loop {
    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let [speeds, wanted] = [0, 1].map(|index| buffers.input(index));
        let usable = |window: f32| if window < 0.0 { window.min(-1.0) } else { window.max(1.0) };
        let (mut phase, mut window) = (self.phase.get(), self.window.get());
        if window == 0.0 {
            window = usable(wanted[0]);
        }
        let [phases, windows] = buffers.outputs();
        for frame in 0..phases.len() {
            let step = speeds[frame] * (1.0 / window.abs());
            phase += if (0.0..1.0).contains(&step) { step.into() } else { 0.0 };
            if phase >= 1.0 {
                (phase, window) = (phase - 1.0, usable(wanted[frame]));
            }
            (phases[frame], windows[frame]) = (phase as f32, window);
        }
        self.phase.set(phase);
        self.window.set(window);
    }
}

struct Shift(i32);

class! {
    /// Shifts each block by some samples, to the left if the number is positive. Zeros fill the gap.
    Shift as "lrshift~" {
        new(samples: f32 = 0.0);
        inlets {
            /// The signal to shift.
            input: Signal {}
        }
        outlets {
            /// The shifted signal.
            out: Signal,
        }
        hooks { signal: PlainKernel }
    }
}

impl Shift {
    fn new(_: &mut BuildContext, samples: f32) -> Self {
        Self(samples as i32)
    }
}

impl PlainKernel for Shift {
    const SERVES_ALL_CHANNELS: bool = true;

    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let (input, out) = (buffers.input(0), buffers.output(0));
        let gap = (self.0.unsigned_abs() as usize).min(out.len());
        let (kept, (from, to)) = (out.len() - gap, if self.0 > 0 { (gap, 0) } else { (0, gap) });
        out.fill(0.0);
        out[to..][..kept].copy_from_slice(&input[from..][..kept]);
    }
}
