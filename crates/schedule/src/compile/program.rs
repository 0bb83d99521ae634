//! Lays out the steps and buffers of one block size.

use super::across_voices::layout;
use super::batch::batches;
use super::buffers::Allocator;
use super::fuse::fuse;
use super::small_blocks::extract_loops;
use super::taps::Wired;
use super::{fused_kernels, taps};
use crate::graph::{Graph, Loop, Nodes, Reblocked, Source, Work};
use crate::plan::{Action, Form, GroupStep, Loops, Program, Sleepers, Step};
use santoor_dsp::{BLOCK, LANES};
use santoor_exec::constant_tags::TagRow;
use santoor_exec::pool::{Pool, Wiring};
use santoor_exec::recurrence::Machine;
use santoor_exec::voice_group::VoiceGroup;
use santoor_runtime::signal::{Call, Format, Sleep, StepNodes, WakeReason};
use santoor_runtime::structure::Blocking;
use santoor_runtime::{NodeId, Optimisations};

/// What the programs of one plan share while they are made.
pub struct Planner<'a> {
    pub nodes: &'a Nodes,
    pub optimisations: Optimisations,
    pub free_bytes: usize,
    pub out_of_memory: Vec<Option<NodeId>>,
}

/// The nodes of one step, before it has its kernel.
struct Draft {
    /// That of each node.
    works: Vec<Work>,
    /// That of the nodes' canvases.
    format: Format,
    wiring: Wiring,
    groups: Vec<VoiceGroup>,
    nodes: Vec<NodeId>,
    gates: Vec<usize>,
    lanes: Vec<u8>,
}

