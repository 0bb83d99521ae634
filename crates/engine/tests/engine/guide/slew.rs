//! `[slew~]`.

use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel};

pub const CLASSES: &[&Class] = &[Slew::CLASS];

struct Slew {
    value: Cell<f32>,
}

class! {
    /// Limits how fast a signal changes.
    Slew as "slew~" {
        new(speed: f32 = 1000.0);
        inlets {
            /// The signal to follow.
            input: Signal {
                /// Jumps to a value.
                set(value: f32) => value.set,
            }
            /// The largest change in a second.
            speed: Scalar {}
        }
        outlets {
            /// The limited signal.
            out: Signal,
        }
        state { value }
        hooks { signal: PlainKernel }
    }
}

impl Slew {
    fn new(cx: &mut BuildContext, speed: f32) -> Self {
        cx.set_default_scalar(1, speed);
        Self { value: Cell::new(0.0) }
    }
}

impl PlainKernel for Slew {
    fn process(&self, _cx: &NodeContext, buffers: &mut Buffers) {
        // `max` also turns NaN into 0, at which `clamp` would panic.
        let step = (buffers.input(1)[0] / buffers.format.rate).max(0.0);
        let (input, mut value) = (buffers.input(0), self.value.get());
        for (out, target) in buffers.output(0).iter_mut().zip(input) {
            value += (target - value).clamp(-step, step);
            *out = value;
        }
        self.value.set(if value.is_finite() { value } else { 0.0 });
    }
}
