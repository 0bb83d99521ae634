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

state_fields!(BlockRamp { value, target, asked_ms }
    fn silence(&mut self) {
        if self.target == 0.0 {
            *self = Self::default();
        }
    }
);

impl BlockRamp {
    #[inline(always)]
    fn is_at_rest(&self) -> bool {
        self.blocks_left == 0 && self.asked_ms.is_none() && self.value == self.target
    }

    /// Ends somewhere else, at the same time.
    fn retarget(&mut self, target: f32) {
        self.target = target;
        if self.blocks_left > 0 {
            self.step_per_block = (target - self.value) / self.blocks_left as f32;
        } else if self.asked_ms.is_none() {
            self.value = target;
        }
    }

    /// Moves on by a block, and gives that block's first value and its step for each frame.
    #[inline(always)]
    fn advance(&mut self, frames: usize, rate: f32) -> (f32, Option<f32>) {
        self.value = dsp::flush(self.value);
        if let Some(ms) = self.asked_ms.take() {
            // Truncated, not rounded: a quarter of real patches sound different otherwise.
            self.blocks_left = ((ms * (rate / (1000 * frames) as f32)) as u32).max(1);
            self.step_per_block = (self.target - self.value) / self.blocks_left as f32;
        }
        if self.blocks_left == 0 {
            self.value = self.target;
            return (self.value, None);
        }
        let first = self.value;
        self.value += self.step_per_block;
        self.blocks_left -= 1;
        (first, Some(self.step_per_block / frames as f32))
    }

    #[inline(never)]
    fn fill_by_sample(&mut self, frames: usize, rate: f32, out: &mut [f32]) {
        for block in out.chunks_mut(frames) {
            let (mut value, step) = self.advance(frames, rate);
            for sample in block {
                *sample = value;
                value += step.unwrap_or(0.0);
            }
        }
    }
}

pub struct Line {
    ramp: Cell<BlockRamp>,
    time_ms: Cell<f32>,
    /// The block size of its canvas.
    block: Cell<usize>,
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
        Self { ramp: Cell::default(), time_ms: Cell::new(0.0), block: Cell::new(1) }
    }

    fn go(&self, cx: &mut MessageContext, target: f32) {
        let asked_ms = Some(self.time_ms.take()).filter(|&ms| ms > 0.0);
        if cx.world.is_replaying() {
            let mut ramp = self.ramp.get();
            ramp.retarget(target);
            return self.ramp.set(ramp);
        }
        let value = if asked_ms.is_some() { self.ramp.get().value } else { target };
        self.ramp.set(BlockRamp { value, target, asked_ms, ..BlockRamp::default() });
    }

    fn stop(&self, cx: &mut MessageContext) {
        let ramp = self.ramp.get();
        let value = if cx.world.is_replaying() { ramp.target } else { ramp.value };
        self.ramp.set(BlockRamp { value, target: value, ..BlockRamp::default() });
    }
}

impl Kernel for Line {
    const RUN_EXACT: Option<fn(Batch)> = Some(|batch| {
        let Format { frames, rate, .. } = batch.format;
        for (this, _, mut lane) in batch.objects::<Self>() {
            let mut line = this.ramp.get();
            if line.is_at_rest() {
                lane.output(0).set_constant(line.target);
            } else {
                line.fill_by_sample(frames, rate, lane.output(0).samples());
                this.ramp.set(line);
            }
        }
    });
    const SLEEP: Sleep = Sleep::OnceConstant;
    const WAKES_ON: Option<WakeReason> = Some(WakeReason::Ramp);
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.block.set(cx.format.frames);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let Format { frames, rate, .. } = batch.format;
        for (this, _, mut lane) in batch.objects::<Self>() {
            let mut line = this.ramp.get();
            if line.is_at_rest() {
                lane.output(0).set_constant(line.target);
                continue;
            }
            if this.block.get() < frames {
                line.fill_by_sample(this.block.get(), rate, lane.output(0).samples());
            } else {
                match line.advance(frames, rate) {
                    (value, None) => lane.output(0).set_constant(value),
                    (value, Some(step)) => {
                        ramp::accumulated(simd, value, step, lane.output(0).chunks())
                    }
                }
            }
            this.ramp.set(line);
        }
    }
}
