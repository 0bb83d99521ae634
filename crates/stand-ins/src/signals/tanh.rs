//! `[tanh~]`.

use santoor_dsp::vector::*;
use santoor_dsp::{Samples, fast_math};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Batch, Kernel, RunAhead, SampleCall, Sleep};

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
        hooks { signal: Kernel }
    }
}

impl Tanh {
    fn new(_cx: &mut BuildContext) -> Self {
        Self
    }
}

impl Kernel for Tanh {
    const SERVES_ALL_CHANNELS: bool = true;
    const RUN_AHEAD: RunAhead = RunAhead::FAR;
    const SLEEP: Sleep = Sleep::OnceConstant;
    const HAS_SAMPLE: bool = true;
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        for mut lane in batch {
            let input = lane.input(0).samples();
            lane.output(0).samples().iter_mut().zip(input).for_each(|(out, x)| *out = x.tanh());
        }
    });

    fn sample(&self, _: &NodeContext, call: &SampleCall) -> f32 {
        call.operands[0].tanh()
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for mut lane in batch {
            match (lane.input(0).read(), lane.output(0)) {
                (Samples::Constant(value), out) => out.set_constant(value.tanh()),
                (Samples::Varying(input), out) => {
                    for (out, input) in out.chunks().iter_mut().zip(input) {
                        fast_math::tanh(load(simd, input)).store_array(out);
                    }
                }
            }
        }
    }
}
