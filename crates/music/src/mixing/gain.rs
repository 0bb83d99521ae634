//! `[gain~]`: a smoothed stereo gain.

use super::smoothing::Fader;
use crate::arguments::checked_ms;
use crate::arguments::usage;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel};

pub struct Gain {
    fader: Fader,
}

class! {
    /// Multiplies a stereo sound by a gain that moves without a click: `[gain~ G]`, 1 by default.
    Gain as "gain~" {
        new(gain: &[Atom]);
        inlets {
            /// The left channel, and messages.
            left: Signal {
                /// Moves the gain in a straight line, in 10 ms unless a time is given.
                gain(gain: f32, ms: f32 = 0.0) => move_to,
            }
            /// The right channel.
            right: Signal {}
            /// The gain.
            gain {
                /// Moves the gain in a straight line, in 10 ms unless a time is given.
                list(gain: f32, ms: f32 = 0.0) => move_to,
            }
        }
        outlets {
            /// The left channel.
            left: Signal,
            /// The right channel.
            right: Signal,
        }
        state { fader.target, fader.ramp }
        hooks { signal: PlainKernel }
    }
}

impl Gain {
    fn new(_: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        match *arguments {
            [] => Ok(1.0),
            [Atom::Float(gain)] if (gain as f32).is_finite() => Ok(gain as f32),
            _ => Err(usage("gain~ [G]")),
        }
        .map(|gain| Self { fader: Fader::new(gain) })
    }

    fn move_to(&self, cx: &mut MessageContext, gain: f32, ms: f32) {
        if !gain.is_finite() {
            cx.error("the gain must be a finite number");
        } else if let Some(ms) = checked_ms(cx, ms) {
            self.fader.move_to(cx, gain, ms);
        }
    }
}

impl PlainKernel for Gain {
    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        self.fader.process(cx, buffers, |_| {});
    }
}
