//! What the planner makes and the executor runs: kernel calls in order, and their buffers.
//!
//! A plan owns buffers and no state, so planning again loses nothing.

use crate::graph::{Feedback, Gate, Reblocked, ResourceUses, WiredOutlets};
use rustc_hash::FxHashMap;
use santoor_dsp::LANES;
use santoor_exec::constant_tags::{ConstantTag, TagRow};
use santoor_exec::fused::Operation;
use santoor_exec::pool::{Pool, Slot, Wiring};
use santoor_exec::recurrence::Machine;
use santoor_exec::voice_group::{InterleavedPool, VoiceGroup};
use santoor_runtime::NodeId;
use santoor_runtime::signal::{
    Format, GroupRunner, Runner, Sensitivity, Sleep, StepNodes, WakeReason,
};

pub struct Plan {
    pub program: Program,
    pub(crate) gates: Vec<Gate>,
    /// For each gate, whether its nodes run in this block. One more, at the end, is always closed.
    pub(crate) open: Vec<bool>,
    /// How many times a `[switch~]` had been turned when `open` was set from them.
    pub(crate) switches_seen: Option<u64>,
    /// Goes up whenever `open`, or the gate of a node, may have changed.
    pub(crate) gates_generation: u64,
    pub(crate) resources: ResourceUses,
    /// For each canvas that got no buffers for want of memory, a node to blame.
    pub(crate) out_of_memory: Vec<Option<NodeId>>,
    pub(crate) wired_outlets: WiredOutlets,
}

/// The steps of one block size.
pub struct Program {
    pub format: Format,
    pub pool: Pool,
    pub interleaved: InterleavedPool,
    pub steps: Vec<Step>,
    /// Which of the world's inlet scalars each constant buffer stands for, and as of which generation.
    pub scalars: Vec<(usize, Slot)>,
    pub generation: Option<u64>,
    pub taps: Taps,
    pub gates: Vec<usize>,
    /// A bit for each of its loops that is to run. Other programs have all bits set.
    pub lanes: u32,
    /// The generation of the plan's gates, and the lanes, that the `on` of each step was set from.
    pub followed: (u64, u32),
    /// Whether any step has voice groups or sleepers.
    pub has_skipping: bool,
    /// For loops: where the inputs of each go, and where its outputs are.
    pub inputs: Vec<Slot>,
    pub results: Vec<Slot>,
}

pub struct Step {
    /// A bit for each node that is not switched off.
    pub on: u32,
    pub action: Action,
    pub wiring: Wiring,
    pub step_nodes: StepNodes,
    pub across_voices: Option<Box<GroupStep>>,
    pub sleepers: Option<Sleepers>,
    pub nodes: Box<[NodeId]>,
    /// One for each node.
    pub gates: Box<[usize]>,
    pub lanes: Box<[u8]>,
    /// That of its nodes' canvases, whose block may be smaller than the program's.
    pub format: Format,
}

// A plain tag is quicker to read than one in a niche.
#[repr(u8)]
pub enum Action {
    Kernel(Runner, Form),
    Reblocked(Box<Reblocked<Program>>),
    Loops(Box<Loops>),
}

/// A loop for each node of a step. If there are several, they have the same program for a frame.
pub struct Loops {
    pub feedback: Vec<Feedback>,
    /// The steps of them all, for any number of frames.
    pub in_parts: Program,
    /// The same for 64 frames, if a delay may be that long.
    pub at_once: Option<Program>,
    pub machine: Machine,
}

/// What a kernel is made from.
pub enum Form {
    Class,
    Fused(Vec<Operation>),
}

/// What a step needs to run its nodes across voices.
pub struct GroupStep {
    pub runner: GroupRunner,
    pub groups: Box<[VoiceGroup]>,
    pub step_nodes: StepNodes,
    /// The outputs of other groups that it may get as interleaved blocks.
    pub producers: Box<[u32]>,
    /// Whether it runs across voices only when it gets one.
    pub needs_interleaved_input: bool,
    pub ran_across_voices: bool,
    /// With fewer nodes awake, no group has half of its own.
    pub min_awake: u32,
    pub downstream_sensitivity: Sensitivity,
}

/// What a step needs to skip the nodes that sleep.
pub struct Sleepers {
    pub rule: Sleep,
    pub wakes_on: Option<WakeReason>,
    pub generation: u64,
    /// A bit for each node.
    pub asleep: u32,
    pub blocks_until_check: u8,
    /// With their constant tags as of the last block, if any node sleeps.
    pub inputs: Box<[(TagRow<LANES>, [ConstantTag; LANES])]>,
    pub outputs: Box<[TagRow<LANES>]>,
}

pub type Taps = FxHashMap<(NodeId, usize), Tap>;

/// How to read one wire's signal.
pub struct Tap {
    /// The buffers that it needs are whole right after this step.
    pub step: usize,
    pub gate: usize,
    /// That of its loop.
    pub lane: u8,
    pub operations: Vec<Operation>,
    pub wiring: Wiring,
}
