//! What one version of a patch hands to the next, apart from the state of its boxes.

use crate::id::NodeId;
use crate::model::{Node, World};
use crate::parts::names::Binding;
use crate::state::migrate::Migrate;

impl World {
    /// Whether this is a reload's loadbang, which must leave files and sockets as they are.
    pub fn suppresses_side_effects(&self) -> bool {
        self.status.suppresses_side_effects.get()
    }

    /// Says that this version is loaded to take the place of one that is playing.
    pub fn suppress_side_effects(&self) {
        self.status.suppresses_side_effects.set(true);
    }

    /// Takes the place of `old`. `migrate` swaps running state in, once all times here are moved.
    pub fn take_over_from(&self, old: &Self, migrate: impl FnOnce()) {
        for field in
            self.nodes().flat_map(Node::migrated_fields).chain(self.singletons.persistent())
        {
            field.shift_times(old.now());
        }
        migrate();
        let clocks = self.graph.nodes.iter().filter_map(|node| Some((node.due.get()?, node.id)));
        self.clocks.continue_from(&old.clocks, clocks);
        self.continue_musical_clocks(old);
        self.symbols.borrow_mut().merge(&old.symbols.borrow());
        self.outbox.swap(&old.outbox);
        self.io.input.swap(&old.io.input);
        self.status.dsp_blocks.set(old.status.dsp_blocks.get());
        self.status.dsp_is_on.set(old.status.dsp_is_on.get());
        self.io.output.swap(&old.io.output);
        self.status.suppresses_side_effects.set(false);
        if old.plan.was_replanned.get() { self.replan() } else { self.reprepare() }
    }

    /// Where a message has rebound a node of `old`, binds its successor to the same names.
    pub fn inherit_names(&self, old: &Self, successor: impl Fn(NodeId) -> Option<NodeId>) {
        let successor =
            |id| self.node(successor(old.node(id).filter(|node| node.is_renamed.get())?.id)?);
        let mut renamed = old.nodes().filter_map(|node| successor(node.id)).peekable();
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
                if let Some(node) = successor(binding.node) {
                    names.entry(*name).or_default().push(Binding { node: node.id, ..*binding });
                }
            }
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
