//! Reads a [`Snapshot`] off a patch. This is the only step of planning that calls objects.

use crate::graph::{ResourceUses, Snapshot};
use santoor_runtime::World;

mod flatten;
mod precision;
mod prepare;
mod sort;
mod units;

impl Snapshot {
    pub fn of(world: &World) -> Self {
        let (mut graph, gates, order) = flatten::flatten(world);
        // Objects read the marks when they are prepared.
        let mut sensitivities = Default::default();
        precision::mark(world, &mut graph, &mut sensitivities);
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
