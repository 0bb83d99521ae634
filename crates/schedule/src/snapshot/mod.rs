//! Reads a [`Snapshot`] off a patch. This is the only step of planning that calls objects.

use crate::graph::{ResourceUses, Snapshot};
use santoor_runtime::World;
use santoor_runtime::signal::Sensitivity;

mod flatten;
mod precision;
mod prepare;
mod sort;
mod units;

impl Snapshot {
    pub fn of(world: &World) -> Self {
        let (mut graph, gates, order) = flatten::flatten(world);
        // Objects read the marks when they are prepared.
        precision::mark(world, &mut graph);
        let marked = world.nodes().map(|node| (node.id, node.downstream_sensitivity.get()));
        let sensitivities = marked.filter(|(_, mark)| *mark != Sensitivity::Linear).collect();
        Self {
            graph,
            gates,
            sensitivities,
            resources: ResourceUses::new(world, order),
            optimisations: world.settings.internal.optimisations,
            free_bytes: world.free_bytes(),
        }
    }
}
