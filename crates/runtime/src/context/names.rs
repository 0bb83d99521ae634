//! Binding a box to names, and sending to them.

use crate::model::{MessageContext, Node, NodeContext};
use crate::parts::budget::Excess;
use crate::parts::names::{Binding, Role};
use santoor_patch::atom::{Message, Symbol};
use std::any::Any;
use std::fmt::Write;

impl MessageContext<'_> {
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
            self.world.checkpoint(0);
            if name.is_address() {
                self.world.send_to_host(name, message);
            }
            self.world.send_to(name, message) || name.is_address()
        };
        headroom.set(left + 1);
        reached
    }
}

impl<'a> NodeContext<'a> {
    /// Has messages to `name` arrive at this inlet, and lets [`NodeContext::find`] find the box.
    pub fn bind(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Private);
    }

    /// Like [`NodeContext::bind`], for the receivers and controls that OSC may reach too.
    pub fn listen(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Open);
    }

    pub fn monitor(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Monitor);
    }

    fn add_binding(&self, name: Symbol, inlet: usize, role: Role) {
        self.node.is_renamed.set(self.world.status.has_started.get());
        let binding = Binding { node: self.node.id, inlet: inlet as u32, role };
        // Nothing would unbind a deleted box again.
        if !self.node.is_deleted.get() {
            self.node.symbols.borrow_mut().push(name);
            self.world.names.bindings.borrow_mut().entry(name).or_default().push(binding);
        }
    }

    pub fn unbind(&self, name: Symbol) {
        self.node.is_renamed.set(self.world.status.has_started.get());
        if let Some(bindings) = self.world.names.bindings.borrow_mut().get_mut(&name) {
            let mut symbols = self.node.symbols.borrow_mut();
            for _ in bindings.extract_if(.., |binding| binding.node == self.node.id) {
                symbols
                    .iter()
                    .rposition(|symbol| *symbol == name)
                    .map(|at| symbols.swap_remove(at));
            }
        }
    }

    /// Whether the name was made from a `$0`, and goes with the file that this box is in.
    pub fn is_of_deleted_instance(&self, name: Symbol) -> bool {
        let file = self.enclosing().find(|canvas| canvas.scope.is_some());
        let is_deleted = file
            .and_then(|canvas| canvas.receiver(self.world))
            .is_some_and(|it| it.is_deleted.get());
        let mut zero = self.string();
        // Writing to a string cannot fail.
        let _ = write!(zero, "{}", self.scope().dollar_zero);
        is_deleted && self.world.names.is_private(name) && self.text(name).contains(&*zero)
    }

    pub fn is_bound(&self, name: Symbol) -> bool {
        name.is_address() || self.world.names.has_bindings(name)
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
