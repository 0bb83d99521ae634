//! `[samphold~]`: sample and hold.

use crate::prelude::*;
use santoor_dsp::{Chunk, LANES};
use santoor_exec::recurrence::{Operator, Recurrence, Variables};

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
        hooks { signal: Kernel }
    }
}

impl SampleAndHold {
    fn new(_: &mut BuildContext) -> Self {
        Self { held: Cell::new(0.0), last_trigger: Cell::new(0.0) }
    }

    #[inline(never)]
    fn follow(&self, inputs: &[f32], triggers: &[f32], out: &mut [f32]) {
        let (mut held, mut last) = (self.held.get(), self.last_trigger.get());
        for ((out, &input), &trigger) in out.iter_mut().zip(inputs).zip(triggers) {
            held = if trigger < std::mem::replace(&mut last, trigger) { input } else { held };
            *out = held;
        }
        self.held.set(held);
        self.last_trigger.set(last);
    }
}

impl Kernel for SampleAndHold {
    const RUN_AHEAD: RunAhead = RunAhead::FAR;
    const SENSITIVITY: Sensitivity = Sensitivity::Discontinuous;

    fn recurrence(&self, _: &NodeContext, _: usize, _: usize) -> Option<Recurrence> {
        let mut frame = Recurrence::default();
        let (input, trigger) = (frame.input(0), frame.input(1));
        let (held, last_trigger) = (frame.variable(), frame.variable());
        let falls = frame.apply(Operator::Less, &[trigger, last_trigger]);
        let out = frame.apply(Operator::Select, &[falls, input, held]);
        frame.update(held, out);
        frame.update(last_trigger, trigger);
        frame.outputs.push(out);
        Some(frame)
    }

    fn load_variables(&self, _: &NodeContext, _: &Format, mut to: Variables) {
        to.set(0, self.held.get());
        to.set(1, self.last_trigger.get());
    }

    fn store_variables(&self, _: &NodeContext, from: Variables) {
        self.held.set(from.get(0));
        self.last_trigger.set(from.get(1));
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, _, mut lane) in batch.objects::<Self>() {
            let triggers = lane.input(1);
            let last = this.last_trigger.get();
            let may_fall = match triggers.constant() {
                Some(value) => value < last,
                None => frames < LANES || falls(simd, last, triggers.chunks()),
            };
            if may_fall {
                this.follow(lane.input(0).samples(), triggers.samples(), lane.output(0).samples());
            } else {
                let last = triggers.constant().unwrap_or_else(|| triggers.samples()[frames - 1]);
                this.last_trigger.set(last);
                lane.output(0).set_constant(this.held.get());
            }
        }
    }
}

#[inline(always)]
fn falls<S: Simd>(simd: S, last: f32, triggers: &[Chunk]) -> bool {
    let mut before = splat(simd, last);
    let mut any = before.simd_lt(before);
    for chunk in triggers {
        let now = load(simd, chunk);
        any |= now.simd_lt(before.slide::<{ LANES - 1 }>(now));
        before = now;
    }
    any.any_true()
}
