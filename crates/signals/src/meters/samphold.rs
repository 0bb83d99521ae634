//! `[samphold~]`: sample and hold.

use crate::prelude::*;

pub struct SampleAndHold {
    held: Cell<f32>,
    last_trigger: Cell<f32>,
}

class! {
    /// Takes a sample of one signal whenever another falls, and holds it.
    SampleAndHold as "samphold~" {
        new();
        inlets {
            /// The signal to sample.
            input: Signal {
                /// Sets the held value.
                set(value: f32 = 0.0) => held.set,
                /// Takes a sample at once, or if the trigger is below this value.
                reset(value: f32 = 1e20) => last_trigger.set,
            }
            /// A sample is taken each time that this decreases.
            trigger: Signal {}
        }
        outlets {
            /// The held value.
            out: Signal,
        }
        state { held, last_trigger }
        hooks { signal: PlainKernel }
    }
}

impl SampleAndHold {
    fn new(_: &mut BuildContext) -> Self {
        Self { held: Cell::new(0.0), last_trigger: Cell::new(0.0) }
    }
}

impl PlainKernel for SampleAndHold {
    const RUN_AHEAD: RunAhead = RunAhead::Always;
    const SENSITIVITY: Sensitivity = Sensitivity::Discontinuous;

    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let triggers = buffers.input(1);
        let (mut held, mut last) =
            (self.held.get(), self.last_trigger.replace(triggers[triggers.len() - 1]));
        let falls = triggers
            .iter()
            .zip(&triggers[1..])
            .fold(triggers[0] < last, |any, (old, new)| any | (new < old));
        if !falls {
            buffers.set_constant(0, held);
            return;
        }
        let inputs = buffers.input(0);
        for ((out, &input), &trigger) in buffers.output(0).iter_mut().zip(inputs).zip(triggers) {
            held = if trigger < std::mem::replace(&mut last, trigger) { input } else { held };
            *out = held;
        }
        self.held.set(held);
    }
}
