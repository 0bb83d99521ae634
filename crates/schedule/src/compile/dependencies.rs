//! What must run before what: along wires, and in Pd's order among the users of an array, bus or delay line.

use crate::graph::{ResourceUses, Unit};
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_runtime::NodeId;
use santoor_runtime::signal::Resource;

#[derive(Clone, Copy, PartialEq)]
pub enum Cause {
    Wire,
    Resource,
}

/// A node for each unit, with its index.
pub type Dependencies = DiGraph<usize, Cause>;

/// Who has touched one shared thing so far.
#[derive(Default)]
struct History {
    writer: Option<usize>,
    readers_since: Vec<usize>,
}

pub fn dependencies(units: &[Unit], resources: &ResourceUses) -> Dependencies {
    let uses: Vec<_> = units.iter().map(|unit| resources.uses_of(unit)).collect();
    let retargetable: FxHashSet<_> = uses
        .iter()
        .flatten()
        .filter(|used| used.holder.is_none())
        .map(|used| used.resource)
        .collect();
    let mut histories = FxHashMap::<(Resource, Option<NodeId>), History>::default();
    let mut graph = Dependencies::default();
    for (index, (unit, uses)) in units.iter().zip(uses).enumerate() {
        let this = graph.add_node(index);
        for producer in unit.producers() {
            graph.add_edge(NodeIndex::new(producer), this, Cause::Wire);
        }
        let mut earlier = Vec::new();
        for used in uses {
            let holder = used.holder.filter(|_| !retargetable.contains(&used.resource));
            let history = histories.entry((used.resource, holder)).or_default();
            earlier.extend(history.writer);
            if used.exclusive {
                earlier.append(&mut history.readers_since);
                history.writer = Some(index);
            } else {
                history.readers_since.push(index);
            }
        }
        for earlier in earlier.into_iter().filter(|&earlier| earlier != index) {
            graph.add_edge(NodeIndex::new(earlier), this, Cause::Resource);
        }
    }
    graph
}
