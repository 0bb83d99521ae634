//! `[threshold~]`: a Schmitt trigger with dead times.

use crate::prelude::*;

pub struct Threshold {
    /// The level and the dead time of the trigger, then of the rest.
    settings: Cell<[f32; 4]>,
    is_triggered: Cell<bool>,
    dead_ms: Cell<f32>,
}

class! {
    /// Bangs when a signal rises to one level, and again when it falls below another. After each it
    /// ignores the signal for some milliseconds.
    Threshold as "threshold~" {
        new(trigger: f32 = 0.0, trigger_wait: f32 = 0.0, rest: f32 = 0.0, rest_wait: f32 = 0.0);
        inlets {
            /// The signal to watch.
            input: Signal {
                /// Changes the arguments.
                set(trigger: f32, trigger_wait: f32, rest: f32, rest_wait: f32) => set,
            }
            /// Sets the state without a bang.
            state {
                /// 0 for at rest, anything else for triggered.
                float(state: f32) => force,
            }
        }
        outlets {
            /// Bangs on the rise.
            trigger,
            /// Bangs on the fall.
            rest,
        }
        state { settings, is_triggered, dead_ms }
        hooks { signal: PlainKernel, tick: announce }
    }
}

impl Threshold {
    fn new(_: &mut BuildContext, trigger: f32, trigger_ms: f32, rest: f32, rest_ms: f32) -> Self {
        let settings = Cell::new([trigger, trigger_ms, rest, rest_ms]);
        Self { settings, is_triggered: Cell::new(false), dead_ms: Cell::new(0.0) }
    }

    fn set(&self, _: &mut MessageContext, trigger: f32, trigger_ms: f32, rest: f32, rest_ms: f32) {
        self.settings.set([trigger, trigger_ms, rest, rest_ms]);
    }

    fn force(&self, _: &mut MessageContext, state: f32) {
        self.is_triggered.set(state != 0.0);
        self.dead_ms.set(0.0);
    }

    fn announce(&self, cx: &mut MessageContext) {
        cx.send_bang(usize::from(!self.is_triggered.get()));
    }
}

impl PlainKernel for Threshold {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let block_ms = 1000.0 * buffers.format.frames as f32 / buffers.format.rate;
        let ([trigger, trigger_ms, rest, rest_ms], is_triggered) =
            (self.settings.get(), self.is_triggered.get());
        // With no early exit, these loops run on vectors.
        let crosses = |samples: &[f32]| {
            if is_triggered {
                let rest = rest.min(trigger);
                samples.iter().fold(false, |any, &sample| any | (sample < rest))
            } else {
                samples.iter().fold(false, |any, &sample| any | (sample >= trigger))
            }
        };
        if self.dead_ms.get() > 0.0 {
            self.dead_ms.set(self.dead_ms.get() - block_ms);
        } else if crosses(buffers.input(0)) {
            self.is_triggered.set(!is_triggered);
            self.dead_ms.set(if is_triggered { rest_ms } else { trigger_ms });
            cx.defer_tick();
        }
    }
}
