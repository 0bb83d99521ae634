//! A snapshot of the signal graph: plain data that refers to the patch only by ids.

use rustc_hash::FxHashMap;
use santoor_exec::fused::Operation;
use santoor_runtime::signal::{Call, Format, Sensitivity, Use};
use santoor_runtime::structure::Blocking;
use santoor_runtime::{NodeId, Optimisations};

/// All that the planner knows of a patch. It can go to another thread.
pub struct Snapshot {
    pub(crate) graph: Graph,
    pub(crate) gates: Vec<Gate>,
    pub(crate) resources: ResourceUses,
    /// For each node, the most that anything downstream makes of a rounding error in its output.
    /// Those that are left out are linear.
    pub(crate) sensitivities: FxHashMap<NodeId, Sensitivity>,
    pub(crate) optimisations: Optimisations,
    /// What the memory limit leaves for buffers.
    pub(crate) free_bytes: usize,
}

pub struct Graph {
    pub format: Format,
    /// In Pd's order, so each comes after its inputs.
    pub units: Vec<Unit>,
    /// The gates whose canvases run at this graph's block size.
    pub gates: Vec<usize>,
    /// The first channel of each wired outlet, if the patch is to be inspectable.
    pub outlets: Vec<((NodeId, usize), Source)>,
}

impl Graph {
    pub fn new(format: Format) -> Self {
        Self { format, units: Vec::new(), gates: Vec::new(), outlets: Vec::new() }
    }
}

pub struct Unit {
    pub work: Work,
    pub node: NodeId,
    pub inputs: Vec<Source>,
    pub outputs: usize,
    pub gate: usize,
}

impl Unit {
    /// The units whose outputs it reads.
    pub fn producers(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|source| source.producer())
    }
}

pub enum Work {
    Node(Call),
    Fused(Vec<Operation>),
    Reblocked(Box<Reblocked<Graph>>),
}

/// A canvas with a block size of its own, as a single unit of its parent.
pub struct Reblocked<T> {
    pub blocking: Blocking,
    pub inlets: Vec<NodeId>,
    pub outlets: Vec<NodeId>,
    pub gate: usize,
    pub inside: T,
}

/// Where an input comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Silence,
    /// An index into the world's inlet scalars.
    Scalar(usize),
    Constant(f32),
    Output {
        unit: usize,
        output: usize,
    },
}

impl Source {
    pub fn producer(self) -> Option<usize> {
        if let Self::Output { unit, .. } = self { Some(unit) } else { None }
    }
}

/// A `[switch~]`. Gate 0 is the patch itself and has none.
pub struct Gate {
    pub switch: Option<NodeId>,
    pub parent: usize,
}

/// Which arrays, buses and delay lines each node uses.
pub struct ResourceUses {
    /// Every signal node in Pd's order, with the format that it runs at.
    pub order: Vec<(NodeId, Format)>,
    pub uses: FxHashMap<NodeId, Vec<Use>>,
    /// Room for one node's, so that preparing again does not allocate.
    pub declared: Vec<Use>,
}

impl ResourceUses {
    pub fn uses_of(&self, unit: &Unit) -> Vec<Use> {
        match &unit.work {
            Work::Node(_) => self.uses.get(&unit.node).cloned().unwrap_or_default(),
            Work::Fused(_) => Vec::new(),
            Work::Reblocked(canvas) => {
                canvas.inside.units.iter().flat_map(|unit| self.uses_of(unit)).collect()
            }
        }
    }
}
