//! `[send~]` and `[receive~]`: one writer, and any number of readers.

use super::buffer::{Bus, BusRef};
use crate::prelude::*;
use crate::snake::channel_count;
use santoor_dsp as dsp;

#[derive(Default)]
pub struct SendSignal {
    bus: StateCell<Bus>,
    width: Cell<usize>,
}

class! {
    /// Offers a signal to any number of `[receive~]` boxes of the same name.
    SendSignal as "send~" | "s~" {
        new(name: Symbol = Symbol::EMPTY, channels: f32 = 1.0);
        inlets {
            /// The signal to offer.
            input: Signal {
                /// Changes the number of channels.
                channels(count: f32) => set_width,
            }
        }
        state { bus, width }
        hooks { signal: Kernel }
    }
}

impl SendSignal {
    fn new(cx: &mut BuildContext, name: Symbol, channels: f32) -> Self {
        cx.bind(name, 0);
        Self { bus: StateCell::default(), width: channel_count(channels).into() }
    }

    fn set_width(&self, cx: &mut MessageContext, channels: f32) {
        self.width.set(channel_count(channels));
        cx.world.replan();
    }
}

impl Kernel for SendSignal {
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        self.bus.edit(cx).edit_sample(call.frame, |_| dsp::flush(call.operands[0]));
        0.0
    }

    fn channels(&self, _: &NodeContext, _: usize) -> usize {
        self.width.get()
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::<Self>::default())
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        self.bus.edit(cx).fit(cx.format.frames);
        cx.changes(Resource::Send, Some(cx.node.id));
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, lane) in batch.objects::<Self>() {
            let mut bus = this.bus.edit(&cx);
            bus.constant = lane.input(0).constant().map(dsp::flush);
            if bus.constant.is_none() {
                copy_flushed(simd, lane.input(0).samples(), bus.chunks.as_flattened_mut());
            }
        }
    }
}

pub struct ReceiveSignal {
    pub(super) sender: BusRef,
}

class! {
    /// Gives the signal of the `[send~]` of the same name.
    ReceiveSignal as "receive~" | "r~" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// Chooses the source.
            control {
                /// Listens to another name.
                set(name: Symbol = Symbol::EMPTY) => set,
            }
        }
        outlets {
            /// The signal.
            out: Signal,
        }
        state { sender.name }
        hooks { signal: Kernel }
    }
}

impl ReceiveSignal {
    fn new(_: &mut BuildContext, name: Symbol) -> Self {
        Self { sender: BusRef::new(name) }
    }

    fn set(&self, cx: &NodeContext, name: Symbol) {
        self.sender.find::<SendSignal>(cx, name);
        cx.sync_channel_instances();
    }
}

impl Kernel for ReceiveSignal {
    const HAS_SAMPLE: bool = true;

    #[inline]
    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        self.sender
            .get::<SendSignal>(cx)
            .map_or(0.0, |sender| sender.bus.read(cx).sample(call.frame))
    }

    fn channels(&self, cx: &NodeContext, _: usize) -> usize {
        cx.find::<SendSignal>(self.sender.name.get()).map_or(1, |(_, sender)| sender.width.get())
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Some(Box::new(Self { sender: BusRef::new(Symbol::EMPTY) }))
    }

    fn prepare(&self, cx: &mut PrepareContext) {
        let primary = cx.primary().0.node.get::<Self>().unwrap_or(self);
        self.sender.find::<SendSignal>(cx, primary.sender.name.get());
        cx.shares(Resource::Send, self.sender.holder.get());
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, cx, mut lane) in batch.objects::<Self>() {
            match this.sender.get::<SendSignal>(&cx).map(|sender| sender.bus.read(&cx)).as_deref() {
                Some(Bus { constant: None, chunks }) => copy(simd, chunks, lane.output(0).chunks()),
                bus => lane.output(0).set_constant(bus.and_then(|bus| bus.constant).unwrap_or(0.0)),
            }
        }
    }
}
