//! Message wires. A send is a plain depth-first call along each wire, in the order they were made.

use super::context::Context;
use super::node::{Node, NodeId};
use super::world::World;
use crate::atom::{Atom, Message, Symbol};
use std::cell::Cell;

const NONE: u32 = u32::MAX;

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
        Self { first: Cell::new(Hop { node: NONE, inlet: 0, next: NONE }), last: Cell::new(NONE) }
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
        if outlet.first.get().node == NONE {
            outlet.first.set(hop);
        } else {
            let next = self.hops.len() as u32;
            self.hops.push(|_| Cell::new(hop))?;
            let previous = self.hops.get(outlet.last.replace(next)).unwrap_or(&outlet.first);
            previous.set(Hop { next, ..previous.get() });
        }
        Some(())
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
