//! Message wires. A send is a plain depth-first call along each wire, in the order they were made.
#![allow(unsafe_code)]

use super::handlers::{Delivery, Relay};
use super::{
    Handlers, LinkAddress, MessageContext, Node, NodeContext, Outlet, Target, WireLink, World,
};
use crate::id::NodeId;
use crate::parts::budget::{Excess, room_for_list};
use crate::parts::last_sent::{Content, LastSent};
use santoor_patch::atom::{Atom, Message, Symbol};
use std::cell::Cell;

// SAFETY: the address is followed only while its world is borrowed, and so on its thread.
unsafe impl Send for LinkAddress {}

impl Default for WireLink {
    fn default() -> Self {
        Self { target: Target::NOWHERE, next: None }
    }
}

fn is_used(wire: &&Cell<WireLink>) -> bool {
    !wire.get().target.node.is_null()
}

impl Node {
    #[inline(always)]
    fn outlet(&self, index: usize) -> Option<&Outlet> {
        match index.checked_sub(1) {
            None => Some(&self.first_outlet),
            Some(index) => self.other_outlets.get()?.get(index),
        }
    }

    fn outlets(&self) -> impl Iterator<Item = &Outlet> {
        (0..).map_while(|index| self.outlet(index))
    }

    /// Every box has one for outlet 0, which a control uses even if it only sends by name.
    pub fn last_sent(&self, outlet: usize) -> Option<&Cell<LastSent>> {
        Some(&self.outlet(outlet)?.last_sent)
    }
}

impl World {
    pub(crate) fn add_wire(
        &self,
        from: &Node,
        index: usize,
        to: NodeId,
        inlet: usize,
    ) -> Option<()> {
        let outlet = from.outlet(index).filter(|_| index < from.shape().outlets.len())?;
        let (to, last) =
            (self.node(to)?, outlet.last.get().map_or(&outlet.head, |last| self.link(last)));
        let wire = if !is_used(&last) {
            self.wires_of(outlet).find(|wire| !is_used(wire))?
        } else {
            if outlet.last.get().is_none() {
                let (first, target) =
                    (self.take_spare_link()?, Target::relay(from, &FAN_OUT, index));
                self.link(first).set(outlet.head.replace(WireLink { target, next: Some(first) }));
                outlet.last.set(Some(first));
            }
            let new = self.take_spare_link()?;
            self.link(outlet.last.replace(Some(new))?)
                .update(|old| WireLink { next: Some(new), ..old });
            self.link(new)
        };
        to.wires_in.update(|count| count + 1);
        self.names.begin_generation();
        wire.update(|old| WireLink { target: to.inlet(inlet), ..old });
        Some(())
    }

    /// Like [`World::add_wire`], for one that fires before the outlet's others.
    pub(crate) fn prepend_wire(
        &self,
        from: &Node,
        index: usize,
        to: NodeId,
        inlet: usize,
    ) -> Option<()> {
        self.add_wire(from, index, to, inlet)?;
        let outlet = from.outlet(index)?;
        let mut target = self.wires_of(outlet).filter(is_used).last()?.get().target;
        for wire in self.wires_of(outlet).filter(is_used) {
            target = wire.replace(WireLink { target, ..wire.get() }).target;
        }
        Some(())
    }

    /// Makes links ahead, so that so many can be taken with no allocation.
    pub(crate) fn reserve_links(&self, count: usize) {
        for link in (0..count).filter_map(|_| self.graph.wire_links.push(|_| Cell::default())) {
            let next = self.graph.spare_link.replace(Some(LinkAddress(link.into())));
            link.set(WireLink { next, ..WireLink::default() });
        }
    }

    /// Takes back the links that an outlet's removed wires have left. No send may be under way.
    pub(crate) fn free_unused_links(&self, from: &Node, index: usize) -> Option<()> {
        let outlet = from.outlet(index)?;
        let (first, last) = (outlet.head.get().next?, outlet.last.get()?);
        // A single wire needs no chain.
        let kept = self.wires_of(outlet).skip(1).filter(is_used).last();
        let unused = match kept {
            Some(kept) => kept.replace(WireLink { next: None, ..kept.get() }).next?,
            None => {
                outlet.head.set(WireLink { next: None, ..self.link(first).get() });
                first
            }
        };
        outlet.last.set(kept.map(|kept| LinkAddress(kept.into())));
        let next = self.graph.spare_link.replace(Some(unused));
        self.link(last).set(WireLink { next, ..WireLink::default() });
        Some(())
    }

