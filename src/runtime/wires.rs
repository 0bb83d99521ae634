//! Message wires. A send is a plain depth-first call along each wire, in the order they were made.

use super::context::{Context, Site};
use super::node::{Node, NodeId};
use super::world::World;
use crate::atom::{Atom, Message, Symbol};
use std::cell::Cell;

const NONE: u32 = u32::MAX;
const UNUSED: Hop = Hop { node: NONE, inlet: 0, next: NONE };

/// One wire, and the index of its outlet's next. The first is kept in the outlet itself.
#[derive(Clone, Copy)]
pub struct Hop {
    node: u32,
    inlet: u32,
    next: u32,
}

pub struct Outlet {
    first: Cell<Hop>,
    last: Cell<u32>,
}

impl Default for Outlet {
    fn default() -> Self {
        Self { first: Cell::new(UNUSED), last: Cell::new(NONE) }
    }
}

impl World {
    pub(super) fn add_wire(
        &self,
        from: &Node,
        outlet: usize,
        to: NodeId,
        inlet: usize,
    ) -> Option<()> {
        let outlet = from.outlets.get()?.get(outlet)?;
        let hop = Hop { node: to.0, inlet: inlet as u32, next: NONE };
        let last = self.hops.get(outlet.last.get()).unwrap_or(&outlet.first);
        let is_unused = |wire: &&Cell<Hop>| wire.get().node == NONE;
        if is_unused(&last) {
            self.wires_of(outlet).find(is_unused)?.update(|old| Hop { next: old.next, ..hop });
        } else {
            let next = self.hops.len() as u32;
            self.hops.push(|_| Cell::new(hop))?;
            outlet.last.set(next);
            last.update(|old| Hop { next, ..old });
        }
        Some(())
    }

    fn wires_of<'a>(&'a self, outlet: &'a Outlet) -> impl Iterator<Item = &'a Cell<Hop>> {
        std::iter::successors(Some(&outlet.first), |wire| self.hops.get(wire.get().next))
    }

    /// The later wires move up, which leaves an unused hop at the end for the next wire.
    pub(super) fn remove_wire(&self, from: &Node, outlet: usize, to: NodeId, inlet: usize) {
        let Some(outlet) = from.outlets.get().and_then(|outlets| outlets.get(outlet)) else {
            return;
        };
        let is_other =
            |wire: &&Cell<Hop>| (wire.get().node, wire.get().inlet) != (to.0, inlet as u32);
        for wire in self.wires_of(outlet).skip_while(is_other) {
            let next = wire.get().next;
            wire.set(Hop { next, ..self.hops.get(next).map_or(UNUSED, Cell::get) });
        }
    }
}

impl Site<'_> {
    /// Unhooks all that this box sends to, even in the middle of a send.
    pub(super) fn drop_wires(&self) {
        for outlet in self.node.outlets.get().into_iter().flatten() {
            self.world
                .wires_of(outlet)
                .for_each(|wire| wire.update(|hop| Hop { node: NONE, ..hop }));
        }
    }
}

impl Context<'_> {
    /// Sends a message out of an outlet. This box may be entered again before the call returns.
    #[inline(always)]
    pub fn send(&mut self, outlet: usize, message: Message<'_>) {
        self.send_lent(outlet, &message);
    }

    /// Inlined, because a long cascade outgrows the processor's memory of where calls return to.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn send_lent(&mut self, outlet: usize, message: &Message<'_>) {
        let world = self.world;
        let Some(outlet) = self.node.outlets.get().and_then(|outlets| outlets.get(outlet)) else {
            return;
        };
        if let Err(excess) = world.budget.enter(*message) {
            return self.cut(excess);
        }
        let mut wire = &outlet.first;
        loop {
            let Hop { node, inlet, next } = wire.get();
            if let Some(node) = world.nodes.get(node) {
                node.receive_lent(world, inlet as usize, message);
            }
            let Some(following) = world.hops.get(next) else { break };
            wire = following;
        }
        world.budget.leave();
    }

    #[inline]
    pub fn send_bang(&mut self, outlet: usize) {
        self.send(outlet, Message::Bang);
    }

    #[inline]
    pub fn send_float(&mut self, outlet: usize, value: impl Into<f64>) {
        self.send(outlet, Message::Float(value.into()));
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
