//! Delivers a message to everything that has a name.

use crate::model::World;
use crate::parts::names::Role;
use santoor_patch::atom::{Message, Symbol};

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
                reached |= binding.role != Role::Monitor;
                node.receive_by_ref(self, binding.inlet as usize, message);
            }
        }
        reached
    }
}
