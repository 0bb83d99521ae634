//! `[tanh~]`.

use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel};

pub const CLASSES: &[&Class] = &[Tanh::CLASS];

struct Tanh;

class! {
    /// The hyperbolic tangent, which rounds off a signal's peaks so that it stays between -1 and 1.
    Tanh as "tanh~" | "cyclone/tanh~" {
        new();
        inlets {
            /// The signal.
            input: Signal {}
        }
        outlets {
            /// Its hyperbolic tangent.
            out: Signal,
        }
        hooks { signal: PlainKernel }
    }
}

impl Tanh {
    fn new(_cx: &mut BuildContext) -> Self {
        Self
    }
}

impl PlainKernel for Tanh {
    const SERVES_ALL_CHANNELS: bool = true;

    fn process(&self, _cx: &NodeContext, buffers: &mut Buffers) {
        let input = buffers.input(0);
        buffers.output(0).iter_mut().zip(input).for_each(|(out, input)| *out = input.tanh());
    }
}
