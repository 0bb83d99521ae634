//! The hidden box that fades one wire of a patch which another takes over from.

use crate::prelude::*;
use santoor_dsp::BLOCK;
use santoor_runtime::{Fade, scale};

pub const CLASSES: &[&Class] = &[WireFade::CLASS];

#[derive(Default)]
pub struct WireFade(pub Cell<Option<Fade>>);

class! {
    /// Passes a signal, until it is told to fade.
    WireFade as "#fade" {
        new();
        inlets {
            /// The signal.
            input: Signal {}
        }
        outlets {
            /// What is left of it.
            out: Signal,
        }
        hooks { signal: PlainKernel }
    }
}

impl WireFade {
    fn new(_: &mut BuildContext) -> Self {
        Self::default()
    }
}

impl PlainKernel for WireFade {
    const SERVES_ALL_CHANNELS: bool = true;

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let (format, input, out) = (buffers.format, buffers.input(0), buffers.output(0));
        out.copy_from_slice(input);
        if let Some(fade) = self.0.get() {
            // Smaller blocks all have one time.
            let frames = if format.frames < BLOCK { 0 } else { format.frames };
            let end = cx.sound_time();
            let start = end.plus_ms(-1000.0 * frames as f64 / f64::from(format.rate));
            scale(out, fade.gain(start), fade.gain(end));
        }
    }
}
