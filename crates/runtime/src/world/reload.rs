//! What one version of a patch hands to the next, apart from the state of its boxes.

use crate::id::NodeId;
use crate::model::{Node, World};
use crate::parts::names::{Binding, Bindings};
use crate::state::migrate::Migrate;
use rustc_hash::FxHashMap;
use santoor_patch::atom::Symbols;

/// Visiting a node takes as long as copying this many atoms.
const ATOMS_PER_NODE: usize = 16;

impl World {
    /// Whether this is a reload's loadbang, which must leave files and sockets as they are.
    pub fn suppresses_side_effects(&self) -> bool {
        self.status.suppresses_side_effects.get()
    }

    /// Says that this version is loaded to take the place of one that is playing.
    pub fn suppress_side_effects(&self) {
        self.status.suppresses_side_effects.set(true);
    }

    /// Lets [`World::inherit_names`] take a few symbols without the worker.
    pub fn make_room_to_inherit(&self) {
        self.make_room_for_symbols(Symbols::SPARE.plus(Symbols::SPARE));
    }

    /// Gets the symbols of `old`, and binds the successor of each node that a message has rebound to the same
    /// names. `successors` has the nodes that loaded with the same names in both versions. `old` plays on meanwhile.
    pub fn inherit_names(&mut self, old: &Self, successors: &mut FxHashMap<NodeId, NodeId>) {
        successors.retain(|&id, _| {
            old.node(id).is_some_and(|it| it.is_renamed.get() && !it.is_deleted.get())
        });
        let (symbols, bindings) = (&*old.symbols.borrow(), &*old.names.bindings());
        if successors.is_empty() && symbols.size().fits_in(Symbols::SPARE) {
            return self.symbols.get_mut().merge(symbols);
        }
        old.offload(move || {
            self.symbols.get_mut().merge(symbols);
            self.make_room_for_symbols(Symbols::SPARE);
            self.rebind(bindings, successors);
        });
    }

    fn rebind(&self, old: &Bindings, successors: &FxHashMap<NodeId, NodeId>) {
        successors
            .values()
            .filter_map(|&id| self.node(id))
            .for_each(|node| node.is_renamed.set(true));
        let mut names = self.names.edit_bindings();
        let stays =
            |binding: &Binding| self.node(binding.node).is_some_and(|node| !node.is_renamed.get());
        names.values_mut().for_each(|bindings| bindings.retain(stays));
        for (name, bindings) in old {
            for binding in bindings {
                if let Some(node) = successors.get(&binding.node).and_then(|&id| self.node(id)) {
                    node.symbols.borrow_mut().push(*name);
                    names.entry(*name).or_default().push(Binding { node: node.id, ..*binding });
                }
            }
        }
    }

    /// Moves all times here to those of `old`, so that running state can be swapped in. `old` plays on meanwhile.
    pub fn shift_times_to(&mut self, old: &Self) {
        let (now, work) = (old.now(), ATOMS_PER_NODE * self.graph.nodes.len());
        old.offload_bulk(work, move || {
            for field in
                self.nodes().flat_map(Node::migrated_fields).chain(self.singletons.persistent())
            {
                field.shift_times(now);
            }
        });
    }

    /// Takes the place of `old`, whose running state it has. No object is called.
    pub fn take_over_from(&self, old: &Self) {
        self.pacer.swap(&old.pacer);
        self.outbox.swap(&old.outbox);
        let clocks = self.graph.nodes.iter().filter_map(|node| Some((node.due.get()?, node.id)));
        self.clocks.continue_from(&old.clocks, clocks);
        self.continue_musical_clocks(old);
        self.budget.allow(old.budget.allowance());
        self.io.input.swap(&old.io.input);
        self.io.output.swap(&old.io.output);
        self.status.dsp_blocks.set(old.status.dsp_blocks.get());
        self.status.dsp_is_on.set(old.status.dsp_is_on.get());
        self.status.panics.update(|count| count.saturating_add(old.status.panics.get()));
        self.status.suppresses_side_effects.set(false);
        self.plan.is_playing.set(old.plan.is_playing.get());
        if old.plan.was_replanned.get() { self.replan() } else { self.reprepare() }
    }

    /// Where a message has changed a block size, a node's buffers come with the format that they were made for.
    pub fn inherit_format(&self, old: &Self, from: &Node, to: &Node) {
        if old.plan.was_replanned.get() {
            to.format.set(from.format.get());
            self.note_reformatted();
        }
    }
}

impl Node {
    /// The fields that survive a reload: its clock, then those that its class declares.
    pub fn migrated_fields(&self) -> impl Iterator<Item = &dyn Migrate> {
        let declared = (0..).map_while(|index| self.object()?.state(index));
        std::iter::once(&self.due as &dyn Migrate).chain(declared)
    }
}
