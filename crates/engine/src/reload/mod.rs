//! Migrates running state from one version of a patch to the next.
//!
//! Boxes are matched by their names, else by their text and their neighbours (`diff`). A field
//! that had the same value after both loads keeps its running value; one that the author changed
//! takes the new one. Where the sound of an edit ends up (`affected`), it is faded in.

mod affected;
mod diff;

pub use diff::PatchSnapshot;

use affected::AffectedOutputs;
use diff::Pair;
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{NodeId, Succession, World};

/// What one box takes over from its predecessor.
struct NodeMigration {
    from: NodeId,
    to: NodeId,
    /// For each field and each inlet's scalar, whether the author left it as it was.
    fields: Vec<bool>,
    scalars: Vec<bool>,
    /// How many channel instances the old box loaded with. Those have migrations of their own.
    loaded_instances: usize,
}

/// A new version on its way to the engine, and then the old one on its way back.
pub struct Swap {
    world: Box<World>,
    migrations: Vec<NodeMigration>,
    /// The boxes that loaded with the same names in both versions, by the old one.
    same_bindings: FxHashMap<NodeId, NodeId>,
    /// The indices of the persistent singletons that both versions loaded alike.
    singletons: Vec<(usize, usize)>,
    affected: AffectedOutputs,
}

fn agreement<T: PartialEq>(old: &[T], new: &[T]) -> Vec<bool> {
    old.iter().zip(new).map(|(old, new)| old == new).collect()
}

impl Swap {
    pub fn new(world: Box<World>, old: &PatchSnapshot, new: &PatchSnapshot) -> Self {
        let pairs = old.pair_with(new);
        let migrations = pairs.iter().map(|Pair { old, new, .. }| NodeMigration {
            from: old.node,
            to: new.node,
            fields: agreement(&old.fingerprints, &new.fingerprints),
            scalars: agreement(&old.scalars, &new.scalars),
            loaded_instances: old.inside.len(),
        });
        let same_bindings = pairs.iter().filter(|pair| pair.old.names == pair.new.names);
        let singletons = old.singletons.iter().enumerate().filter_map(|(from, field)| {
            Some((from, new.singletons.iter().position(|other| other == field)?))
        });
        Self {
            migrations: migrations.collect(),
            same_bindings: same_bindings.map(|pair| (pair.old.node, pair.new.node)).collect(),
            singletons: singletons.collect(),
            affected: AffectedOutputs::of(&world, [old, new], &pairs),
            world,
        }
    }

    /// Runs on the audio thread, between two blocks. If a step meets a bug, the new version plays with the
    /// state that it has got.
    pub fn apply(&mut self, playing: &mut Box<World>) {
        let (old, cause) = (&**playing, playing.host().node);
        old.guarded(cause, || self.world.inherit_names(old, &mut self.same_bindings));
        old.guarded(cause, || self.world.shift_times_to(old, old.now()));
        let new = &*self.world;
        for migration in &self.migrations {
            old.guarded(cause, || migration.apply(old, new));
        }
        old.guarded(cause, || {
            for &(from, to) in &self.singletons {
                let fields =
                    old.singletons.persistent().nth(from).zip(new.singletons.persistent().nth(to));
                fields.inspect(|(old, new)| old.swap_with(*new));
            }
        });
        new.guarded(new.host().node, || new.take_over_from(old, Succession::Reload, old.now()));
        new.guarded(new.host().node, || self.affected.begin_declick(new));
        std::mem::swap(playing, &mut self.world);
        // Sound may be computed before the messages of this block end.
        if playing.is_suspendable() {
            playing.settle_plan();
        }
    }
}

impl NodeMigration {
    fn apply(&self, old: &World, new: &World) {
        let (Some(from), Some(to)) = (old.node(self.from), new.node(self.to)) else { return };
        new.inherit_format(old, from, to);
        for ((old, new), &is_unchanged) in
            from.migrated_fields().zip(to.migrated_fields()).zip(&self.fields)
        {
            if is_unchanged {
                old.swap_with(new)
            } else {
                _ = new.merge(old, old.fingerprint(), true)
            }
        }
        for (inlet, _) in self.scalars.iter().enumerate().filter(|(_, is_unchanged)| **is_unchanged)
        {
            if let Some((from, to)) = from.scalar_index(inlet).zip(to.scalar_index(inlet)) {
                new.scalars.set(to, old.scalars.get(from));
            }
        }
        self.keep_later_channels(
            NodeContext { world: old, node: from },
            NodeContext { world: new, node: to },
        );
    }

    /// The channels that a message has added since the load.
    fn keep_later_channels(&self, old: NodeContext, new: NodeContext) {
        for (channel, from) in old.existing_channel_instances() {
            if channel > self.loaded_instances && new.existing_channel_instance(channel).is_none() {
                let to = new.channel_instance(channel).node;
                if to.id != new.node.id {
                    new.world.inherit_format(old.world, from, to);
                    let fields = from.migrated_fields().zip(to.migrated_fields());
                    fields.for_each(|(old, new)| old.swap_with(new));
                }
            }
        }
    }
}
