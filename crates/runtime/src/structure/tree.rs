//! Walks from a canvas to its boxes, and from a box to the canvases inside it.

use super::block::Block;
use super::clone::Cloner;
use super::subpatch::Subpatch;
use crate::class::table::PortKind;
use crate::id::NodeId;
use crate::model::{Node, World};
use crate::parts::canvas::Canvas;
use std::cell::RefCell;
use std::cmp::Reverse;

impl Canvas {
    /// Ports go by x; of two at the same x, the newer is on the left.
    pub(crate) fn sort_ports(&self, world: &World) {
        for ports in [&self.inlets, &self.outlets] {
            ports.borrow_mut().sort_by_key(|&port| {
                world.node(port).map(|node| (node.position.x, Reverse(node.birth)))
            });
        }
    }

    /// What the canvas looks like as a box: the kinds of its inlets, and of its outlets.
    pub(crate) fn port_kinds(&self, world: &World) -> [Vec<PortKind>; 2] {
        [&self.inlets, &self.outlets].map(|ports| {
            let is_signal = |&port: &NodeId| world.node(port).is_some_and(|node| node.is_signal());
            let kind = |port| if is_signal(port) { PortKind::Signal } else { PortKind::Control };
            ports.borrow().iter().map(kind).collect()
        })
    }

    pub fn block<'a>(&self, world: &'a World) -> Option<(&'a Node, &'a Block)> {
        let node = world.node(self.block.get()?)?;
        Some((node, node.get()?))
    }

    /// Holds no borrow between boxes, so that a box may add others. One that is inserted earlier repeats none.
    pub fn nodes<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Node> {
        let mut last: Option<(usize, NodeId)> = None;
        std::iter::from_fn(move || {
            let boxes = self.boxes.borrow();
            let index = last.map_or(0, |(index, id)| {
                let moved = || boxes.iter().position(|other| *other == id);
                1 + if boxes.get(index) == Some(&id) { index } else { moved().unwrap_or(index) }
            });
            last = Some((index, *boxes.get(index)?));
            world.node(boxes[index])
        })
    }

    pub fn receiver<'a>(&self, world: &'a World) -> Option<&'a Node> {
        world.node(self.receiver.get()?)
    }
}

impl Node {
    /// The canvases inside this box: one for a subpatch or abstraction, many for a clone.
    pub fn canvases<'a>(&'a self, world: &'a World) -> impl Iterator<Item = &'a Canvas> {
        let single = self.get::<Subpatch>().map(|subpatch| subpatch.canvas);
        let copies = self.get::<Cloner>().into_iter().flat_map(Cloner::instances);
        single.into_iter().chain(copies).map(|id| world.canvas(id))
    }

    /// How many [canvases](Node::canvases) are inside it.
    pub fn copies(&self) -> usize {
        self.get().map_or(usize::from(self.get::<Subpatch>().is_some()), Cloner::count)
    }

    /// Message wires go straight to a subpatch's port boxes.
    pub(crate) fn through_port<'a>(
        &'a self,
        world: &'a World,
        port: usize,
        side: fn(&Canvas) -> &RefCell<Vec<NodeId>>,
    ) -> (&'a Self, usize) {
        let inner = self.get::<Subpatch>().and_then(|subpatch| {
            world.node(*side(world.canvas(subpatch.canvas)).borrow().get(port)?)
        });
        inner.map_or((self, port), |inner| (inner, 0))
    }

    pub fn is_signal(&self) -> bool {
        self.object().is_some_and(|object| object.signal().is_some())
    }
}
