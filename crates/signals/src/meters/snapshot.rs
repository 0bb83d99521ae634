//! `[snapshot~]` and `[vsnapshot~]`: one sample of a signal as a number.

use crate::prelude::*;

pub struct Snapshot {
    value: Cell<f32>,
    /// The channels after the first.
    further: StateCell<Vec<f32>>,
}

class! {
    /// Turns a signal into a number on demand, and several channels into a list.
    Snapshot as "snapshot~" {
        new();
        inlets {
            /// The signal to sample.
            input: Signal {
                /// Sends the last sample of the block before.
                bang() => send,
                /// Sets the values until the next block.
                set(value: f32 = 0.0, further_channels: &[Atom]) => set,
            }
        }
        outlets {
            /// The sample.
            value,
        }
        state { value, further }
        hooks { signal: PlainKernel }
    }
}

impl Snapshot {
    fn new(_: &mut BuildContext) -> Self {
        Self { value: Cell::new(0.0), further: StateCell::default() }
    }

    fn set(&self, cx: &mut MessageContext, first: f32, further: &[Atom]) {
        self.value.set(first);
        for (value, new) in self.further.edit(cx).iter_mut().zip(further) {
            *value = new.float().unwrap_or(0.0);
        }
    }

    fn send(&self, cx: &mut MessageContext) {
        if self.further.read(cx).is_empty() {
            return cx.send_float(0, self.value.get());
        }
        let mut values = cx.list();
        values.push(self.value.get().into());
        values.extend(self.further.read(cx).iter().map(|&value| Atom::from(value)));
        cx.send_list(0, &values);
    }
}

impl PlainKernel for Snapshot {
    const RUN_AHEAD: RunAhead = RunAhead::Always;
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn whole_wires(&self) -> Option<usize> {
        Some(0)
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        let further = cx.node.input_channels.get().saturating_sub(1);
        self.further.edit(cx).resize(further.into(), 0.0);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let last = buffers.format.frames - 1;
        let sample =
            |input| buffers.constant_input(input).unwrap_or_else(|| buffers.input(input)[last]);
        self.value.set(sample(0));
        for (value, input) in self.further.edit(cx).iter_mut().zip(1..buffers.input_count()) {
            *value = sample(input);
        }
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
