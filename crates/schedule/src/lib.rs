//! Turns the signal boxes of a patch into a plan, a list of kernel calls on shared buffers, and runs it.
//!
//! | Step | From | To |
//! |---|---|---|
//! | `snapshot` | The patch | Its canvases in Pd's order, flattened into one graph for each block size |
//! | `compile` | That `Snapshot`, and nothing else | A `Plan` |
//! | `execute` | The plan and the patch | One block of sound |

mod compile;
mod execute;
mod graph;
pub mod plan;
mod snapshot;
mod subdivisions;

pub use compile::compile;
pub use graph::Snapshot;
pub use plan::Plan;
use santoor_runtime::World;
use santoor_runtime::signal::CompiledGraph;

/// Live, the snapshot is taken between blocks, a little at a time, and the worker compiles it.
pub fn plan(world: &World) -> Box<dyn CompiledGraph> {
    let snapshot = Snapshot::of(world);
    world.offload(|| Box::new(compile(snapshot)))
}
