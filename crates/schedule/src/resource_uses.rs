//! Prepares the signal nodes, and remembers which arrays, buses and delay lines each one uses.

use crate::flatten::{Unit, Work};
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::Site;
use santoor_runtime::signal::{Format, Link, Use};
use santoor_runtime::{NodeId, World};

/// More than any one box declares.
const SPARE_USES: usize = 256;

pub struct Links {
    order: Vec<(NodeId, Format)>,
    uses: FxHashMap<NodeId, Vec<Use>>,
    declared: Vec<Use>,
}

fn prepare(world: &World, id: NodeId, format: Format, declared: &mut Vec<Use>) {
    declared.clear();
    if let Some((node, signal)) =
        world.node(id).and_then(|node| Some((node, node.object()?.signal()?)))
    {
        signal.link(&mut Link::new(Site { world, node }, format, declared));
    }
}

impl Links {
    pub fn new(world: &World, order: Vec<(NodeId, Format)>) -> Self {
        let mut declared = Vec::with_capacity(SPARE_USES);
        let mut uses = FxHashMap::default();
        for &(id, format) in &order {
            prepare(world, id, format, &mut declared);
            if !declared.is_empty() {
                uses.insert(id, declared.clone());
            }
        }
        Self { order, uses, declared }
    }

    /// False if a node now uses something that the plan did not allow for.
    pub fn renew(&mut self, world: &World) -> bool {
        self.order.iter().all(|&(id, format)| {
            prepare(world, id, format, &mut self.declared);
            self.declared
                .iter()
                .all(|used| self.uses.get(&id).is_some_and(|planned| planned.contains(used)))
        })
    }

    pub fn uses_of(&self, unit: &Unit) -> Vec<Use> {
        match &unit.work {
            Work::Node(_) => self.uses.get(&unit.node).cloned().unwrap_or_default(),
            Work::Chain(_) => Vec::new(),
            Work::Reblocked(canvas) => {
                canvas.inside.units.iter().flat_map(|unit| self.uses_of(unit)).collect()
            }
        }
    }
}
