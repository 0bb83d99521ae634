//! Takes out of a canvas with a small block only what needs that block. The rest stays in the graph around it, and is
//! fused, batched and put to sleep there like any other box.
//!
//! What needs it is a feedback loop, with all users of the delay lines, buses and arrays that it writes, or a box
//! whose work depends on the block size. Each becomes a [`Loop`](crate::graph::Loop), which `execute::loops` runs.

mod components;
mod extract;
mod per_frame;

pub use extract::extract_loops;
