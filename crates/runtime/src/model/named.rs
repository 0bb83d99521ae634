//! Sends by name. Each box remembers what its last name led to, until any name is bound or unbound.
#![allow(unsafe_code)]

use super::handlers::{Delivery, Relay};
use super::{Handlers, MessageContext, NameLookup, Node, NodeContext, Target, World};
use crate::parts::budget::Excess;
use crate::parts::names::{Binding, Role};
use santoor_patch::atom::{Message, Symbol};
use std::any::Any;
use std::ptr::NonNull;

// SAFETY: the addresses are followed only while their world is borrowed, and so on its thread.
unsafe impl Send for NameLookup {}

impl NameLookup {
    /// No patch's names are of this generation.
    pub(super) const NONE: Self = Self {
        name: Symbol::EMPTY,
        generation: 0,
        target: Target::NOWHERE,
        bindings: NonNull::from_ref(&[]),
        is_bound: false,
        is_through: false,
    };
}

impl World {
    /// Reaches everything of that name, newest first. False if there is nothing.
    pub fn send_to(&self, name: Symbol, message: Message<'_>) -> bool {
        self.send_from_outside(name, message, false)
    }

    /// Like [`World::send_to`], but reaches only receivers and controls, and no `$0` name.
    pub fn send_from_network(&self, name: Symbol, message: Message<'_>) -> bool {
        !self.names.private.borrow().contains(&name) && self.send_from_outside(name, message, true)
    }

    fn send_from_outside(&self, name: Symbol, message: Message<'_>, from_network: bool) -> bool {
        let mut reached = false;
        self.visit_receivers(name, self.bindings_of(name), |node, binding| {
            if binding.role != Role::Private || !from_network {
                reached |= binding.role != Role::Monitor;
                if self.telemetry.is_timing.get() {
                    self.receive_timed(node, binding, message);
                } else {
                    node.receive(self, binding.inlet as usize, message);
                }
            }
        });
        reached
    }

    #[cold]
    #[inline(never)]
    fn receive_timed(&self, node: &Node, binding: Binding, message: Message<'_>) {
        self.charged_to(node, || node.receive(self, binding.inlet as usize, message));
    }

    /// Visits each box of that name with its inlet, newest first.
    pub fn visit_named(&self, name: Symbol, mut visit: impl FnMut(&Node, usize)) {
        self.visit_receivers(name, self.bindings_of(name), |node, binding| {
            visit(node, binding.inlet as usize)
        });
    }

    /// Valid until the generation of the names changes.
    #[inline(always)]
    fn bindings_of(&self, name: Symbol) -> NonNull<[Binding]> {
        self.names.bindings().get(&name).map_or(&[][..], Vec::as_slice).into()
    }

    #[cold]
    #[inline(never)]
    fn changed_bindings_of(&self, name: Symbol) -> NonNull<[Binding]> {
        self.bindings_of(name)
    }

    /// Newest first. `bindings` must be of the present generation.
    #[inline(always)]
    fn visit_receivers(
        &self,
        name: Symbol,
        mut bindings: NonNull<[Binding]>,
        mut visit: impl FnMut(&Node, Binding),
    ) {
        let (mut left, mut generation) = (bindings.len(), self.names.generation());
        while left > 0 {
            left -= 1;
            // SAFETY: no binding has changed since they were looked up.
            let binding = unsafe { bindings.as_ref() }[left];
            if let Some(node) = self.node(binding.node) {
                visit(node, binding);
            }
            // A receiver may rename itself or others.
            if generation != self.names.generation() {
                (bindings, generation) = (self.changed_bindings_of(name), self.names.generation());
                left = left.min(bindings.len());
            }
        }
    }
}

impl<'a> NodeContext<'a> {
    #[inline(always)]
    fn remembers(self, name: Symbol) -> bool {
        let last = self.node.last_lookup.get();
        last.name == name && last.generation == self.world.names.generation()
    }

    #[inline(always)]
    fn look_up(self, name: Symbol) -> NameLookup {
        if !self.remembers(name) {
            self.remember(name);
        }
        self.node.last_lookup.get()
    }

