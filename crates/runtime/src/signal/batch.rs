//! What a [`Kernel`](super::Kernel) is handed: the nodes of one call, with their buffers.

use super::format::Format;
use crate::model::StepNodes;
use crate::model::downcast::TypedNodes;
use crate::model::{NodeContext, Object, Task, World};
use santoor_dsp::BLOCK;
use santoor_exec::pool::{AllPorts, Ports};
use std::ops::{Deref, DerefMut};

impl Task<'_> {
    #[inline(always)]
    pub fn batch<const FIXED_BLOCK: bool>(&mut self) -> Batch<'_> {
        let format =
            Format { frames: if FIXED_BLOCK { BLOCK } else { self.format.frames }, ..*self.format };
        let ports = self.pool.open::<FIXED_BLOCK>(self.wiring, self.on);
        Batch {
            world: self.world,
            format,
            ports,
            step_nodes: self.step_nodes,
            is_half_spectrum: self.wiring.is_half_spectrum,
        }
    }
}

/// The nodes of one kernel call, without those that are switched off or asleep.
pub struct Batch<'a> {
    pub world: &'a World,
    pub format: Format,
    ports: AllPorts<'a>,
    step_nodes: &'a StepNodes,
    is_half_spectrum: bool,
}

impl<'a> Batch<'a> {
    /// How much of each output has to be right. It is a multiple of 64, or the whole block.
    #[inline(always)]
    pub fn frames_read(&self) -> usize {
        let frames = self.format.frames;
        // The middle bin of a spectrum is read too.
        if self.is_half_spectrum { frames.min(frames / 2 + BLOCK) } else { frames }
    }

    /// Whether at least this many nodes have a first input that is not constant.
    #[inline(always)]
    pub fn has_varying(&self, nodes: usize) -> bool {
        self.ports.has_varying(nodes)
    }

    /// Each node with its object and context. Kernels with no state iterate over the batch itself.
    #[inline(always)]
    pub fn objects<T: Object>(self) -> Objects<'a, T> {
        if self.ports.are_packed() {
            self.step_nodes.prefetch();
        }
        self.seldom_read_objects()
    }

    /// The same for a kernel that reads few of the objects, which are so not fetched ahead.
    #[inline(always)]
    pub fn seldom_read_objects<T: Object>(self) -> Objects<'a, T> {
        Objects { members: self.step_nodes.members(self.world), batch: self }
    }
}

impl<'a> Iterator for Batch<'a> {
    type Item = Lane<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Lane<'a>> {
        Some(Lane { ports: self.ports.next()?.1 })
    }
}

pub struct Objects<'a, T> {
    batch: Batch<'a>,
    members: TypedNodes<'a, T>,
}

impl<'a, T: Object> Iterator for Objects<'a, T> {
    type Item = (&'a T, NodeContext<'a>, Lane<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let (index, ports) = self.batch.ports.next()?;
        let (node, object) = self.members.get(index)?;
        Some((object, NodeContext { world: self.batch.world, node }, Lane { ports }))
    }
}

/// One node of a batch.
pub struct Lane<'a> {
    pub ports: Ports<'a>,
}

impl Lane<'_> {
    /// The value of an input that is a scalar inlet.
    #[inline(always)]
    pub fn scalar(&self, input: usize) -> f32 {
        self.input(input).constant().unwrap_or(0.0)
    }
}

impl<'a> Deref for Lane<'a> {
    type Target = Ports<'a>;

    #[inline(always)]
    fn deref(&self) -> &Ports<'a> {
        &self.ports
    }
}

impl DerefMut for Lane<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.ports
    }
}
