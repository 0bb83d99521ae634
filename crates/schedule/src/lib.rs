//! Turns the signal boxes of a patch into a plan: a list of kernel calls on shared buffers.
//!
//! Each canvas is sorted as Pd sorts it (`sort`) and flattened into one graph for each block size
//! (`flatten`). Arithmetic is joined into chains (`fuse`), and nodes that are independent are
//! grouped (`batch`) and given buffers (`buffers`). Like voices also form crews (`crews`), which get
//! sheets (`sheets`) and run by rules of their own (`abreast`). Nodes at rest are passed over (`sleep`).

mod across_voices;
mod batch;
mod buffers;
mod flatten;
mod fuse;
mod fused_kernels;
mod plan;
mod precision;
mod resource_uses;
mod single_sample;
mod sleep;
mod sort;
mod taps;
#[cfg(test)]
mod tests;

use santoor_runtime::World;
use santoor_runtime::signal::Chain;

pub fn plan(world: &World) -> Box<dyn Chain> {
    Box::new(plan::Plan::new(world))
}
