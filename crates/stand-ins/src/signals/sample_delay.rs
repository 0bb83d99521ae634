//! `[z~]`.

use santoor_dsp::BLOCK;
use santoor_dsp::delay::DelayLine;
use santoor_dsp::vector::*;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Batch, Kernel, PrepareContext, RunAhead};

pub const CLASSES: &[&Class] = &[SampleDelay::CLASS];

struct SampleDelay {
    frames: Cell<u32>,
    /// The most that one call computes. It is 0 until the first plan.
    block: Cell<usize>,
    line: StateCell<DelayLine>,
}

class! {
    /// Delays a signal by a whole number of samples.
    SampleDelay as "z~" | "zexy/z~" {
        new(samples: f32 = 1.0);
        inlets {
            /// The signal to delay.
            input: Signal {
                /// Sets the delay, as the right inlet does.
                float(samples: f32) => set_delay,
                /// Drops what it holds.
                clear() => clear,
            }
            /// The delay.
            samples {
                /// Sets it. A change drops what it holds.
                float(samples: f32) => set_delay,
            }
        }
        outlets {
            /// The delayed signal.
            out: Signal,
        }
        state { frames, line }
        hooks { signal: Kernel }
    }
}

impl SampleDelay {
    fn new(_: &mut BuildContext, samples: f32) -> Self {
        Self { frames: Cell::new(samples as u32), block: Cell::new(0), line: StateCell::default() }
    }

    fn set_delay(&self, cx: &mut MessageContext, samples: f32) {
        let frames = samples as u32;
        if frames != self.frames.get() && (self.block.get() == 0 || self.make_room(cx, frames)) {
            self.frames.set(frames);
            self.clear(cx);
        }
    }

    fn clear(&self, cx: &mut MessageContext) {
        let held = self.line.read(cx).reach;
        if cx.spend_on_moving(held) {
            self.line.edit(cx).samples.fill(0.0);
        }
    }

    /// The line only grows, and by doubling, so that a delay which keeps changing soon stops allocating.
    fn make_room(&self, cx: &NodeContext, frames: u32) -> bool {
        let (block, held) = (self.block.get(), self.line.read(cx).reach);
        let needed = (frames as usize).saturating_add(block);
        if needed <= held {
            return true;
        }
        let reach = needed.max(held.saturating_mul(2));
        let has_room = cx.may_resize(held, reach);
        if has_room {
            self.line.rebuild(cx, reach, || {
                let mut line = DelayLine::default();
                line.fit(reach, block);
                line
            });
        }
        has_room
    }
}

impl Kernel for SampleDelay {
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.block.set(cx.format.frames.max(BLOCK));
        self.make_room(cx, self.frames.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let block = batch.format.frames;
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let mut line = this.line.edit(&cx);
            let back = (this.frames.get() as usize).saturating_add(block);
            if back > line.reach {
                lane.silence();
                continue;
            }
            line.write(simd, lane.input(0).samples());
            line.read(simd, back, lane.output(0).samples());
        }
    }
}
