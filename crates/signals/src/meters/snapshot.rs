//! `[snapshot~]` and `[vsnapshot~]`: one sample of a signal as a number.

use crate::prelude::*;

pub struct Snapshot {
    value: Cell<f32>,
}

class! {
    /// Turns a signal into a number on demand.
    Snapshot as "snapshot~" {
        new();
        inlets {
            /// The signal to sample.
            input: Signal {
                /// Sends the last sample of the block before.
                bang() => send,
                /// Sets the value until the next block.
                set(value: f32 = 0.0) => value.set,
            }
        }
        outlets {
            /// The sample.
            value,
        }
        state { value }
        hooks { signal: PlainKernel }
    }
}

impl Snapshot {
    fn new(_: &mut BuildContext) -> Self {
        Self { value: Cell::new(0.0) }
    }

    fn send(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.value.get());
    }
}

impl PlainKernel for Snapshot {
    const RUN_AHEAD: RunAhead = RunAhead::Always;
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let last = buffers.format.frames - 1;
        self.value.set(buffers.constant_input(0).unwrap_or_else(|| buffers.input(0)[last]));
    }
}

pub struct VSnapshot {
    block: StateCell<Vec<f32>>,
    taken: Cell<Time>,
}

class! {
    /// Like `[snapshot~]`, but picks the sample by the exact time of the bang, one block late.
    VSnapshot as "vsnapshot~" {
        new();
        inlets {
            /// The signal to sample.
            input: Signal {
                /// Sends the sample.
                bang() => send,
            }
        }
        outlets {
            /// The sample.
            value,
        }
        state { block, taken }
        hooks { signal: PlainKernel }
    }
}

impl VSnapshot {
    fn new(_: &mut BuildContext) -> Self {
        Self { block: StateCell::default(), taken: Cell::default() }
    }

    fn send(&self, cx: &mut MessageContext) {
        let index = (cx.sound_time().ms_since(self.taken.get())
            * f64::from(cx.format().rate / 1000.0)) as usize;
        let block = self.block.read(cx);
        let value = block.get(index).or(block.last()).copied();
        drop(block);
        cx.send_float(0, value.unwrap_or(0.0));
    }
}

impl PlainKernel for VSnapshot {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.block.edit(cx).resize(cx.format.frames, 0.0);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        self.block.edit(cx).copy_from_slice(buffers.input(0));
        self.taken.set(cx.sound_time());
    }
}
