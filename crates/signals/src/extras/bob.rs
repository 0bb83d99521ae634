//! `[bob~]`: a Moog ladder filter, integrated numerically with one stage in each lane.

use crate::iir::section::SHORT_TAU;
use crate::prelude::*;
use fearless_simd::f64x4;
use santoor_dsp::dispatch;

const MAX_OVERSAMPLING: f32 = 64.0;
/// Up to this version of Pd, `[bob~]` gave the first of its four stages.
const LAST_ONE_POLE_VERSION: u32 = 51;

pub struct Bob {
    stages: Cell<[f64; 4]>,
    saturation: Cell<f32>,
    oversampling: Cell<f32>,
}

class! {
    /// A resonant low-pass filter that models a transistor ladder.
    Bob as "bob~" {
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
fn integrate<S: Simd, const EXACT: bool>(
    stages: f64x4<S>,
    step: f64,
    input: f64,
    feedback: f64,
) -> f64x4<S> {
    let first = slope::<S, EXACT>(stages, input, feedback);
    let second = slope::<S, EXACT>(first.mul_add(0.5 * step, stages), input, feedback);
    let third = slope::<S, EXACT>(second.mul_add(0.5 * step, stages), input, feedback);
    let fourth = slope::<S, EXACT>(third.mul_add(step, stages), input, feedback);
    let so_far = (second + third).mul_add(2.0, first).mul_add(step * (1.0 / 6.0), stages);
    fourth.mul_add(step * (1.0 / 6.0), so_far)
}

/// Each stage follows the one before it, and the first the input less the last.
#[inline(always)]
fn slope<S: Simd, const EXACT: bool>(stages: f64x4<S>, input: f64, feedback: f64) -> f64x4<S> {
    let weights = f64x4::load_array(stages.simd, [1.0, 1.0, 1.0, -feedback]);
    let drives = stages.mul_add(weights, f64x4::load_array(stages.simd, [0.0, 0.0, 0.0, input]));
    saturate::<S, EXACT>(drives.rotate_elements_right::<1>()) - saturate::<S, EXACT>(stages)
}

#[inline(always)]
fn saturate<S: Simd, const EXACT: bool>(levels: f64x4<S>) -> f64x4<S> {
    let mut levels = levels.max(-1.0).min(1.0);
    if EXACT {
        // Pd rounds to f32 here, and nowhere else.
        levels = levels.narrow(levels).widen().0;
    }
    (levels * levels).mul_add(levels * (-1.0 / 3.0), levels)
}

impl Bob {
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
    fn filter<S: Simd, const EXACT: bool>(
        &self,
        simd: S,
        cx: &NodeContext,
        rate: f32,
        mut lane: Lane,
    ) {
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
                stages = integrate::<S, EXACT>(stages, step, input, feedback.into());
            }
            *out = (limit * stages[tap]) as f32;
        }
        let stages = (stages * limit).to_array();
        self.stages.set(
            stages.map(|level| if level.is_finite() && level.abs() > 1e-30 { level } else { 0.0 }),
        );
    }
}

impl Kernel for Bob {
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        let rate = batch.format.rate;
        for (this, cx, lane) in batch.objects::<Self>() {
            dispatch!(cx.world.simd(), simd => this.filter::<_, true>(simd, &cx, rate, lane));
        }
    });

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let rate = batch.format.rate;
        for (this, cx, lane) in batch.objects::<Self>() {
            this.filter::<S, false>(simd, &cx, rate, lane);
        }
    }
}
