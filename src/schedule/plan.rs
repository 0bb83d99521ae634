//! The finished plan, and the loop that runs it. It owns buffers but no state of the patch.

use super::abreast::Abreast;
use super::batch::batches;
use super::buffers::Allocator;
use super::chains;
use super::flatten::{Flattened, Gate, Graph, Reblocked, Work, flatten};
use super::fuse::fuse;
use super::links::Links;
use super::taps::{self, Taps, Wired};
use super::{samplewise, sheets};
use crate::dsp::chain::Operation;
use crate::dsp::crew::Page;
use crate::dsp::pool::{Pool, Ports, Slot, Wiring};
use crate::dsp::{BLOCK, LANES};
use crate::runtime::prelude::Site;
use crate::runtime::signal::{Call, Chain, Format, Roster, Runner, Task};
use crate::runtime::structure::{Block, Gateway};
use crate::runtime::{NodeId, World};

pub struct Plan {
    pub(super) program: Program,
    gates: Vec<Gate>,
    /// For each gate, whether its nodes run in this block.
    open: Vec<bool>,
    links: Links,
}

/// The steps of one block size.
pub(super) struct Program {
    pub format: Format,
    pub pool: Pool,
    pages: Box<[Page]>,
    pub steps: Vec<Step>,
    /// Which of the world's levels each constant buffer stands for, and as of which edition.
    levels: Vec<(usize, Slot)>,
    edition: Option<u64>,
    taps: Taps,
    gates: Vec<usize>,
}

pub(super) struct Step {
    pub action: Action,
    pub wiring: Wiring,
    pub roster: Roster,
    pub abreast: Option<Box<Abreast>>,
    pub nodes: Box<[NodeId]>,
    /// One for each node.
    pub gates: Box<[usize]>,
    is_gated: bool,
}

pub(super) enum Action {
    Kernel(Runner, Form),
    Reblocked(Box<Reblocked<Program>>),
}

/// What a kernel is made from.
pub(super) enum Form {
    Class { has_sample: bool },
    Chain(Vec<Operation>),
}

/// What all steps of one run need.
pub(super) struct Run<'a> {
    pub world: &'a World,
    pub open: &'a [bool],
}

impl Plan {
    pub fn new(world: &World) -> Self {
        let Flattened { mut graph, gates, order } = flatten(world);
        super::edges::mark(world, &mut graph);
        let links = Links::new(world, order);
        let program = Program::new(world, graph, &links);
        Self { program, open: vec![true; gates.len()], gates, links }
    }

    /// Opens gate `top`, and the gates inside it that are switched on.
    fn open_gates(&mut self, world: &World, top: usize) {
        for (index, gate) in self.gates.iter().enumerate() {
            let is_on = || {
                gate.switch
                    .and_then(|id| world.node(id)?.get::<Block>())
                    .is_some_and(|block| block.is_on.get())
            };
            self.open[index] = index == top || index > top && self.open[gate.parent] && is_on();
        }
    }
}

impl Chain for Plan {
    fn run(&mut self, world: &World) {
        if self.gates.len() > 1 {
            self.open_gates(world, 0);
        }
        self.program.run(&Run { world, open: &self.open }, world.dsp_blocks());
    }

    fn run_switched(&mut self, world: &World, switch: NodeId) {
        let Some(gate) = self.gates.iter().position(|gate| gate.switch == Some(switch)) else {
            return;
        };
        self.open_gates(world, gate);
        if let Some(program) = self.program.holder_of(gate) {
            program.run(&Run { world, open: &self.open }, 0);
        }
    }

    fn relink(&mut self, world: &World) -> bool {
        self.links.renew(world)
    }
}

