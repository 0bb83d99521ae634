//! `[tabsend~]` and `[tabreceive~]`, which write and read the start of an array in every block.

use super::common::{
    copy_padded, made_from_an_array_name, one_array_for_each_channel, set_to_an_array,
};
use crate::prelude::*;
use santoor_runtime::shared::table::{Table, TableRef};

pub struct TabSend {
    table: TableRef,
}

class! {
    /// Writes each block of a signal over the start of an array.
    TabSend as "tabsend~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// The signal to write.
            input: Signal {
                /// Writes to other arrays, a channel to each.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        state { table.name, table.further }
        hooks { signal: Kernel }
    }
}

impl Kernel for TabSend {
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        if let Some(table) = self.table.get(cx)
            && let Some(sample) = table.samples.edit_range(cx, call.frame, 1).get_mut(call.frame)
        {
            *sample = santoor_dsp::flush(call.operands[0]);
        }
        0.0
    }

    one_array_for_each_channel!(prepare_to_write);

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, lane) in batch.objects::<Self>() {
            if let Some(table) = this.table.get(&cx) {
                let block = lane.input(0).samples();
                copy_flushed(simd, block, &mut table.samples.edit_range(&cx, 0, block.len()));
            }
        }
    }
}

pub struct TabReceive {
    table: TableRef,
}

class! {
    /// Gives the start of an array as every block of a signal.
    TabReceive as "tabreceive~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Chooses the array.
            control {
                /// Reads other arrays, a channel for each.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        outlets {
            /// The array's start, with zeros if it is shorter than a block.
            out: Signal,
        }
        state { table.name, table.further }
        hooks { signal: Kernel }
    }
}

impl Kernel for TabReceive {
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        let sample =
            |table: &Table| table.samples.read_range(cx, call.frame, 1).get(call.frame).copied();
        self.table.get(cx).and_then(sample).unwrap_or(0.0)
    }

    one_array_for_each_channel!(prepare_to_read);

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, cx, mut lane) in batch.objects::<Self>() {
            match this.table.get(&cx) {
                Some(table) => {
                    copy_padded(&table.samples.read_range(&cx, 0, frames), lane.output(0).samples())
                }
                None => lane.silence(),
            }
        }
    }
}

made_from_an_array_name!(TabSend, TabReceive);
set_to_an_array!(TabSend, TabReceive);