    #[inline(always)]
    fn link(&self, address: LinkAddress) -> &Cell<WireLink> {
        // SAFETY: a world never moves, removes or mutably borrows a link.
        unsafe { address.0.as_ref() }
    }

    fn take_spare_link(&self) -> Option<LinkAddress> {
        let Some(spare) = self.graph.spare_link.get() else {
            return Some(LinkAddress(self.graph.wire_links.push(|_| Cell::default())?.into()));
        };
        self.graph.spare_link.set(self.link(spare).take().next);
        Some(spare)
    }

    fn wires_of<'a>(&'a self, outlet: &'a Outlet) -> impl Iterator<Item = &'a Cell<WireLink>> {
        let next = |wire: &&Cell<WireLink>| Some(self.link(wire.get().next?));
        std::iter::successors(next(&&outlet.head).or(Some(&outlet.head)), next)
    }

    fn node_at(&self, link: WireLink) -> Option<&Node> {
        // SAFETY: a world never moves or mutably borrows a node. It removes none while it is borrowed, and none
        // that is counted in `wires_in`, as the target of every wire is.
        unsafe { link.target.node.as_ref() }
    }

    /// The boxes and inlets that an outlet's message wires lead to, in the order that they fire.
    pub fn targets_of<'a>(
        &'a self,
        from: &'a Node,
        outlet: usize,
    ) -> impl Iterator<Item = (&'a Node, usize)> {
        let wires = from.outlet(outlet).into_iter().flat_map(|outlet| self.wires_of(outlet));
        wires.filter_map(|wire| Some((self.node_at(wire.get())?, wire.get().target.index)))
    }

    /// Notes for a reload what an outlet has sent.
    #[inline(always)]
    pub fn note_send(&self, last_sent: &Cell<LastSent>, content: Content) {
        last_sent.set(LastSent::new(self.sends.next(), content));
    }

    pub(crate) fn has_wire_from(&self, from: &Node, outlet: usize) -> bool {
        self.targets_of(from, outlet).next().is_some()
    }

    pub(crate) fn remove_wire(&self, from: &Node, outlet: usize, to: NodeId, inlet: usize) {
        if let Some(outlet) = from.outlet(outlet) {
            self.remove_wires(outlet, |node, at| (node.id, at) == (to, inlet));
        }
    }

    /// Unhooks all that a box sends to, even in the middle of a send.
    pub(crate) fn drop_wires(&self, from: &Node) {
        from.outlets().for_each(|outlet| self.remove_wires(outlet, |_, _| true));
    }

    pub(crate) fn drop_wires_to_deleted(&self, from: &Node) {
        for outlet in from.outlets() {
            self.remove_wires(outlet, |node, _| node.is_deleted.get());
        }
    }

    /// The later wires move up, which leaves the unused links at the end for the next wires.
    fn remove_wires(&self, outlet: &Outlet, is_chosen: impl Fn(&Node, usize) -> bool) {
        self.names.begin_generation();
        let mut places = self.wires_of(outlet);
        for wire in self.wires_of(outlet) {
            let link = wire.replace(WireLink { target: Target::NOWHERE, ..wire.get() });
            match self.node_at(link) {
                Some(node) if is_chosen(node, link.target.index) => {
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
        for outlet in from.outlets() {
            if let Some(last) = outlet.last.take() {
                let next = self.graph.spare_link.replace(outlet.head.take().next);
                self.link(last).set(WireLink { next, ..WireLink::default() });
            }
        }
    }

    #[inline(always)]
    fn leave_by(&self, outlet: &Outlet, delivery: Delivery<'_>) {
        self.note_send(&outlet.last_sent, Content::of(delivery.message));
        self.follow(outlet.head.get(), delivery);
    }

    /// Like [`World::leave_by`], and charges each box that it reaches.
    #[cold]
    #[inline(never)]
    fn leave_timed(&self, outlet: &Outlet, delivery: Delivery<'_>) {
        self.note_send(&outlet.last_sent, Content::of(delivery.message));
        let headroom = self.budget.headroom();
        for link in self.wires_of(outlet).map(Cell::get) {
            self.budget.set_headroom(headroom);
            self.node_at(link).inspect(|to| self.charged_to(to, || self.follow(link, delivery)));
        }
    }

    #[inline(always)]
    fn follow(&self, link: WireLink, delivery: Delivery<'_>) {
        // SAFETY: as in `node_at`. The head of a chain leads to the node that holds it.
        unsafe { link.target.deliver(self, delivery) }
    }
}

impl MessageContext<'_> {
    /// Sends a message out of an outlet. This box may be entered again before the call returns.
    #[inline(always)]
    pub fn send(&mut self, outlet: usize, message: Message<'_>) {
        self.pass_on(outlet, message.into());
    }

    #[inline(always)]
    pub(super) fn pass_on(&mut self, outlet: usize, delivery: Delivery<'_>) {
        if !self.world.budget.enter_outlet(self.headroom, delivery.message.atoms().len()) {
            self.hand_to(&CHECKED_OUTLET, outlet, delivery);
        } else if let Some(outlet) = self.node.outlet(outlet) {
            self.world.leave_by(outlet, delivery);
        }
    }

    #[inline(always)]
    pub fn send_bang(&mut self, outlet: usize) {
        self.send(outlet, Message::Bang);
    }

    #[inline(always)]
    pub fn send_float(&mut self, outlet: usize, value: impl Into<f64>) {
        self.send(outlet, Message::Float(value.into()));
    }

    #[inline(always)]
    pub fn send_symbol(&mut self, outlet: usize, symbol: Symbol) {
        self.send(outlet, Message::Symbol(symbol));
    }

    #[inline(always)]
    pub fn send_list(&mut self, outlet: usize, atoms: &[Atom]) {
        self.send(outlet, Message::List(atoms));
    }
}

/// For an outlet with a chain of wires. It is given the outlet's index.
static FAN_OUT: Handlers = Handlers::of_relay::<FanOut>();
struct FanOut;

impl Relay for FanOut {
    #[inline(always)]
    fn relay(NodeContext { world, node }: NodeContext<'_>, outlet: usize, delivery: Delivery<'_>) {
        let Some(first) = node.outlet(outlet).and_then(|outlet| outlet.head.get().next) else {
            return;
        };
        let (mut link, headroom) = (world.link(first).get(), world.budget.headroom());
        while let Some(next) = link.next {
            world.follow(link, delivery);
            world.budget.set_headroom(headroom);
            link = world.link(next).get();
        }
        world.follow(link, delivery);
    }
}

/// The rest of a send that may be at a limit. It is apart so that the usual one keeps nothing across a call.
static CHECKED_OUTLET: Handlers = Handlers::of_relay::<CheckedOutlet>();
struct CheckedOutlet;

impl Relay for CheckedOutlet {
    #[inline(always)]
    fn relay(cx: NodeContext<'_>, outlet: usize, delivery: Delivery<'_>) {
        if let Err(excess) = cx.world.check_send(delivery.message.atoms().len()) {
            cx.cut(excess);
        } else if cx.world.is_replaying() {
            let interceptor = cx.world.interceptor.borrow();
            interceptor.iter().for_each(|it| it.send(cx, outlet, delivery.message));
        } else if let Some(outlet) = cx.node.outlet(outlet) {
            if cx.world.telemetry.is_timing.get() && cx.world.times_send(cx.node) {
                cx.world.leave_timed(outlet, delivery);
            } else {
                cx.world.leave_by(outlet, delivery);
            }
        }
    }
}

impl World {
    /// Messages may be suspended here.
    fn check_send(&self, atoms: usize) -> Result<(), Excess> {
        // Whichever box gets the list may keep a copy.
        room_for_list(atoms, || self.is_out_of_memory())?;
        if self.budget.allowance() < 0 && !self.renew_allowance() {
            Err(Excess::Work)
        } else if self.budget.headroom().is_used_up_by_outlets() {
            Err(Excess::Depth)
        } else {
            Ok(())
        }
    }
}
