//! `[bang~]` and `[samplerate~]`, which tell when and at what rate a canvas runs.

use crate::prelude::*;

pub struct Bang;

class! {
    /// Bangs after each block of its canvas, but at most once in 64 samples.
    Bang as "bang~" {
        new();
        inlets {
            /// Takes nothing.
            unused {}
        }
        outlets {
            /// The bang.
            bang,
        }
        hooks { signal: PlainKernel, tick: fire }
    }
}

impl Bang {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn fire(&self, cx: &mut MessageContext) {
        cx.send_bang(0);
    }
}

impl PlainKernel for Bang {
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn process(&self, cx: &NodeContext, _: &mut Buffers) {
        cx.defer_tick();
    }
}

pub struct SampleRate;

class! {
    /// Tells the sample rate of its canvas.
    SampleRate as "samplerate~" {
        new();
        inlets {
            /// Asks for it.
            ask {
                /// Sends the rate.
                bang() => send,
            }
        }
        outlets {
            /// In Hz.
            rate,
        }
    }
}

impl SampleRate {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn send(&self, cx: &mut MessageContext) {
        let Format { rate, overlap, .. } = cx.format();
        cx.send_float(0, rate / overlap as f32);
    }
}
