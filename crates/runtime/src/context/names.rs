//! Binding a box to names.

use crate::model::NodeContext;
use crate::parts::names::{Binding, Role};
use santoor_patch::atom::Symbol;
use std::fmt::Write;

impl NodeContext<'_> {
    /// Has messages to `name` arrive at this inlet, and lets [`NodeContext::find`] find the box.
    pub fn bind(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Private);
    }

    /// Like [`NodeContext::bind`], for the receivers and controls that OSC may reach too.
    pub fn listen(&self, name: Symbol, inlet: usize) {
        self.add_binding(name, inlet, Role::Open);
    }

    /// Like [`NodeContext::listen`], for a box that does nothing but send what its first inlet gets out of its first
    /// outlet. A sender may do that in its place.
    pub fn listen_and_pass_on(&self, name: Symbol) {
        self.add_binding(name, 0, Role::Through);
    }

    /// Like [`NodeContext::listen`], but every box that has the name so far gets a message first.
    pub fn listen_last(&self, name: Symbol, inlet: usize) {
        self.listen(name, inlet);
        if let Some(bindings) = self.world.names.edit_bindings().get_mut(&name) {
            bindings.rotate_right(1);
        }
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
            self.world.names.edit_bindings().entry(name).or_default().push(binding);
        }
    }

    pub fn unbind(&self, name: Symbol) {
        self.node.is_renamed.set(self.world.status.has_started.get());
        if let Some(bindings) = self.world.names.edit_bindings().get_mut(&name) {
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
}
