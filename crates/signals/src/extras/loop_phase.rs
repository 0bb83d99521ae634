//! `[loop~]`: the phase of a looping sampler.

use crate::prelude::*;

/// A wrap wastes the rest of a run.
const RUN_FRAMES: usize = 64;

pub struct Loop {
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
        let mut start = 0;
        while start < phases.len() {
            // The steps up to a wrap go into the output first, so that only their sum is serial.
            let (per_frame, end) = (1.0 / window.abs(), phases.len().min(start + RUN_FRAMES));
            for (step, speed) in phases[start..end].iter_mut().zip(&speeds[start..end]) {
                let size = speed * per_frame;
                *step = if (0.0..1.0).contains(&size) { size } else { 0.0 };
            }
            windows[start..end].fill(window);
            for out in &mut phases[start..end] {
                phase += f64::from(*out);
                start += 1;
                if phase >= 1.0 {
                    (phase, window) = (phase - 1.0, usable(wanted[start - 1]));
                    (*out, windows[start - 1]) = (phase as f32, window);
                    break;
                }
                *out = phase as f32;
            }
        }
        self.phase.set(phase);
        self.window.set(window);
    }
}