impl Program {
    fn new(world: &World, Graph { format, units, gates, outlets }: Graph, links: &Links) -> Self {
        let (units, fates) = fuse(units);
        // The buffers of a whole batch of large blocks would not stay in the cache.
        let batch_size = (world.setup.batch_size * BLOCK / format.frames.max(BLOCK)).max(1);
        let with_crews = world.setup.forms_crews && (format.frames, batch_size) == (BLOCK, LANES);
        let batches = batches(&units, links, batch_size, with_crews);
        let mut allocator = Allocator::new(&units);
        let wirings: Vec<_> =
            batches.iter().map(|batch| allocator.wire(&units, &batch.units)).collect();
        let bytes = allocator.slots.saturating_mul(format.frames * size_of::<f32>());
        if format.frames > BLOCK && !world.has_room_for(bytes) {
            let node = units.first().and_then(|unit| world.node(unit.node));
            node.map_or(world.host(), |node| Site { world, node }).report_out_of_memory();
            return Self::new(world, Graph::new(Format { frames: 1, ..format }), links);
        }
        let wired = Wired { units: &units, fates: &fates, batches: &batches, wirings: &wirings };
        let taps = taps::find(&outlets, &wired, &mut allocator);
        let (crews, sheets) = sheets::lay(&units, &batches, &wirings);
        // Any wire of an inspectable patch may be shown, and so must be whole.
        let halved =
            if outlets.is_empty() { chains::halved(&units) } else { vec![false; units.len()] };
        let (places, mut works): (Vec<_>, Vec<_>) =
            units.into_iter().map(|unit| ((unit.node, unit.gate), Some(unit.work))).unzip();
        let steps =
            batches.iter().zip(wirings).zip(crews).filter_map(|((batch, wiring), crews)| {
                let (batch, level) = (&batch.units, world.setup.simd);
                let work = works[batch[0]].take()?;
                let (nodes, gates): (Vec<_>, Vec<_>) =
                    batch.iter().map(|&unit| places[unit]).unzip();
                let abreast = Abreast::new(world, &work, &nodes, crews);
                let action = match work {
                    Work::Node(Call { runner, has_sample, .. }) => {
                        Action::Kernel(runner(level, format.frames), Form::Class { has_sample })
                    }
                    Work::Chain(operations) => Action::Kernel(
                        chains::runner_for(
                            operations.clone(),
                            level,
                            format.frames,
                            batch.iter().all(|&unit| halved[unit]),
                        ),
                        Form::Chain(operations),
                    ),
                    Work::Reblocked(canvas) => {
                        let Reblocked { blocking, inlets, outlets, gate, inside } = *canvas;
                        let inside = Self::new(world, inside, links);
                        Action::Reblocked(Box::new(Reblocked {
                            blocking,
                            inlets,
                            outlets,
                            gate,
                            inside,
                        }))
                    }
                };
                let is_gated = gates.iter().any(|&gate| gate != 0);
                Some(Step {
                    action,
                    wiring,
                    roster: Roster::new(world, &nodes),
                    abreast,
                    nodes: nodes.into(),
                    gates: gates.into(),
                    is_gated,
                })
            });
        let (steps, mut pool) = (steps.collect(), Pool::new(allocator.slots, format.frames));
        allocator
            .constants
            .iter()
            .for_each(|(&bits, &slot)| pool.set_constant(slot, f32::from_bits(bits)));
        let mut levels: Vec<_> = allocator.levels.into_iter().collect();
        levels.sort_unstable();
        Self {
            format,
            pool,
            pages: vec![Page::default(); sheets].into(),
            steps,
            levels,
            edition: None,
            taps,
            gates,
        }
    }

    fn holder_of(&mut self, gate: usize) -> Option<&mut Self> {
        if self.gates.contains(&gate) {
            return Some(self);
        }
        self.steps.iter_mut().find_map(|step| match &mut step.action {
            Action::Reblocked(canvas) => canvas.inside.holder_of(gate),
            _ => None,
        })
    }

    #[inline(always)]
    pub(super) fn load_levels(&mut self, world: &World) {
        if self.edition.replace(world.levels.edition()) != self.edition {
            self.levels
                .iter()
                .for_each(|&(level, slot)| self.pool.set_constant(slot, world.levels.get(level)));
        }
    }

