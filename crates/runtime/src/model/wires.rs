//! Message wires. A send is a plain depth-first call along each wire, in the order they were made.
#![allow(unsafe_code)]

use super::{MessageContext, Node, NodeContext, World};
use super::{Outlet, WireLink};
use crate::id::NodeId;
use crate::parts::budget::Excess;
use santoor_patch::atom::{Atom, Message, Symbol};
use std::cell::Cell;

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
        let (outlet, to) = (from.outlets.get()?.get(outlet)?, self.node(to)?);
        let last = self.graph.wire_links.get(outlet.last.get()).unwrap_or(&outlet.first);
        let is_unused = |wire: &&Cell<WireLink>| wire.get().node.is_none();
        let wire = if is_unused(&last) {
            self.wires_of(outlet).find(is_unused)?
        } else {
            let next = self.take_spare_link()?;
            outlet.last.set(next);
            last.update(|old| WireLink { next, ..old });
            self.graph.wire_links.get(next)?
        };
        to.wires_in.update(|count| count + 1);
        wire.update(|old| WireLink { node: Some(to.into()), inlet: inlet as u32, next: old.next });
        Some(())
    }

    fn take_spare_link(&self) -> Option<u32> {
        let links = &self.graph.wire_links;
        let Some(index) = self.graph.spare_link.get() else {
            return links.push(|_| Cell::new(UNUSED)).map(|_| links.len() as u32 - 1);
        };
        self.graph
            .spare_link
            .set(Some(links.get(index)?.replace(UNUSED).next).filter(|&next| next != NONE));
        Some(index)
    }

    fn wires_of<'a>(&'a self, outlet: &'a Outlet) -> impl Iterator<Item = &'a Cell<WireLink>> {
        std::iter::successors(Some(&outlet.first), |wire| {
            self.graph.wire_links.get(wire.get().next)
        })
    }

    #[inline(always)]
    fn target(&self, link: WireLink) -> Option<&Node> {
        // SAFETY: a world never moves or mutably borrows a node. It removes none while it is borrowed, and none
        // that is counted in `wires_in`, as the target of every link is.
        link.node.map(|node| unsafe { node.as_ref() })
    }

    pub(crate) fn remove_wire(&self, from: &Node, outlet: usize, to: NodeId, inlet: usize) {
        if let Some(outlet) = from.outlets.get().and_then(|outlets| outlets.get(outlet)) {
            self.remove_wires(outlet, |node, at| (node.id, at) == (to, inlet));
        }
    }

    /// Unhooks all that a box sends to, even in the middle of a send.
    pub(crate) fn drop_wires(&self, from: &Node) {
        from.outlets
            .get()
            .into_iter()
            .flatten()
            .for_each(|outlet| self.remove_wires(outlet, |_, _| true));
    }

    pub(crate) fn drop_wires_to_deleted(&self, from: &Node) {
        for outlet in from.outlets.get().into_iter().flatten() {
            self.remove_wires(outlet, |node, _| node.is_deleted.get());
        }
    }

    /// The later wires move up, which leaves the unused links at the end for the next wires.
    fn remove_wires(&self, outlet: &Outlet, is_chosen: impl Fn(&Node, usize) -> bool) {
        let mut places = self.wires_of(outlet);
        for wire in self.wires_of(outlet) {
            let link = wire.replace(WireLink { node: None, ..wire.get() });
            match self.target(link) {
                Some(node) if is_chosen(node, link.inlet as usize) => {
                    node.wires_in.update(|count| count - 1)
                }
                Some(_) => {
                    _ = places
                        .next()
                        .inspect(|place| place.update(|old| WireLink { next: old.next, ..link }))
                }
                None => {}
            }
        }
    }

    /// Takes back the links of a node that is about to be removed.
    pub(super) fn free_wires(&self, from: &Node) {
        self.drop_wires(from);
        for outlet in from.outlets.get().into_iter().flatten() {
            if let Some(last) = self.graph.wire_links.get(outlet.last.replace(NONE)) {
                let spare = self.graph.spare_link.replace(Some(outlet.first.replace(UNUSED).next));
                last.set(WireLink { next: spare.unwrap_or(NONE), ..UNUSED });
            }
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
    fn along_wires(&mut self, index: usize, message: &Message<'_>, deliver: impl Fn(&Node, usize)) {
        let world = self.world;
        let Some(outlet) = self.node.outlets.get().and_then(|outlets| outlets.get(index)) else {
            return;
        };
        if let Err(excess) = world.budget.enter(*message, || world.is_out_of_memory()) {
            let cx = MessageContext::new(**self);
            return match *message {
                Message::Float(value) => cx.send_float_after_checkpoint(index, value, excess),
                _ => cx.send_after_checkpoint(index, message, excess),
            };
        }
        let follow = |wire: &Cell<WireLink>| {
            let link = wire.get();
            if let Some(node) = world.target(link) {
                deliver(node, link.inlet as usize);
            }
            link.next
        };
        // Outside the loop, the first wire gets a float straight from its register.
        let mut next = follow(&outlet.first);
        while let Some(wire) = world.graph.wire_links.get(next) {
            next = follow(wire);
        }
        world.budget.leave();
    }

    /// The rare end of a send. It is apart so that the usual one keeps nothing across a call.
    #[cold]
    #[inline(never)]
    fn send_after_checkpoint(self, index: usize, message: &Message<'_>, excess: Excess) {
        let world = self.world;
        let entered = match excess {
            Excess::Work if world.renew_allowance() => world.budget.nest(),
            _ => Err(excess),
        };
        if let Err(excess) = entered {
            return self.cut(excess);
        }
        let mut wire = self.node.outlets.get().and_then(|outlets| Some(&outlets.get(index)?.first));
        while let Some(link) = wire.map(Cell::get) {
            world
                .target(link)
                .inspect(|node| node.receive_by_ref(world, link.inlet as usize, message));
            wire = world.graph.wire_links.get(link.next);
        }
        world.budget.leave();
    }

    /// The same with the number in a register.
    #[cold]
    #[inline(never)]
    fn send_float_after_checkpoint(self, index: usize, value: f64, excess: Excess) {
        self.send_after_checkpoint(index, &Message::Float(value), excess);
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
