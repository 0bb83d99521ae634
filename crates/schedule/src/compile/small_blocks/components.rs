//! Finds the units that must take turns, a small block at a time.

use crate::compile::dependencies::{Cause, dependencies};
use crate::graph::{Graph, ResourceUses};
use crate::subdivisions::Subdivisions;
use petgraph::algo::condensation;
use petgraph::graph::NodeIndex;
use petgraph::visit::{DfsPostOrder, Reversed};

pub struct Components {
    /// In an order that they can run in, each with its units in Pd's order.
    pub all: Vec<Vec<usize>>,
    /// For each unit, whether it shares something with another of its component, and one of them writes that.
    pub is_tied: Vec<bool>,
}

pub fn find(graph: &Graph, resources: &ResourceUses, subdivisions: &Subdivisions) -> Components {
    let mut order = dependencies(&graph.units, resources);
    let outermost = Vec::from_iter(graph.units.iter().map(|unit| {
        let path = subdivisions.outwards(unit.subdivision);
        path.take_while(|&subdivision| subdivision != graph.subdivision).last()
    }));
    // The later of two users has its effect on the earlier in the next small block.
    let mut is_tied = vec![false; graph.units.len()];
    for edge in order.edge_indices() {
        let Some((earlier, later)) = order.edge_endpoints(edge) else { continue };
        let [one, other] = [earlier, later].map(|unit| outermost[unit.index()]);
        if order[edge] == Cause::Resource && one.is_some() && one == other {
            order.add_edge(later, earlier, Cause::Resource);
            (is_tied[earlier.index()], is_tied[later.index()]) = (true, true);
        }
    }
    let mut components = condensation(order, false);
    components.node_weights_mut().for_each(|units| units.sort_unstable());
    let mut by_first_unit = Vec::<NodeIndex>::from_iter(components.node_indices());
    by_first_unit.sort_unstable_by_key(|&component| components[component][0]);

    let (mut all, mut walk) = (Vec::new(), DfsPostOrder::empty(Reversed(&components)));
    for component in by_first_unit {
        walk.move_to(component);
        while let Some(ready) = walk.next(Reversed(&components)) {
            all.push(components[ready].clone());
        }
    }
    Components { all, is_tied }
}
