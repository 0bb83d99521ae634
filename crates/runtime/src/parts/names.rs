//! Names. One symbol can stand for any number of receivers, arrays, buses and delay lines at once.

use crate::id::NodeId;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::atom::Symbol;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::hash_map::Entry;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    Private,
    /// OSC may reach it too.
    Open,
    /// It is open, and sends all that it gets out of its first outlet.
    Through,
    /// It gets what comes from anywhere, and does not count as a receiver.
    Monitor,
}

#[derive(Clone, Copy)]
pub(crate) struct Binding {
    pub node: NodeId,
    pub inlet: u32,
    pub role: Role,
}

pub(crate) type Bindings = FxHashMap<Symbol, Vec<Binding>>;

pub struct Names {
    /// Oldest first.
    bindings: RefCell<Bindings>,
    /// Goes up whenever a name or an outlet may have come to lead elsewhere. It is never 0.
    generation: Cell<u64>,
    /// The names that were made from a `$0`.
    pub(crate) private: RefCell<FxHashSet<Symbol>>,
}

impl Default for Names {
    fn default() -> Self {
        Self { bindings: RefCell::default(), generation: Cell::new(1), private: RefCell::default() }
    }
}

impl Names {
    #[inline(always)]
    pub(crate) fn bindings(&self) -> Ref<'_, Bindings> {
        self.bindings.borrow()
    }

    /// The only way to change them, so that no box uses an old lookup.
    pub(crate) fn edit_bindings(&self) -> RefMut<'_, Bindings> {
        self.begin_generation();
        self.bindings.borrow_mut()
    }

    pub(crate) fn begin_generation(&self) {
        self.generation.update(|count| count + 1);
    }

    /// It differs whenever a name or an outlet may have come to lead elsewhere, or DSP has been switched.
    #[inline(always)]
    pub fn generation(&self) -> u64 {
        self.generation.get()
    }

    /// Whether anything has been bound to it.
    pub(crate) fn is_known(&self, name: Symbol) -> bool {
        self.bindings().contains_key(&name)
    }

    /// A name that is left with none is forgotten.
    pub(crate) fn retain_bindings(&self, name: Symbol, stays: impl Fn(NodeId) -> bool) {
        if let Entry::Occupied(mut entry) = self.edit_bindings().entry(name) {
            entry.get_mut().retain(|binding| stays(binding.node));
            if entry.get().is_empty() {
                entry.remove();
            }
        }
    }

    pub fn has_bindings(&self, name: Symbol) -> bool {
        self.bindings()
            .get(&name)
            .is_some_and(|bindings| bindings.iter().any(|it| it.role != Role::Monitor))
    }

    /// Visits the names that a message from the network reaches, in no particular order.
    pub fn visit_network_names(&self, mut visit: impl FnMut(Symbol)) {
        let private = self.private.borrow();
        for (name, bindings) in self.bindings().iter() {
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
        let bindings = self.bindings();
        bindings
            .iter()
            .map(|(name, all)| {
                (*name, all.iter().filter(|it| it.role != Role::Monitor).map(inlet).collect())
            })
            .collect()
    }

    /// Whether the name was made from a `$0`.
    pub fn is_private(&self, name: Symbol) -> bool {
        self.private.borrow().contains(&name)
    }

    /// Visits each name with its boxes, oldest first.
    pub fn visit_bindings(&self, mut visit: impl FnMut(Symbol, NodeId)) {
        for (name, bindings) in self.bindings().iter() {
            bindings.iter().for_each(|binding| visit(*name, binding.node));
        }
    }
}
