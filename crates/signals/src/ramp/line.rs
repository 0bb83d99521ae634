//! `[line~]`: ramps that start and end between blocks.

use crate::prelude::*;
use santoor_dsp::{self as dsp, ramp};

#[derive(Clone, Copy, Default)]
struct BlockRamp {
    value: f32,
    target: f32,
    /// The length of a ramp that starts with the next block.
    asked_ms: Option<f32>,
    blocks_left: u32,
    step_per_block: f32,
}

state_fields!(BlockRamp { value, target, asked_ms });

pub struct Line {
    ramp: Cell<BlockRamp>,
    time_ms: Cell<f32>,
}

class! {
    /// Ramps to a value. Ramps start and end on the edges of blocks.
    Line as "line~" {
        new();
        inlets {
            /// Where to go. Send a list to give the time too.
            target {
                /// Starts from the present value.
                float(target: f32) => go,
                /// Stays at the present value.
                stop() => stop,
            }
            /// How long the next ramp takes. Without it, the value jumps.
            time {
                /// In milliseconds.
                float(ms: f32) => time_ms.set,
            }
        }
        outlets {
            /// The ramp.
            out: Signal,
        }
        state { ramp, time_ms }
        hooks { signal: Kernel }
    }
}

impl Line {
    fn new(_: &mut BuildContext) -> Self {
        Self { ramp: Cell::default(), time_ms: Cell::new(0.0) }
    }

    fn go(&self, _: &mut MessageContext, target: f32) {
        let asked_ms = Some(self.time_ms.take()).filter(|&ms| ms > 0.0);
        let value = if asked_ms.is_some() { self.ramp.get().value } else { target };
        self.ramp.set(BlockRamp { value, target, asked_ms, ..BlockRamp::default() });
    }

    fn stop(&self, _: &mut MessageContext) {
        let value = self.ramp.get().value;
        self.ramp.set(BlockRamp { value, target: value, ..BlockRamp::default() });
    }
}

impl Kernel for Line {
    const SLEEP: Sleep = Sleep::OnceConstant;
    const WAKES_ON: Option<WakeReason> = Some(WakeReason::Ramp);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let Format { frames, rate, .. } = batch.format;
        for (this, _, mut lane) in batch.objects::<Self>() {
            let mut line = this.ramp.get();
            if line.blocks_left == 0 && line.asked_ms.is_none() && line.value == line.target {
                lane.output(0).set_constant(line.target);
                continue;
            }
            line.value = dsp::flush(line.value);
            if let Some(ms) = line.asked_ms.take() {
                // Truncated, not rounded: a quarter of real patches sound different otherwise.
                line.blocks_left = ((ms * (rate / (1000 * frames) as f32)) as u32).max(1);
                line.step_per_block = (line.target - line.value) / line.blocks_left as f32;
            }
            if line.blocks_left == 0 {
                line.value = line.target;
                lane.output(0).set_constant(line.value);
            } else {
                ramp::accumulated(
                    simd,
                    line.value,
                    line.step_per_block / frames as f32,
                    lane.output(0).chunks(),
                );
                line.value += line.step_per_block;
                line.blocks_left -= 1;
            }
            this.ramp.set(line);
        }
    }
}
