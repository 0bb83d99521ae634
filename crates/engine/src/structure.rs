//! Tells whether messages have changed a patch's boxes or wires since it loaded.

use rustc_hash::FxHasher;
use santoor_runtime::World;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, PartialEq)]
pub struct Structure {
    nodes: usize,
    hash: u64,
}

impl Structure {
    pub fn of(world: &World) -> Self {
        let mut hasher = FxHasher::default();
        let canvases = world
            .nodes()
            .filter(|node| !node.is_deleted.get())
            .flat_map(|node| node.canvases(world));
        for canvas in canvases.chain([world.root()]) {
            canvas.nodes(world).for_each(|node| node.origin.label.hash(&mut hasher));
            canvas.connections.borrow().hash(&mut hasher);
        }
        Self { nodes: world.nodes().count(), hash: hasher.finish() }
    }

    /// The hash takes the audio thread long, so it is made only if there is a sign of a change.
    pub fn differs_from(self, world: &World) -> bool {
        (world.was_replanned() || world.nodes().count() != self.nodes)
            && Self::of(world).hash != self.hash
    }
}
