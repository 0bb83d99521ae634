//! `[moog~]`: Stilson and Smith's ladder, four one-pole filters with a zero at -0.3 each, in a feedback loop.

use santoor_dsp::flush;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, RunAhead};

pub const CLASSES: &[&Class] = &[Moog::CLASS];

const ZERO: f32 = 0.3;
/// How far the poles are from 1, for each Hz. As in the original, the sample rate does not count.
const POLE_PER_HZ: f32 = 1.40845e-4;
const MAX_CUTOFF_HZ: f32 = 8140.0;
const MAX_RESONANCE: f32 = 4.0;
/// Above this the feedback is eased, which keeps the loop stable.
const EASED_FROM_HZ: f32 = 3800.0;
const EASING_PER_HZ: f32 = 0.5 / 4300.0;

struct Moog {
    /// The last input of the first stage, and the last output of each.
    stages: Cell<[f32; 5]>,
}

class! {
    /// A resonant low-pass filter of 24 dB an octave. Like the original it is tuned for 44.1 kHz, and moves with the sample rate.
    Moog as "moog~" | "ggee/moog~" {
        new();
        inlets {
            /// The signal to filter.
            input: Signal {
                /// Empties the filter.
                reset() => reset,
                /// Empties it too.
                clear() => reset,
            }
            /// The cutoff in Hz, up to 8140.
            cutoff: Signal {}
            /// From 0 to 4, where it rings by itself.
            resonance: Signal {}
        }
        outlets {
            /// The filtered signal.
            out: Signal,
        }
        state { stages }
        hooks { signal: PlainKernel }
    }
}

impl Moog {
    fn new(_: &mut BuildContext) -> Self {
        Self { stages: Cell::default() }
    }

    fn reset(&self, _: &mut MessageContext) {
        self.stages.take();
    }
}

#[derive(Clone, Copy)]
struct Coefficients {
    gain: f32,
    pole: f32,
    feedback: f32,
}

impl Coefficients {
    #[inline(always)]
    fn new(cutoff_hz: f32, resonance: f32) -> Self {
        let cutoff_hz = cutoff_hz.min(MAX_CUTOFF_HZ);
        let (step, easing) =
            (cutoff_hz * POLE_PER_HZ, (cutoff_hz - EASED_FROM_HZ).max(0.0) * EASING_PER_HZ);
        let feedback = resonance.clamp(0.0, MAX_RESONANCE) - easing;
        Self { gain: step * (1.0 / (1.0 + ZERO)), pole: 1.0 - step, feedback }
    }

    #[inline(always)]
    fn step(self, last: [f32; 5], input: f32) -> [f32; 5] {
        let mut next = [input - self.feedback * last[4]; 5];
        for stage in 1..next.len() {
            // What is known from the last frame is added up first, since each stage waits for the one before.
            let carried = self.gain * ZERO * last[stage - 1] + self.pole * last[stage];
            next[stage] = self.gain * next[stage - 1] + carried;
        }
        next
    }
}

impl PlainKernel for Moog {
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let mut stages = self.stages.get();
        if buffers.is_silent(0) && stages == [0.0; 5] {
            return buffers.silence();
        }
        let input = buffers.input(0);
        let mut filter = |input, coefficients: Coefficients| {
            stages = coefficients.step(stages, input);
            stages[4]
        };
        if let [Some(cutoff), Some(resonance)] = [1, 2].map(|inlet| buffers.constant_input(inlet)) {
            let coefficients = Coefficients::new(cutoff, resonance);
            for (out, input) in buffers.output(0).iter_mut().zip(input) {
                *out = filter(*input, coefficients);
            }
        } else {
            let inputs = input.iter().zip(buffers.input(1)).zip(buffers.input(2));
            for (out, ((input, cutoff), resonance)) in buffers.output(0).iter_mut().zip(inputs) {
                *out = filter(*input, Coefficients::new(*cutoff, *resonance));
            }
        }
        self.stages.set(stages.map(flush));
    }
}
