//! `[loop~]`: the phase of a looping sampler.

use crate::prelude::*;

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
