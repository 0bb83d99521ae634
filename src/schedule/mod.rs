//! Turns the signal boxes of a patch into a plan: a list of kernel calls on shared buffers.
//!
//! Each canvas is sorted as Pd sorts it (`sort`) and flattened into one graph for each block size
//! (`flatten`). Nodes that are independent are grouped (`batch`) and given buffers (`buffers`).

mod batch;
mod buffers;
mod flatten;
mod links;
mod plan;
mod sort;
mod sum;
#[cfg(test)]
mod tests;

use crate::runtime::World;
use crate::runtime::signal::Chain;

pub fn plan(world: &World) -> Box<dyn Chain> {
    Box::new(plan::Plan::new(world))
}
