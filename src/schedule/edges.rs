//! Finds the signals whose last bit can be heard. Such a cosine uses Pd's table, and such a `[vline~]`
//! is worked out in f64.
//!
//! Near its peak the polynomial gives exactly 1 where the table stays below. That matters only if
//! arithmetic carries the value to a jump, such as that of `[wrap~]`.

use super::flatten::{Graph, Source, Work};
use crate::dsp::chain::Operation;
use crate::runtime::World;

pub fn mark(world: &World, graph: &mut Graph) {
    let mut meets_edge = vec![false; graph.units.len()];
    for (index, unit) in graph.units.iter_mut().enumerate().rev() {
        let is_heard = meets_edge[index];
        world.node(unit.node).inspect(|node| node.meets_edge.set(is_heard));
        let passes_on = match &mut unit.work {
            Work::Chain(operations) => {
                if is_heard && operations == &[Operation::Cosine] {
                    operations[0] = Operation::TableCosine;
                }
                is_heard || operations.contains(&Operation::Wrap)
            }
            Work::Node(call) => call.has_edges,
            Work::Reblocked(canvas) => {
                mark(world, &mut canvas.inside);
                false
            }
        };
        for source in unit.inputs.iter().filter(|_| passes_on) {
            if let Source::Output { unit, .. } = source {
                meets_edge[*unit] = true;
            }
        }
    }
}
