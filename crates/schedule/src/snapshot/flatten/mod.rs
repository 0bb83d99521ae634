//! Flattens sorted canvases into graphs of units. Only a larger block, an overlap or another rate starts a new graph.
//!
//! Subpatches and clones dissolve, and a plain `[expr~]` becomes arithmetic. A `[switch~]` becomes a mask, so that
//! switched voices still batch. A multichannel signal gets a unit for each channel. A canvas with a smaller block
//! dissolves too, and its units are marked with their subdivision.

use super::units::Channels;
use crate::graph::{Gate, Graph, Source, WiredOutlets};
use crate::subdivisions::Subdivisions;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_exec::recurrence::Recurrence;
use santoor_runtime::signal::Format;
use santoor_runtime::{CanvasId, Node, NodeId, World};

mod boxes;
mod canvases;
mod own_layout;

pub struct Flattened {
    pub graph: Graph,
    pub gates: Vec<Gate>,
    /// Every signal node in Pd's order, with the format of its canvas.
    pub order: Vec<(NodeId, Format)>,
    pub subdivisions: Subdivisions,
    pub recurrences: FxHashMap<NodeId, Recurrence>,
    pub wired_outlets: WiredOutlets,
}

pub fn flatten(world: &World) -> Flattened {
    let (order, subdivisions, recurrences, port_widths, reblocked_canvases) = Default::default();
    let gates = vec![Gate { switch: None, parent: 0 }];
    let mut flattener = Flattener {
        world,
        gates,
        order,
        subdivisions,
        recurrences,
        port_widths,
        reblocked_canvases,
        wired_outlets: WiredOutlets::default(),
    };
    let mut graph = Graph::new(world.format());
    for patch in world.opened_patches().into_iter().chain([world.root()]) {
        flattener.canvas(patch, &[], &mut graph, 0);
    }
    let Flattener { gates, order, subdivisions, recurrences, wired_outlets, .. } = flattener;
    Flattened { graph, gates, order, subdivisions, recurrences, wired_outlets }
}

struct Flattener<'a> {
    world: &'a World,
    gates: Vec<Gate>,
    order: Vec<(NodeId, Format)>,
    subdivisions: Subdivisions,
    recurrences: FxHashMap<NodeId, Recurrence>,
    /// How many channels pass each port box of a reblocked canvas.
    port_widths: FxHashMap<NodeId, usize>,
    /// Those that Pd would reblock, even if they dissolve here.
    reblocked_canvases: FxHashSet<CanvasId>,
    wired_outlets: WiredOutlets,
}

/// The signal at each port box of a canvas.
type PortSignals = FxHashMap<NodeId, Channels>;

fn scalar(node: &Node, inlet: usize) -> Channels {
    vec![node.scalar_index(inlet).map_or(Source::Silence, Source::Scalar)]
}

fn silence() -> Channels {
    vec![Source::Silence]
}