    #[inline(never)]
    fn remember(self, name: Symbol) {
        let (bindings, generation) = (self.world.bindings_of(name), self.world.names.generation());
        // SAFETY: they have only just been looked up.
        let all = unsafe { bindings.as_ref() };
        let is_bound = name.is_address() || all.iter().any(|binding| binding.role != Role::Monitor);
        let target = match all {
            _ if name.is_address() => Target::relay(self.node, &BROADCAST, 0),
            [] => Target::NOWHERE,
            [only] => (self.world.node(only.node))
                .map_or(Target::NOWHERE, |node| node.inlet(only.inlet as usize)),
            _ => Target::relay(self.node, &BROADCAST, 0),
        };
        let is_through = matches!(all, [Binding { role: Role::Through, .. }])
            && !name.is_address()
            && !target.node.is_null();
        self.node.last_lookup.set(NameLookup {
            name,
            generation,
            target,
            bindings,
            is_bound,
            is_through,
        });
    }

    /// Reaches all of that name, and charges each of them.
    #[cold]
    #[inline(never)]
    fn send_timed(self, name: Symbol, message: Message<'_>) {
        let world = self.world;
        if name.is_address() {
            world.send_to_host(name, message);
        }
        world.send_to(name, message);
    }

    #[inline(always)]
    pub fn is_bound(self, name: Symbol) -> bool {
        self.look_up(name).is_bound
    }

    /// The oldest box of that name that offers a `T`.
    #[inline]
    pub fn find<T: Any>(self, name: Symbol) -> Option<(&'a Node, &'a T)> {
        // SAFETY: they are of the present generation, and nothing here changes any.
        let bindings = unsafe { self.look_up(name).bindings.as_ref() };
        bindings.iter().find_map(|binding| {
            let node = self.world.node(binding.node)?;
            Some((node, node.shared()?))
        })
    }
}

impl MessageContext<'_> {
    /// Sends to everything of that name, and an address to the host too.
    #[inline(always)]
    pub fn send_to(&mut self, name: Symbol, message: Message<'_>) {
        let (world, last) = (self.world, &self.node.last_lookup);
        if world.budget.enter_name(self.headroom) && self.remembers(name) {
            let NameLookup { target, is_through, .. } = last.get();
            if is_through {
                // SAFETY: it is a node's, and the generation goes up when any node is removed.
                let node = unsafe { &*target.node };
                MessageContext::new(NodeContext { world, node }).send(0, message);
            } else {
                // SAFETY: the generation goes up when any node is removed.
                unsafe { target.deliver(world, message.into()) }
            }
        } else {
            if !self.remembers(name) {
                last.set(NameLookup { name, generation: 0, ..last.get() });
            }
            self.hand_to(&CHECKED_NAME, 0, message.into());
        }
    }

    /// The same, and false if there is nothing of that name.
    pub fn try_send_to(&mut self, name: Symbol, message: Message<'_>) -> bool {
        let is_bound = self.is_bound(name);
        self.send_to(name, message);
        is_bound
    }
}

/// The rest of a send that is at a limit, or whose name has yet to be looked up. The name is the sender's last.
static CHECKED_NAME: Handlers = Handlers::of_relay::<CheckedName>();
struct CheckedName;

impl Relay for CheckedName {
    #[inline(always)]
    fn relay(cx: NodeContext<'_>, _: usize, delivery: Delivery<'_>) {
        let (name, budget) = (cx.node.last_lookup.get().name, &cx.world.budget);
        if budget.headroom().is_used_up_by_names() {
            cx.cut(Excess::Depth);
        } else if cx.world.is_replaying() {
            let interceptor = cx.world.interceptor.borrow();
            interceptor.iter().for_each(|it| it.send_to(cx, name, delivery.message));
        } else if cx.spend(0) {
            cx.world.checkpoint(0);
            if cx.world.telemetry.is_timing.get() && cx.world.times_send(cx.node) {
                return cx.send_timed(name, delivery.message);
            }
            // SAFETY: it is of the present generation, which goes up when any node is removed.
            unsafe { cx.look_up(name).target.deliver(cx.world, delivery) }
        }
    }
}

/// For the sender's last name, if that is an address or has several receivers.
static BROADCAST: Handlers = Handlers::of_relay::<Broadcast>();
struct Broadcast;

impl Relay for Broadcast {
    #[inline(always)]
    fn relay(cx: NodeContext<'_>, _: usize, delivery: Delivery<'_>) {
        let (world, name) = (cx.world, cx.node.last_lookup.get().name);
        let headroom = world.budget.headroom();
        if name.is_address() {
            world.send_to_host(name, delivery.message);
        }
        world.visit_receivers(
            name,
            cx.look_up(name).bindings,
            #[inline(always)]
            |node, binding| {
                if binding.role == Role::Through {
                    MessageContext { cx: NodeContext { world, node }, headroom }
                        .pass_on(0, delivery);
                } else {
                    world.budget.set_headroom(headroom);
                    node.deliver(world, binding.inlet as usize, delivery);
                }
            },
        );
    }
}
