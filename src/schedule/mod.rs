//! Turns the signal boxes of a patch into a plan: a list of kernel calls on shared buffers.
//!
//! Each canvas is sorted as Pd sorts it (`sort`) and flattened into one graph for each block size
//! (`flatten`). Arithmetic is joined into chains (`fuse`), and nodes that are independent are
//! grouped (`batch`) and given buffers (`buffers`). Like voices also form crews (`crews`), which get
//! sheets (`sheets`) and run by rules of their own (`abreast`). Nodes at rest are passed over (`sleep`).

mod abreast;
mod batch;
mod buffers;
mod chains;
#[cfg(test)]
mod crew_tests;
mod crews;
mod edges;
mod flatten;
mod fuse;
mod links;
mod plan;
mod samplewise;
mod sheets;
mod sleep;
#[cfg(test)]
mod sleep_tests;
mod sort;
mod taps;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod voices;

use crate::runtime::World;
use crate::runtime::signal::Chain;

pub fn plan(world: &World) -> Box<dyn Chain> {
    Box::new(plan::Plan::new(world))
}