    /// `count` is how many blocks of this size came before, which places the larger blocks inside.
    fn run(&mut self, run: &Run, count: u64) {
        self.load_levels(run.world);
        if run.world.lookout.is_observing() {
            return self.run_observed(run, count);
        }
        let is_open = run.open[0];
        for step in &mut self.steps {
            match step {
                Step { abreast: Some(_), .. } => {
                    step.run_abreast(run, &self.format, &mut self.pool, &self.pages)
                }
                Step {
                    action: Action::Kernel(runner, _), wiring, roster, is_gated: false, ..
                } if is_open => {
                    let (format, pool) = (&self.format, &mut self.pool);
                    runner(&mut Task { world: run.world, format, pool, wiring, roster, on: !0 })
                }
                _ => step.run(run, count, &self.format, &mut self.pool),
            }
        }
    }

    #[cold]
    fn run_observed(&mut self, run: &Run, count: u64) {
        let lookout = &run.world.lookout;
        let tap = lookout.tapped_signal.get().and_then(|outlet| self.taps.get(&outlet));
        for (index, step) in self.steps.iter_mut().enumerate() {
            // The steps inside a reblocked canvas are timed by themselves.
            let started =
                lookout.start_timing().filter(|_| !matches!(step.action, Action::Reblocked(_)));
            match step.abreast {
                Some(_) => step.run_abreast(run, &self.format, &mut self.pool, &self.pages),
                None => step.run(run, count, &self.format, &mut self.pool),
            }
            started.inspect(|started| lookout.charge(step.nodes.iter().copied(), *started));
            if let Some(tap) = tap.filter(|tap| tap.step == index) {
                step.scatter_all(run.world, &mut self.pool, &self.pages);
                tap.read(run.world, &mut self.pool, run.open[tap.gate]);
            }
        }
    }
}

impl Step {
    /// A bit for each node that is not switched off.
    #[inline(always)]
    pub fn nodes_on(&self, run: &Run) -> u32 {
        if !self.is_gated && run.open[0] {
            return self.wiring.nodes();
        }
        self.gates.iter().rev().fold(0, |on, &gate| on << 1 | u32::from(run.open[gate]))
    }

    #[inline(always)]
    pub fn silence(&self, pool: &mut Pool, nodes: u32) {
        if nodes & self.wiring.nodes() != 0 {
            pool.open::<false>(&self.wiring, nodes).for_each(|(_, mut ports)| ports.silence());
        }
    }

    #[inline(never)]
    pub fn run(&mut self, run: &Run, count: u64, format: &Format, pool: &mut Pool) {
        let (wiring, roster, on) = (&self.wiring, &self.roster, self.nodes_on(run));
        self.silence(pool, !on);
        if on == 0 {
            return;
        }
        let task = &mut Task { world: run.world, format, pool, wiring, roster, on };
        match &mut self.action {
            Action::Kernel(runner, _) => runner(task),
            Action::Reblocked(canvas) => {
                task.batch::<false>().for_each(|mut lane| canvas.run(run, count, &mut lane))
            }
        }
    }
}

impl Reblocked<Program> {
    fn run(&mut self, run: &Run, count: u64, ports: &mut Ports) {
        let world = run.world;
        let gateway = |id: &NodeId| {
            let node = world.node(*id)?;
            Some((Site { world, node }, node.shared::<Gateway>()?))
        };
        for (index, (site, inlet)) in self.inlets.iter().filter_map(gateway).enumerate() {
            inlet.crossing.edit(&site).push(ports.input(index).samples(), inlet.method);
        }
        let (period, repeats) = (self.blocking.period, self.blocking.repeats as u64);
        if run.open[self.gate] && count.is_multiple_of(period) {
            let first = count / period * repeats;
            if samplewise::run(&mut self.inside, run, first..first + repeats).is_none() {
                (first..first + repeats).for_each(|count| self.inside.run(run, count));
            }
        }
        for (index, (site, outlet)) in self.outlets.iter().filter_map(gateway).enumerate() {
            outlet.crossing.edit(&site).pull(ports.output(index).samples(), outlet.method);
        }
    }
}
