//! The planner: a pure function from a [`Snapshot`] to a [`Plan`]. It never sees the patch, so it can run
//! on any thread.
//!
//! | Pass | What it does |
//! |---|---|
//! | `small_blocks` | Takes the feedback loops out of canvases with small blocks |
//! | `fuse` | Joins arithmetic into chains. No operation moves, so no bit changes |
//! | `batch` | Puts up to sixteen independent nodes of one class into one call, and keeps Pd's order among the users of a bus, delay line or array |
//! | `across_voices` | Finds like voices, and lays out their interleaved blocks |
//! | `buffers` | Gives each signal a buffer, reusing the one that was freed last |
//! | `fused_kernels` | Picks the kernel for a chain |
//! | `taps` | Records where each wire's signal can be read, for the panel |

use crate::graph::Snapshot;
use crate::plan::Plan;
use program::Planner;

mod across_voices;
mod batch;
mod buffers;
mod dependencies;
mod fuse;
mod fused_kernels;
mod program;
mod small_blocks;
mod taps;

/// The plan must be [bound](Plan::bind) to its patch before it runs.
pub fn compile(snapshot: Snapshot) -> Plan {
    let Snapshot { graph, gates, nodes, wired_outlets, optimisations, free_bytes } = snapshot;
    let mut planner =
        Planner { nodes: &nodes, optimisations, free_bytes, out_of_memory: Vec::new() };
    let program = planner.program(graph, true);
    let (out_of_memory, resources) = (planner.out_of_memory, nodes.resources);
    let open = gates.iter().map(|_| true).chain([false]).collect();
    Plan {
        program,
        open,
        gates,
        switches_seen: None,
        gates_generation: 1,
        resources,
        out_of_memory,
        wired_outlets,
    }
}
