//! Prepares the signal nodes, and remembers which arrays, buses and delay lines each one uses.

use crate::graph::ResourceUses;
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{Format, PrepareContext, Use};
use santoor_runtime::{NodeId, World};

/// What one node of a snapshot counts as at a checkpoint.
pub const NODE_WORK: usize = 16;
/// How many are prepared again between two checkpoints.
const NODES_PER_PART: usize = 256;
/// More than any one box declares.
const SPARE_USES: usize = 256;

fn prepare(world: &World, id: NodeId, format: Format, declared: &mut Vec<Use>) {
    declared.clear();
    if let Some((node, signal)) =
        world.node(id).and_then(|node| Some((node, node.object()?.signal()?)))
    {
        if node.format.replace(Some(format)).is_some_and(|old| old != format) {
            world.note_reformatted();
        }
        signal.prepare(&mut PrepareContext::new(NodeContext { world, node }, format, declared));
    }
}

impl ResourceUses {
    pub fn new(world: &World, order: Vec<(NodeId, Format)>) -> Self {
        let mut declared = Vec::with_capacity(SPARE_USES);
        let mut uses = FxHashMap::default();
        for &(id, format) in &order {
            prepare(world, id, format, &mut declared);
            if !declared.is_empty() {
                uses.insert(id, declared.clone());
            }
            world.checkpoint(NODE_WORK);
        }
        Self { order, uses, declared }
    }

    /// False if a node now uses something that the plan did not allow for.
    pub fn renew(&mut self, world: &World, part: usize) -> Option<bool> {
        let fits = self.order.chunks(NODES_PER_PART).nth(part)?.iter().all(|&(id, format)| {
            prepare(world, id, format, &mut self.declared);
            self.declared
                .iter()
                .all(|used| self.uses.get(&id).is_some_and(|planned| planned.contains(used)))
        });
        Some(fits)
    }
}