impl Planner<'_> {
    pub fn program(&mut self, graph: Graph, is_outermost: bool) -> Program {
        let Graph { format, units, gates, outlets, inputs, mut results, .. } =
            extract_loops(graph, self.nodes);
        let (units, fused_into) = fuse(units, &mut results);
        // The buffers of a whole batch of large blocks would not stay in the cache.
        let batch_size = (self.optimisations.batch_size * BLOCK / format.frames.max(BLOCK)).max(1);
        // The results of a loop must be in plain buffers.
        let with_groups = self.optimisations.groups_voices
            && results.is_empty()
            && (format.frames, batch_size) == (BLOCK, LANES);
        let batches = batches(&units, self.nodes, batch_size, with_groups);

        let mut allocator = Allocator::new(&units, &results);
        let half_spectrum = fused_kernels::half_spectrum(&units);
        let wirings = Vec::from_iter(batches.iter().map(|batch| {
            let mut wiring = allocator.wire(&units, &batch.units);
            // Any wire of an inspectable patch may be shown, and so must be whole.
            wiring.is_half_spectrum =
                outlets.is_empty() && batch.units.iter().all(|&unit| half_spectrum[unit]);
            wiring
        }));
        let bytes = allocator.extent.buffers.saturating_mul(format.frames * size_of::<f32>());
        if format.frames > BLOCK && bytes > self.free_bytes {
            self.out_of_memory.push(units.first().map(|unit| unit.node));
            return self.program(Graph::new(Format { frames: 1, ..format }), false);
        }
        let wired =
            Wired { units: &units, fused_into: &fused_into, batches: &batches, wirings: &wirings };
        let taps = taps::find(&outlets, &wired, &mut allocator);
        let (groups, interleaved) = layout::lay_out(&units, &batches, &wirings);

        let (places, mut works): (Vec<_>, Vec<_>) = units
            .into_iter()
            .map(|unit| (((unit.node, unit.gate, unit.lane), unit.subdivision), Some(unit.work)))
            .unzip();
        let subdivisions = &self.nodes.subdivisions;
        let drafts = batches.iter().zip(wirings).zip(groups).map(|((batch, wiring), groups)| {
            let (nodes, gates, lanes) = batch.units.iter().map(|&unit| places[unit].0).collect();
            let works = batch.units.iter().filter_map(|&unit| works[unit].take()).collect();
            let format = subdivisions.format(places[batch.units[0]].1, format);
            Draft { works, format, wiring, groups, nodes, gates, lanes }
        });
        let steps =
            Vec::from_iter(drafts.map(|draft| self.step(draft, format.frames, is_outermost)));
        let has_skipping =
            steps.iter().any(|step| step.across_voices.is_some() || step.sleepers.is_some());

        self.free_bytes = self.free_bytes.saturating_sub(bytes);
        let inputs = (0..inputs).map(|input| allocator.slot_of(Source::Input(input))).collect();
        let results = results.into_iter().map(|source| allocator.slot_of(source)).collect();
        // A loop may run several small blocks at once.
        let mut pool = Pool::new(allocator.extent, format.frames.max(BLOCK));
        pool.set_frames(format.frames);
        for (&bits, &slot) in &allocator.constants {
            pool.set_constant(slot, f32::from_bits(bits));
        }
        let mut scalars = Vec::from_iter(allocator.scalars);
        scalars.sort_unstable();
        Program {
            format,
            pool,
            interleaved,
            steps,
            scalars,
            generation: None,
            taps,
            gates,
            lanes: !0,
            followed: (0, 0),
            has_skipping,
            inputs,
            results,
        }
    }

    fn step(&mut self, draft: Draft, frames: usize, is_outermost: bool) -> Step {
        let Draft { works, format, wiring, groups, nodes, gates, lanes } = draft;
        let level = self.optimisations.simd;
        let marks = nodes.iter().filter_map(|node| self.nodes.sensitivities.get(node));
        let sensitivity = marks.max().copied().unwrap_or_default();
        let across_voices = GroupStep::new(level, &works[0], groups, sensitivity);

        let is_gated = gates.iter().any(|&gate| gate != 0);
        let (rule, wakes_on) = match works[0] {
            _ if frames != BLOCK || !self.optimisations.skips_idle => (Sleep::Never, None),
            // A ramp must count the blocks that it is asked for at one logical time.
            Work::Node(Call { wakes_on: Some(WakeReason::Ramp), .. })
                if is_gated || !is_outermost =>
            {
                (Sleep::Never, None)
            }
            Work::Node(Call { sleep, wakes_on, .. }) => (sleep, wakes_on),
            Work::Fused(_) => (Sleep::OnceConstant, None),
            Work::Reblocked(_) | Work::Loop(_) => (Sleep::Never, None),
        };
        let action = match &works[0] {
            Work::Node(call) => Action::Kernel((call.runner)(level, frames), Form::Class),
            Work::Fused(operations) => Action::Kernel(
                fused_kernels::runner_for(operations.clone(), level, frames),
                Form::Fused(operations.clone()),
            ),
            Work::Reblocked(first) => {
                Action::Reblocked(Box::new(self.reblocked(first.blocking, works)))
            }
            Work::Loop(_) => {
                Action::Loops(Box::new(self.loops(works, Format { frames, ..format }, format)))
            }
        };
        Step {
            on: wiring.nodes(),
            action,
            sleepers: Sleepers::new(rule, wakes_on, &wiring),
            wiring,
            step_nodes: StepNodes::with_capacity(nodes.len()),
            across_voices,
            nodes: nodes.into(),
            gates: gates.into(),
            lanes: lanes.into(),
            format,
        }
    }

    fn reblocked(&mut self, blocking: Blocking, works: Vec<Work>) -> Reblocked<Program> {
        let (mut canvases, mut inside) = (Vec::new(), Graph::new(blocking.format));
        for work in works {
            let Work::Reblocked(one) = work else { continue };
            canvases.extend(one.canvases);
            inside.append(one.inside);
        }
        Reblocked { blocking, canvases, inside: self.program(inside, false) }
    }

    /// They run within a block of `outer`, and their canvases at `format`.
    fn loops(&mut self, works: Vec<Work>, outer: Format, format: Format) -> Loops {
        let (mut feedback, mut graph) = (Vec::new(), Graph::new(format));
        for (lane, work) in (0..).zip(works) {
            let Work::Loop(one) = work else { continue };
            let Loop { mut inside, feedback: own } = *one;
            inside.units.iter_mut().for_each(|unit| unit.lane = lane);
            graph.subdivision = inside.subdivision;
            graph.append(inside);
            feedback.push(own);
        }
        let mut machine = Machine::default();
        feedback[0]
            .per_frame
            .iter()
            .for_each(|form| machine.reserve(&form.program, feedback.len()));
        let may_run_at_once =
            outer.frames == BLOCK && feedback.iter().any(|it| it.delay_readers.is_some());
        let at_once =
            may_run_at_once.then(|| self.program(Graph { format: outer, ..graph.clone() }, false));
        Loops { feedback, in_parts: self.program(graph, false), at_once, machine }
    }
}

/// Fewer nodes than this cost less to run than to check for sleep.
const MIN_NODES: u32 = 4;

impl Sleepers {
    fn new(rule: Sleep, wakes_on: Option<WakeReason>, wiring: &Wiring) -> Option<Self> {
        let (inputs, outputs) = wiring.shape();
        let row = |port| TagRow::new(&Vec::from_iter(wiring.column(port).iter().map(|it| it.tag)));
        (rule != Sleep::Never && wiring.nodes().count_ones() >= MIN_NODES).then(|| Self {
            rule,
            wakes_on,
            generation: 0,
            asleep: 0,
            blocks_until_check: 0,
            inputs: (0..inputs).map(|port| (row(port), [0; LANES])).collect(),
            outputs: (inputs..inputs + outputs).map(row).collect(),
        })
    }
}
