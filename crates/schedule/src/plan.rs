//! What the planner makes and the executor runs: kernel calls in order, and their buffers.
//!
//! A plan owns buffers and no state, so planning again loses nothing.

use crate::graph::{Gate, Reblocked, ResourceUses};
use rustc_hash::FxHashMap;
use santoor_dsp::LANES;
use santoor_exec::constant_tags::{ConstantTag, TagRow};
use santoor_exec::fused::Operation;
use santoor_exec::pool::{Pool, Slot, Wiring};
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
    pub(crate) resources: ResourceUses,
    /// For each canvas that got no buffers for want of memory, a node to blame.
    pub(crate) out_of_memory: Vec<Option<NodeId>>,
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
}

pub struct Step {
    pub action: Action,
    pub wiring: Wiring,
    pub step_nodes: StepNodes,
    pub across_voices: Option<Box<GroupStep>>,
    pub sleepers: Option<Sleepers>,
    pub nodes: Box<[NodeId]>,
    /// One for each node.
    pub gates: Box<[usize]>,
    pub is_gated: bool,
}

pub enum Action {
    Kernel(Runner, Form),
    Reblocked(Box<Reblocked<Program>>),
}

/// What a kernel is made from.
pub enum Form {
    Class { has_sample: bool },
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
    pub operations: Vec<Operation>,
    pub wiring: Wiring,
}
