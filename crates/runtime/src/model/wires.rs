//! Message wires. A send is a plain depth-first call along each wire, in the order they were made.
#![allow(unsafe_code)]

use super::{MessageContext, Node, NodeContext, World};
use super::{Outlet, WireLink};
use crate::id::NodeId;
use santoor_patch::atom::{Atom, Message, Symbol};
use std::cell::Cell;
use std::ptr::NonNull;

const NONE: u32 = u32::MAX;
const UNUSED: WireLink = WireLink { node: None, inlet: 0, next: NONE };

// SAFETY: the address is followed only while its world is borrowed, and so on its thread.
unsafe impl Send for WireLink {}

impl Default for Outlet {
    fn default() -> Self {
        Self { first: Cell::new(UNUSED), last: Cell::new(NONE) }
    }
}

impl World {
    pub(crate) fn add_wire(
        &self,
        from: &Node,
        outlet: usize,
        to: NodeId,
        inlet: usize,
    ) -> Option<()> {
        let outlet = from.outlets.get()?.get(outlet)?;
        let link = WireLink { node: Some(self.node(to)?.into()), inlet: inlet as u32, next: NONE };
        let last = self.graph.wire_links.get(outlet.last.get()).unwrap_or(&outlet.first);
        let is_unused = |wire: &&Cell<WireLink>| wire.get().node.is_none();
        if is_unused(&last) {
            self.wires_of(outlet)
                .find(is_unused)?
                .update(|old| WireLink { next: old.next, ..link });
        } else {
            let next = self.graph.wire_links.len() as u32;
            self.graph.wire_links.push(|_| Cell::new(link))?;
            outlet.last.set(next);
            last.update(|old| WireLink { next, ..old });
        }
        Some(())
    }

    fn wires_of<'a>(&'a self, outlet: &'a Outlet) -> impl Iterator<Item = &'a Cell<WireLink>> {
        std::iter::successors(Some(&outlet.first), |wire| {
            self.graph.wire_links.get(wire.get().next)
        })
    }

    /// The later wires move up, which leaves an unused link at the end for the next wire.
    pub(crate) fn remove_wire(&self, from: &Node, outlet: usize, to: NodeId, inlet: usize) {
        let Some(outlet) = from.outlets.get().and_then(|outlets| outlets.get(outlet)) else {
            return;
        };
        let end = (self.node(to).map(NonNull::from), inlet as u32);
        let is_other = |wire: &&Cell<WireLink>| (wire.get().node, wire.get().inlet) != end;
        for wire in self.wires_of(outlet).skip_while(is_other) {
            let next = wire.get().next;
            wire.set(WireLink {
                next,
                ..self.graph.wire_links.get(next).map_or(UNUSED, Cell::get)
            });
        }
    }
}

impl NodeContext<'_> {
    /// Unhooks all that this box sends to, even in the middle of a send.
    pub(crate) fn drop_wires(&self) {
        for outlet in self.node.outlets.get().into_iter().flatten() {
            self.world
                .wires_of(outlet)
                .for_each(|wire| wire.update(|link| WireLink { node: None, ..link }));
        }
    }
}

impl MessageContext<'_> {
    /// Sends a message out of an outlet. This box may be entered again before the call returns.
    #[inline(always)]
    pub fn send(&mut self, outlet: usize, message: Message<'_>) {
        if let Message::Float(value) = message {
            return self.send_float(outlet, value);
        }
        let (world, message) = (self.world, &message);
        self.along_wires(outlet, message, |node, inlet| node.receive_by_ref(world, inlet, message));
    }

    /// Inlined, because a long cascade outgrows the processor's memory of where calls return to.
    #[inline(always)]
    fn along_wires(
        &mut self,
        outlet: usize,
        message: &Message<'_>,
        deliver: impl Fn(&Node, usize),
    ) {
        let world = self.world;
        let Some(outlet) = self.node.outlets.get().and_then(|outlets| outlets.get(outlet)) else {
            return;
        };
        if let Err(excess) = world.budget.enter(*message, || world.is_out_of_memory()) {
            return self.cut(excess);
        }
        let follow = |wire: &Cell<WireLink>| {
            let WireLink { node, inlet, next } = wire.get();
            if let Some(node) = node {
                // SAFETY: a world never moves, frees or mutably borrows a node, and this box's world is borrowed.
                deliver(unsafe { node.as_ref() }, inlet as usize);
            }
            next
        };
        // Outside the loop, the first wire gets a float straight from its register.
        let mut next = follow(&outlet.first);
        while let Some(wire) = world.graph.wire_links.get(next) {
            next = follow(wire);
        }
        world.budget.leave();
    }

    #[inline]
    pub fn send_bang(&mut self, outlet: usize) {
        self.send(outlet, Message::Bang);
    }

    #[inline(always)]
    pub fn send_float(&mut self, outlet: usize, value: impl Into<f64>) {
        let (world, value) = (self.world, value.into());
        self.along_wires(outlet, &Message::Float(value), move |node, inlet| {
            if let Some(object) = node.object() {
                object.receive_float(
                    MessageContext::new(NodeContext { world, node }),
                    inlet,
                    value,
                );
            }
        });
    }

    #[inline]
    pub fn send_symbol(&mut self, outlet: usize, symbol: Symbol) {
        self.send(outlet, Message::Symbol(symbol));
    }

    #[inline]
    pub fn send_list(&mut self, outlet: usize, atoms: &[Atom]) {
        self.send(outlet, Message::List(atoms));
    }
}
