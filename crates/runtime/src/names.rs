//! Names. One symbol can stand for any number of receivers, arrays, buses and delay lines at once.

use crate::budget::Excess;
use crate::context::{Context, Site};
use crate::node::{Node, NodeId};
use crate::world::World;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::atom::{Message, Symbol};
use std::any::Any;
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Private,
    /// OSC may reach it too.
    Open,
    /// It gets what comes from anywhere, and does not count as a receiver.
    Overhearing,
}

#[derive(Clone, Copy)]
struct Binding {
    node: NodeId,
    inlet: u32,
    role: Role,
}

#[derive(Default)]
pub struct Names {
    /// Oldest first.
    bindings: RefCell<FxHashMap<Symbol, Vec<Binding>>>,
    /// The names that were made from a `$0`.
    pub(crate) private: RefCell<FxHashSet<Symbol>>,
}

impl World {
    /// Reaches everything of that name, newest first. False if there is nothing.
    #[inline]
    pub fn send_to(&self, name: Symbol, message: Message<'_>) -> bool {
        self.deliver(name, &message, false)
    }

    /// Like [`World::send_to`], but reaches only receivers and controls, and no `$0` name.
    pub fn send_from_network(&self, name: Symbol, message: Message<'_>) -> bool {
        !self.names.private.borrow().contains(&name) && self.deliver(name, &message, true)
    }

    pub fn has_bindings(&self, name: Symbol) -> bool {
        self.names
            .bindings
            .borrow()
            .get(&name)
            .is_some_and(|bindings| bindings.iter().any(|it| it.role != Role::Overhearing))
    }

    /// Visits the names that [`World::send_from_network`] reaches, in no particular order.
    pub fn visit_network_names(&self, mut visit: impl FnMut(Symbol)) {
        let private = self.names.private.borrow();
        for (name, bindings) in self.names.bindings.borrow().iter() {
            if bindings.iter().any(|binding| binding.role != Role::Private)
                && !private.contains(name)
            {
                visit(*name);
            }
        }
    }

    /// For each name, the boxes that have it and the inlets where its messages arrive.
    pub fn receivers(&self) -> FxHashMap<Symbol, Vec<(NodeId, usize)>> {
        let inlet = |binding: &Binding| (binding.node, binding.inlet as usize);
        let bindings = self.names.bindings.borrow();
        bindings
            .iter()
            .map(|(name, all)| {
                (*name, all.iter().filter(|it| it.role != Role::Overhearing).map(inlet).collect())
            })
            .collect()
    }

    /// Whether the name was made from a `$0`.
    pub fn is_private(&self, name: Symbol) -> bool {
        self.names.private.borrow().contains(&name)
    }

    /// Visits each name with its boxes, oldest first.
    pub fn visit_bindings(&self, mut visit: impl FnMut(Symbol, NodeId)) {
        for (name, bindings) in self.names.bindings.borrow().iter() {
            bindings.iter().for_each(|binding| visit(*name, binding.node));
        }
    }

    /// Gives the heirs of the boxes that were renamed in `old` the names that those had come to.
    pub fn inherit_names(&self, old: &Self, heir: impl Fn(NodeId) -> Option<NodeId>) {
        let heir = |id| self.node(heir(old.node(id).filter(|node| node.is_renamed.get())?.id)?);
        let mut renamed = old.nodes().filter_map(|node| heir(node.id)).peekable();
        if renamed.peek().is_none() {
            return;
        }
        renamed.for_each(|node| node.is_renamed.set(true));
        let mut names = self.names.bindings.borrow_mut();
        let stays =
            |binding: &Binding| self.node(binding.node).is_some_and(|node| !node.is_renamed.get());
        names.values_mut().for_each(|bindings| bindings.retain(stays));
        for (name, bindings) in old.names.bindings.borrow().iter() {
            for binding in bindings {
                if let Some(node) = heir(binding.node) {
                    names.entry(*name).or_default().push(Binding { node: node.id, ..*binding });
                }
            }
        }
    }

    pub(crate) fn unbind_deleted(&self) {
        let stays =
            |binding: &Binding| self.node(binding.node).is_some_and(|it| !it.is_deleted.get());
        self.names.bindings.borrow_mut().values_mut().for_each(|bindings| bindings.retain(stays));
    }

    fn deliver(&self, name: Symbol, message: &Message<'_>, from_network: bool) -> bool {
        let (mut left, mut reached) = (usize::MAX, false);
        while left > 0 {
            // A receiver may rename itself or others, so the list is looked up afresh for each.
            let binding = {
                let names = self.names.bindings.borrow();
                let Some(bindings) = names.get(&name).filter(|bindings| !bindings.is_empty())
                else {
                    break;
                };
                left = left.min(bindings.len()) - 1;
                bindings[left]
            };
            if let Some(node) =
                self.node(binding.node).filter(|_| binding.role != Role::Private || !from_network)
            {
                reached |= binding.role != Role::Overhearing;
                node.receive_lent(self, binding.inlet as usize, message);
            }
        }
        reached
    }
}

impl Context<'_> {
    /// Sends to everything of that name, and an address to the host too. False if there is nothing.
    #[inline]
    pub fn send_to(&mut self, name: Symbol, message: Message<'_>) -> bool {
        let headroom = &self.world.budget.name_headroom;
        let Some(left) = headroom.get().checked_sub(1) else {
            self.cut(Excess::Depth);
            return true;
        };
        headroom.set(left);
        let reached = !self.spend(1) || {
            if name.is_address() {
                self.world.send_to_host(name, message);
            }
            self.world.send_to(name, message) || name.is_address()
        };
        headroom.set(left + 1);
        reached
    }
}

impl<'a> Site<'a> {
    /// Has messages to `name` arrive at this inlet, and lets [`Site::find`] find the box.
    pub fn bind(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Private);
    }

    /// Like [`Site::bind`], for the receivers and controls that OSC may reach too.
    pub fn listen(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Open);
    }

    pub fn overhear(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Overhearing);
    }

    fn add_binding(&self, name: Symbol, inlet: usize, role: Role) {
        self.node.is_renamed.set(self.world.has_started.get());
        let binding = Binding { node: self.node.id, inlet: inlet as u32, role };
        self.world.names.bindings.borrow_mut().entry(name).or_default().push(binding);
    }

    pub fn unbind(&self, name: Symbol) {
        self.node.is_renamed.set(self.world.has_started.get());
        if let Some(bindings) = self.world.names.bindings.borrow_mut().get_mut(&name) {
            bindings.retain(|binding| binding.node != self.node.id);
        }
    }

    pub fn is_bound(&self, name: Symbol) -> bool {
        name.is_address() || self.world.has_bindings(name)
    }

    /// The oldest box of that name that offers a `T`.
    #[inline]
    pub fn find<T: Any>(&self, name: Symbol) -> Option<(&'a Node, &'a T)> {
        let world = self.world;
        world.names.bindings.borrow().get(&name)?.iter().find_map(|binding| {
            let node = world.node(binding.node)?;
            Some((node, node.shared()?))
        })
    }
}
