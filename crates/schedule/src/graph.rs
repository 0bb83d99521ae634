//! A snapshot of the signal graph: plain data that refers to the patch only by ids.

use crate::subdivisions::Subdivisions;
use rustc_hash::FxHashMap;
use santoor_exec::fused::Operation;
use santoor_exec::recurrence::{Program, Recurrence};
use santoor_runtime::signal::{Call, Format, RunAhead, Sensitivity, Use};
use santoor_runtime::structure::Blocking;
use santoor_runtime::{NodeId, Optimisations};

/// The most frames that a call runs ahead by, and the longest block at which like canvases share a step. The buffers
/// of longer ones would not stay in the cache.
pub const MAX_RUN_AHEAD_FRAMES: usize = 512;

/// All that the planner knows of a patch. It can go to another thread.
pub struct Snapshot {
    pub(crate) graph: Graph,
    pub(crate) gates: Vec<Gate>,
    pub(crate) nodes: Nodes,
    pub(crate) wired_outlets: WiredOutlets,
    pub(crate) optimisations: Optimisations,
    /// What the memory limit leaves for buffers.
    pub(crate) free_bytes: usize,
}

/// The channels of each wired outlet and the gate of its canvas, if the patch is to be inspectable.
pub type WiredOutlets = FxHashMap<(NodeId, usize), (usize, usize)>;

/// What is known of the nodes, apart from their place in a graph.
pub struct Nodes {
    pub resources: ResourceUses,
    /// For each node, the most that anything downstream makes of a rounding error in its output.
    /// Those that are left out are linear.
    pub sensitivities: FxHashMap<NodeId, Sensitivity>,
    pub subdivisions: Subdivisions,
    /// Of the nodes in subdivisions.
    pub recurrences: FxHashMap<NodeId, Recurrence>,
}

#[derive(Clone)]
pub struct Graph {
    pub format: Format,
    /// In Pd's order, so each comes after its inputs.
    pub units: Vec<Unit>,
    /// The gates whose canvases run at this graph's block size.
    pub gates: Vec<usize>,
    /// The first channel of each wired outlet, if the patch is to be inspectable.
    pub outlets: Vec<((NodeId, usize), Source)>,
    /// How many signals a loop takes from the graph around it, and those that it hands back.
    pub inputs: usize,
    pub results: Vec<Source>,
    /// The one whose block is the graph's own. While a graph is flattened, it is that of the canvas at hand.
    pub subdivision: usize,
}

impl Graph {
    pub fn new(format: Format) -> Self {
        let (units, gates, outlets, results) = Default::default();
        Self { format, units, gates, outlets, inputs: 0, results, subdivision: 0 }
    }

    /// Takes in another graph of the same format, which shares nothing with it.
    pub fn append(&mut self, mut other: Self) {
        let inputs = other.units.iter_mut().flat_map(|unit| &mut unit.inputs);
        let outlets = other.outlets.iter_mut().map(|(_, source)| source);
        for source in inputs.chain(outlets).chain(&mut other.results) {
            match source {
                Source::Output { unit, .. } => *unit += self.units.len(),
                Source::Input(input) => *input += self.inputs,
                _ => {}
            }
        }
        self.inputs += other.inputs;
        self.results.extend(other.results);
        self.units.extend(other.units);
        self.gates.extend(other.gates);
        self.outlets.extend(other.outlets);
    }
}

#[derive(Clone)]
pub struct Unit {
    pub work: Work,
    pub node: NodeId,
    pub inputs: Vec<Source>,
    pub outputs: usize,
    pub gate: usize,
    pub subdivision: usize,
    /// In a graph of several loops, which one it belongs to.
    pub lane: u8,
}

impl Unit {
    /// The units whose outputs it reads.
    pub fn producers(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|source| source.producer())
    }
}

#[derive(Clone)]
pub enum Work {
    Node(Call),
    Fused(Vec<Operation>),
    Reblocked(Box<Reblocked<Graph>>),
    Loop(Box<Loop>),
}

impl Work {
    pub fn run_ahead(&self) -> RunAhead {
        match self {
            Self::Node(call) => call.run_ahead,
            Self::Fused(_) => RunAhead::FAR,
            Self::Reblocked(_) | Self::Loop(_) => RunAhead::Never,
        }
    }
}

/// Canvases with a block size or rate of their own. In a graph each is one unit, and in a plan like ones share a step.
#[derive(Clone)]
pub struct Reblocked<T> {
    pub blocking: Blocking,
    pub canvases: Vec<ReblockedCanvas>,
    pub inside: T,
}

#[derive(Clone)]
pub struct ReblockedCanvas {
    pub inlets: Vec<NodeId>,
    pub outlets: Vec<NodeId>,
    pub gate: usize,
}

/// Units of a subdivision that must take turns within a block of the graph around them.
#[derive(Clone)]
pub struct Loop {
    pub inside: Graph,
    pub feedback: Feedback,
}

/// The ways in which a loop may run, other than block by block.
#[derive(Clone)]
pub struct Feedback {
    /// If delay lines are its only feedback: each of their readers, and the input that is its delay.
    pub delay_readers: Option<Vec<(NodeId, usize)>>,
    pub per_frame: Option<PerFrame>,
}

/// A loop as one program, which computes a frame.
#[derive(Clone)]
pub struct PerFrame {
    pub program: Program,
    /// The nodes that have variables, with the first of each.
    pub holders: Vec<(NodeId, usize)>,
    /// For each call, its node, and which of that node's own it is.
    pub calls: Vec<(NodeId, usize)>,
    /// It runs only while all of these are open.
    pub gates: Vec<usize>,
    /// The one that its time is charged to.
    pub node: NodeId,
}

impl PerFrame {
    /// Their objects are looked up once for a block, onto the stack.
    pub const MAX_CALLS: usize = 512;
}

/// Where an input comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Silence,
    /// An index into the world's inlet scalars.
    Scalar(usize),
    Constant(f32),
    /// One of the inputs of the loop that it is in.
    Input(usize),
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
        let inside = match &unit.work {
            Work::Node(_) => return self.uses.get(&unit.node).cloned().unwrap_or_default(),
            Work::Fused(_) => return Vec::new(),
            Work::Reblocked(canvas) => &canvas.inside,
            Work::Loop(own) => &own.inside,
        };
        inside.units.iter().flat_map(|unit| self.uses_of(unit)).collect()
    }
}
