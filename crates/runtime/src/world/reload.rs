//! What one version of a patch hands to the next, apart from the state of its boxes.

use crate::id::NodeId;
use crate::model::{Node, World};
use crate::parts::names::{Binding, Bindings};
use crate::state::migrate::Migrate;
use crate::time::{Due, Time};
use rustc_hash::FxHashMap;
use santoor_patch::atom::Symbols;

/// Visiting a node takes as long as copying this many atoms.
const ATOMS_PER_NODE: usize = 16;

/// What a new version is to the patch that is playing.
#[derive(Clone, Copy, PartialEq)]
pub enum Succession {
    /// An edit of it, which takes its state.
    Reload,
    /// Another patch, which takes only its beat.
    Load,
    /// It takes nothing.
    Restart,
}

impl World {
    /// Whether this is a reload's loadbang, which must leave files and sockets as they are.
    pub fn suppresses_side_effects(&self) -> bool {
        self.status.suppresses_side_effects.get()
    }

    /// Says that this version is loaded to take the place of one that is playing. Call it before loadbang.
    pub fn prepare_to_succeed(&self, succession: Succession) {
        self.status.suppresses_side_effects.set(succession == Succession::Reload);
        self.status.is_successor.set(true);
        self.make_room_for_outgoing();
    }

    /// Whether the patch that it is to replace still plays.
    pub fn is_successor(&self) -> bool {
        self.status.is_successor.get()
    }

    /// Whether messages have changed the signal graph since loadbang.
    pub fn was_replanned(&self) -> bool {
        self.plan.was_replanned.get()
    }

    /// Lets it carry the beat even if no box follows that, and take a few symbols without the worker.
    pub fn make_room_to_inherit(&self) {
        self.add_main_musical_clock();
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

    /// Moves time 0 here to a time of `old`, which plays on meanwhile.
    pub fn shift_times_to(&mut self, old: &Self, now: Time) {
        let work = ATOMS_PER_NODE * self.graph.nodes.len();
        old.offload_bulk(work, move || {
            for field in
                self.nodes().flat_map(Node::migrated_fields).chain(self.singletons.persistent())
            {
                field.shift_times(now);
            }
        });
    }

    fn queue_clocks(&self, old: &Self) {
        let clocks = self.graph.nodes.iter().filter_map(|node| Some((node.due.get()?, node.id)));
        self.clocks.continue_from(&old.clocks, clocks);
    }

    /// Runs the clocks from `start`, to which time 0 has been shifted, up to the present of `old`, which plays on meanwhile.
    pub fn catch_up_with(&self, old: &Self, start: Time) {
        self.queue_clocks(old);
        self.clocks.now.set(start);
        self.clocks.sound.set(start);
        self.clocks.block_end.set(old.now());
        self.share_musical_clocks(old);
        old.lend_pacer(self, || self.run_until(Due::start_of(old.now())));
    }

    /// Takes the place of `old`. Time 0 has been shifted to `start`. No object is called.
    pub fn take_over_from(&self, old: &Self, succession: Succession, start: Time) {
        self.pacer.swap(&old.pacer);
        self.outbox.swap(&old.outbox);
        self.telemetry.logs_input.swap(&old.telemetry.logs_input);
        self.queue_clocks(old);
        match succession {
            Succession::Reload => self.continue_musical_clocks(old, start),
            Succession::Load => self.keep_beat_of(old, start),
            Succession::Restart => self.restart_musical_clocks(start),
        }
        self.sends.skip_to(old.sends.last());
        self.take_crossfade_from(old);
        self.budget.allow(old.budget.allowance());
        self.io.input.swap(&old.io.input);
        self.io.output.swap(&old.io.output);
        self.status.panics.update(|count| count.saturating_add(old.status.panics.get()));
        self.status.suppresses_side_effects.set(false);
        self.status.is_successor.set(false);
        if succession == Succession::Reload {
            self.status.dsp_blocks.set(old.status.dsp_blocks.get());
            self.status.dsp_is_on.set(old.status.dsp_is_on.get());
            self.names.begin_generation();
            self.plan.is_playing.set(old.plan.is_playing.get());
            if old.was_replanned() {
                self.replan()
            } else {
                self.reprepare()
            }
            self.plan.rebuilds.set(old.rebuilds());
        }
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
