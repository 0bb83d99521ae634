//! Reads a [`Snapshot`] off a patch. This is the only step of planning that calls objects.

use crate::graph::{Nodes, ResourceUses, Snapshot};
use flatten::Flattened;
use santoor_runtime::World;

mod flatten;
mod precision;
mod prepare;
mod sort;
mod units;

impl Snapshot {
    pub fn of(world: &World) -> Self {
        let Flattened { mut graph, gates, order, subdivisions, recurrences, wired_outlets } =
            flatten::flatten(world);
        // Objects read the marks when they are prepared.
        let mut sensitivities = Default::default();
        precision::mark(world, &mut graph, &mut sensitivities);
        let resources = ResourceUses::new(world, order);
        Self {
            graph,
            gates,
            nodes: Nodes { resources, sensitivities, subdivisions, recurrences },
            wired_outlets,
            optimisations: world.settings.optimisations(),
            free_bytes: world.free_bytes(),
        }
    }
}
