//! The buffer of a bus, and the reference by which the other end finds it.

use crate::prelude::*;
use santoor_dsp::{Chunk, LANES};

/// One block that waits for its readers.
#[derive(Default)]
pub struct Bus {
    pub chunks: Vec<Chunk>,
    /// If set, it stands for the samples.
    pub constant: Option<f32>,
}

state_fields!(Bus { chunks }
    fn copy_from(&mut self, other: &Self) {
        self.chunks.copy_from(&other.chunks);
        self.constant = other.constant;
    }

    fn silence(&mut self) {
        self.chunks.fill([0.0; LANES]);
        self.constant = None;
    }
);

impl Bus {
    pub fn fit(&mut self, frames: usize) {
        self.chunks.resize(frames.div_ceil(LANES), [0.0; LANES]);
    }

    /// One sample of the block.
    #[inline]
    pub fn sample(&self, frame: usize) -> f32 {
        self.constant.or_else(|| self.chunks.as_flattened().get(frame).copied()).unwrap_or(0.0)
    }

    #[inline]
    pub fn edit_sample(&mut self, frame: usize, edit: impl FnOnce(f32) -> f32) {
        let samples = self.chunks.as_flattened_mut();
        self.constant.take().inspect(|&value| samples.fill(value));
        if let Some(sample) = samples.get_mut(frame) {
            *sample = edit(*sample);
        }
    }
}

/// The far end of a bus. As in Pd, it is looked up only on `set` and on a rebuild.
pub struct BusRef {
    pub name: Cell<Symbol>,
    pub holder: Cell<Option<NodeId>>,
}

impl BusRef {
    pub fn new(name: Symbol) -> Self {
        Self { name: Cell::new(name), holder: Cell::new(None) }
    }

    /// A channel instance pairs with the far end's instance for the same channel.
    pub fn find<T: Object + Declared + Kernel>(&self, cx: &NodeContext, name: Symbol) {
        let (class, frames, (_, channel)) = (T::CLASS.names[0], cx.format().frames, cx.primary());
        let found = cx.find::<T>(name).map(|(node, _)| NodeContext { node, ..*cx });
        let fitting = found.filter(|other| other.format().frames == frames);
        if found.is_none() && name != Symbol::EMPTY {
            cx.error(format_args!("there is no [{class} {}]", cx.text(name)));
        } else if found.is_some() && fitting.is_none() {
            cx.error(format_args!(
                "[{class} {}] has another block size; give both the same",
                cx.text(name)
            ));
        }
        self.name.set(name);
        let has_channel = |other: &NodeContext| {
            other.node.get::<T>().is_some_and(|it| channel < it.channels(other, 1))
        };
        self.holder
            .set(fitting.filter(has_channel).map(|other| other.channel_instance(channel).node.id));
    }

    #[inline(always)]
    pub fn get<'a, T: Object>(&self, cx: &NodeContext<'a>) -> Option<&'a T> {
        cx.world.node(self.holder.get()?)?.get()
    }
}
