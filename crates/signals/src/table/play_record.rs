//! `[tabplay~]` and `[tabwrite~]`, which go through an array once, sample for sample.

use super::common::{copy_padded, one_array_for_each_channel};
use crate::prelude::*;
use santoor_runtime::shared::table::TableRef;

/// A position that no array reaches.
const STOPPED: usize = usize::MAX;

/// A box and its channel instances.
fn each_channel<'a, T: Object>(
    cx: NodeContext<'a>,
    table: &TableRef,
) -> impl Iterator<Item = &'a T> + use<'a, T> {
    (0..table.channels(&cx)).filter_map(move |channel| cx.channel_instance(channel).node.get())
}

pub struct TabPlay {
    table: TableRef,
    position: Cell<usize>,
    end: Cell<usize>,
    /// Whether the bang for the longest of several arrays has yet to come.
    is_awaited: Cell<bool>,
}

class! {
    /// Plays an array once, sample for sample.
    TabPlay as "tabplay~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// Starts and stops it.
            control {
                /// Plays from a position, for a number of samples or to the end. A bang plays it all.
                list(start: f32 = 0.0, length: f32 = 0.0) => play,
                /// Stops without a bang.
                stop() => stop,
                /// Stops, and chooses other arrays, a channel for each.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        outlets {
            /// The sound.
            out: Signal,
            /// Bangs at the end.
            done,
        }
        state { table.name, table.further, position, end, is_awaited }
        hooks { signal: Kernel, tick: announce, end_notes: stop }
    }
}

impl TabPlay {
    fn new(cx: &mut BuildContext, array: Symbol, further: &[Atom]) -> Self {
        let (position, end) = (Cell::new(STOPPED), Cell::new(STOPPED));
        Self {
            table: TableRef::for_channels(cx, array, further),
            position,
            end,
            is_awaited: Cell::new(false),
        }
    }

    fn play(&self, cx: &mut MessageContext, start: f32, length: f32) {
        let end =
            if length >= 1.0 { (start as usize).saturating_add(length as usize) } else { STOPPED };
        for channel in each_channel::<Self>(**cx, &self.table) {
            channel.position.set(start as usize);
            channel.end.set(end);
        }
        self.is_awaited.set(true);
    }

    fn stop(&self, cx: &mut MessageContext) {
        each_channel::<Self>(**cx, &self.table).for_each(|channel| channel.position.set(STOPPED));
    }

    fn announce(&self, cx: &mut MessageContext) {
        let (node_cx, _) = cx.primary();
        let primary = node_cx.node.get::<Self>().unwrap_or(self);
        let is_over =
            each_channel::<Self>(node_cx, &primary.table).all(|it| it.position.get() == STOPPED);
        if primary.table.channels(cx) == 1 || is_over && primary.is_awaited.take() {
            cx.on_behalf_of(node_cx.node).send_bang(1);
        }
    }
}

impl Kernel for TabPlay {
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    one_array_for_each_channel!(prepare_to_read, position: Cell::new(STOPPED), end: Cell::new(STOPPED), is_awaited: Cell::new(false));

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let table = this
                .table
                .get(&cx)
                .map(|table| table.samples.read_range(&cx, this.position.get(), frames));
            let left = table.as_ref().and_then(|samples| {
                samples.get(this.position.get()..this.end.get().min(samples.len()))
            });
            let Some(left @ [_, ..]) = left else {
                lane.silence();
                continue;
            };
            copy_padded(left, lane.output(0).samples());
            if left.len() > frames {
                this.position.set(this.position.get() + frames);
            } else {
                this.position.set(STOPPED);
                cx.defer_tick();
            }
        }
    }
}

pub struct TabWrite {
    table: TableRef,
    position: Cell<usize>,
}

class! {
    /// Records a signal into an array, until that is full.
    TabWrite as "tabwrite~" {
        new(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]);
        inlets {
            /// The signal to record.
            input: Signal {
                /// Records from the array's start.
                bang(position: f32 = 0.0) => start,
                /// Records from a position, in samples.
                start(position: f32 = 0.0) => start,
                /// Stops recording.
                stop() => stop,
                /// Stops, and chooses other arrays, a channel to each.
                set(array: Symbol = Symbol::EMPTY, further_channels: &[Atom]) => set,
            }
        }
        state { table.name, table.further, position }
        hooks { signal: Kernel }
    }
}

impl TabWrite {
    fn new(cx: &mut BuildContext, array: Symbol, further: &[Atom]) -> Self {
        Self { table: TableRef::for_channels(cx, array, further), position: Cell::new(STOPPED) }
    }

    fn start(&self, cx: &mut MessageContext, position: f32) {
        each_channel::<Self>(**cx, &self.table).for_each(|it| it.position.set(position as usize));
    }

    fn stop(&self, cx: &mut MessageContext) {
        each_channel::<Self>(**cx, &self.table).for_each(|it| it.position.set(STOPPED));
    }
}

impl Kernel for TabWrite {
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        let position = self.position.get();
        if let Some(table) = self.table.get(cx).filter(|_| position != STOPPED) {
            let mut samples = table.samples.edit_range(cx, position, 1);
            self.position.set(if position + 1 < samples.len() { position + 1 } else { STOPPED });
            if let Some(sample) = samples.get_mut(position) {
                *sample = santoor_dsp::flush(call.operands[0]);
            }
        }
        0.0
    }

    one_array_for_each_channel!(prepare_to_write, position: Cell::new(STOPPED));

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, cx, lane) in
            batch.objects::<Self>().filter(|(this, ..)| this.position.get() != STOPPED)
        {
            let Some(table) = this.table.get(&cx) else { continue };
            let mut samples = table.samples.edit_range(&cx, this.position.get(), frames);
            let room = samples.get_mut(this.position.get()..).unwrap_or_default();
            copy_flushed(simd, lane.input(0).samples(), room);
            this.position.set(if room.len() > frames {
                this.position.get() + frames
            } else {
                STOPPED
            });
        }
    }
}

/// Defines the method for the `set` message. As in Pd, one with no name leaves the position as it is.
macro_rules! stop_at_another_array {
    ($($type:ty),+) => {$(
        impl $type {
            fn set(&self, cx: &mut MessageContext, array: Symbol, further: &[Atom]) {
                self.table.set_all(cx, array, further);
                if array != Symbol::EMPTY {
                    self.stop(cx);
                }
            }
        }
    )+};
}

stop_at_another_array!(TabPlay, TabWrite);
