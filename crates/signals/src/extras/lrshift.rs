//! `[lrshift~]`: shifts the samples within each block.

use crate::prelude::*;

pub struct LrShift(i32);

class! {
    /// Shifts each block by some samples, to the left if the number is positive. Zeros fill the gap.
    LrShift as "lrshift~" {
        new(samples: f32 = 0.0);
        inlets {
            /// The signal to shift.
            input: Signal {}
        }
        outlets {
            /// The shifted signal.
            out: Signal,
        }
        hooks { signal: PlainKernel }
    }
}

impl LrShift {
    fn new(_: &mut BuildContext, samples: f32) -> Self {
        Self(samples as i32)
    }
}

impl PlainKernel for LrShift {
    const SERVES_ALL_CHANNELS: bool = true;

    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let (input, out) = (buffers.input(0), buffers.output(0));
        let gap = (self.0.unsigned_abs() as usize).min(out.len());
        let (kept, (from, to)) = (out.len() - gap, if self.0 > 0 { (gap, 0) } else { (0, gap) });
        out.fill(0.0);
        out[to..][..kept].copy_from_slice(&input[from..][..kept]);
    }
}
