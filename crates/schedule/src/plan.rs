//! The finished plan, and the loop that runs it. It owns buffers but no state of the patch.

use crate::across_voices::layout;
use crate::across_voices::step::Abreast;
use crate::batch::batches;
use crate::buffers::Allocator;
use crate::flatten::{Flattened, Gate, Graph, Reblocked, Work, flatten};
use crate::fuse::fuse;
use crate::resource_uses::Links;
use crate::sleep::Sleepers;
use crate::taps::{self, Taps, Wired};
use crate::{fused_kernels, single_sample};
use fearless_simd::{Simd, dispatch};
use santoor_dsp::{BLOCK, LANES};
use santoor_exec::fused::in_registers::Operation;
use santoor_exec::pool::{Pool, Ports, Slot, Wiring};
use santoor_exec::voice_group::{Desk, Pages};
use santoor_runtime::prelude::Site;
use santoor_runtime::signal::{Call, Chain, Change, Format, Roster, Runner, Sleep, Task};
use santoor_runtime::structure::{Block, Gateway};
use santoor_runtime::{NodeId, World};

pub struct Plan {
    pub(crate) program: Program,
    gates: Vec<Gate>,
    /// For each gate, whether its nodes run in this block.
    open: Vec<bool>,
    links: Links,
}

/// The steps of one block size.
pub(crate) struct Program {
    pub format: Format,
    pub pool: Pool,
    pages: Pages,
    pub steps: Vec<Step>,
    /// Which of the world's levels each constant buffer stands for, and as of which edition.
    levels: Vec<(usize, Slot)>,
    edition: Option<u64>,
    taps: Taps,
    gates: Vec<usize>,
}

pub(crate) struct Step {
    pub action: Action,
    pub wiring: Wiring,
    pub roster: Roster,
    pub abreast: Option<Box<Abreast>>,
    sleepers: Option<Sleepers>,
    pub nodes: Box<[NodeId]>,
    /// One for each node.
    pub gates: Box<[usize]>,
    is_gated: bool,
}

pub(crate) enum Action {
    Kernel(Runner, Form),
    Reblocked(Box<Reblocked<Program>>),
}

/// What a kernel is made from.
pub(crate) enum Form {
    Class { has_sample: bool },
    Chain(Vec<Operation>),
}

/// What all steps of one run need.
pub(crate) struct Run<'a> {
    pub world: &'a World,
    pub open: &'a [bool],
}

impl Plan {
    pub fn new(world: &World) -> Self {
        let Flattened { mut graph, gates, order } = flatten(world);
        crate::precision::mark(world, &mut graph);
        let links = Links::new(world, order);
        let program = Program::new(world, graph, &links, true);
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
    fn new(
        world: &World,
        Graph { format, units, gates, outlets }: Graph,
        links: &Links,
        is_outermost: bool,
    ) -> Self {
        let (units, fates) = fuse(units);
        // The buffers of a whole batch of large blocks would not stay in the cache.
        let batch_size = (world.settings.internal.optimisations.batch_size * BLOCK
            / format.frames.max(BLOCK))
        .max(1);
        let with_crews = world.settings.internal.optimisations.groups_voices
            && (format.frames, batch_size) == (BLOCK, LANES);
        let batches = batches(&units, links, batch_size, with_crews);
        let mut allocator = Allocator::new(&units);
        let halved = fused_kernels::halved(&units);
        let wirings = Vec::from_iter(batches.iter().map(|batch| {
            let mut wiring = allocator.wire(&units, &batch.units);
            // Any wire of an inspectable patch may be shown, and so must be whole.
            wiring.is_halved = outlets.is_empty() && batch.units.iter().all(|&unit| halved[unit]);
            wiring
        }));
        let bytes = allocator.extent.buffers.saturating_mul(format.frames * size_of::<f32>());
        if format.frames > BLOCK && !world.has_room_for(bytes) {
            let node = units.first().and_then(|unit| world.node(unit.node));
            node.map_or(world.host(), |node| Site { world, node }).report_out_of_memory();
            return Self::new(world, Graph::new(Format { frames: 1, ..format }), links, false);
        }
        let wired = Wired { units: &units, fates: &fates, batches: &batches, wirings: &wirings };
        let taps = taps::find(&outlets, &wired, &mut allocator);
        let (crews, pages) = layout::lay(&units, &batches, &wirings);
        let (places, mut works): (Vec<_>, Vec<_>) =
            units.into_iter().map(|unit| ((unit.node, unit.gate), Some(unit.work))).unzip();
        let steps =
            batches.iter().zip(wirings).zip(crews).filter_map(|((batch, wiring), crews)| {
                let (batch, level) = (&batch.units, world.simd());
                let work = works[batch[0]].take()?;
                let (nodes, gates): (Vec<_>, Vec<_>) =
                    batch.iter().map(|&unit| places[unit]).unzip();
                let abreast = Abreast::new(world, &work, &nodes, crews);
                let is_gated = gates.iter().any(|&gate| gate != 0);
                let (rule, heeds) = match work {
                    _ if format.frames != BLOCK
                        || !world.settings.internal.optimisations.skips_idle =>
                    {
                        (Sleep::Never, None)
                    }
                    // A ramp must count the blocks that it is asked for at one logical time.
                    Work::Node(Call { heeds: Some(Change::Ramp), .. })
                        if is_gated || !is_outermost =>
                    {
                        (Sleep::Never, None)
                    }
                    Work::Node(Call { sleep, heeds, .. }) => (sleep, heeds),
                    Work::Chain(_) => (Sleep::OnceConstant, None),
                    Work::Reblocked(_) => (Sleep::Never, None),
                };
                let sleepers = Sleepers::new(rule, heeds, &wiring);
                let action = match work {
                    Work::Node(Call { runner, has_sample, .. }) => {
                        Action::Kernel(runner(level, format.frames), Form::Class { has_sample })
                    }
                    Work::Chain(operations) => Action::Kernel(
                        fused_kernels::runner_for(operations.clone(), level, format.frames),
                        Form::Chain(operations),
                    ),
                    Work::Reblocked(canvas) => {
                        let Reblocked { blocking, inlets, outlets, gate, inside } = *canvas;
                        let inside = Self::new(world, inside, links, false);
                        Action::Reblocked(Box::new(Reblocked {
                            blocking,
                            inlets,
                            outlets,
                            gate,
                            inside,
                        }))
                    }
                };
                Some(Step {
                    action,
                    wiring,
                    roster: Roster::new(world, &nodes),
                    abreast,
                    sleepers,
                    nodes: nodes.into(),
                    gates: gates.into(),
                    is_gated,
                })
            });
        let (steps, mut pool) = (steps.collect(), Pool::new(allocator.extent, format.frames));
        allocator
            .constants
            .iter()
            .for_each(|(&bits, &slot)| pool.set_constant(slot, f32::from_bits(bits)));
        let mut levels: Vec<_> = allocator.levels.into_iter().collect();
        levels.sort_unstable();
        let mut program = Self { format, pool, pages, steps, levels, edition: None, taps, gates };
        program.load_levels(world);
        program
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
    pub(crate) fn load_levels(&mut self, world: &World) {
        if self.edition.replace(world.levels.edition()) != self.edition {
            let values = world.levels.all();
            self.levels
                .iter()
                .for_each(|&(level, slot)| self.pool.set_constant(slot, values[level]));
        }
    }

    /// `count` is how many blocks of this size came before, which places the larger blocks inside.
    fn run(&mut self, run: &Run, count: u64) {
        self.load_levels(run.world);
        let desk = &mut Desk::new(&mut self.pool, &mut self.pages);
        let lookout = &run.world.lookout;
        if !lookout.is_observing() {
            return run_steps(&mut self.steps, run, count, &self.format, desk);
        }
        let tap = lookout.tapped_signal.get().and_then(|outlet| self.taps.get(&outlet));
        for (index, step) in self.steps.iter_mut().enumerate() {
            // The steps inside a reblocked canvas are timed by themselves.
            let started =
                lookout.start_timing().filter(|_| !matches!(step.action, Action::Reblocked(_)));
            run_steps(std::slice::from_mut(step), run, count, &self.format, desk);
            started.inspect(|started| lookout.charge(step.nodes.iter().copied(), *started));
            if let Some(tap) = tap.filter(|tap| tap.step == index) {
                dispatch!(run.world.simd(), simd => step.scatter_all(simd, desk));
                tap.read(run.world, desk.pool, run.open[tap.gate]);
            }
        }
    }
}

#[inline(never)]
fn run_steps(steps: &mut [Step], run: &Run, count: u64, format: &Format, desk: &mut Desk) {
    let (world, is_open) = (run.world, run.open[0]);
    dispatch!(world.simd(), simd => for step in steps {
        let on = if is_open && !step.is_gated { step.wiring.nodes() } else { step.obey_gates(run, desk.pool) };
        match step {
            Step { action: Action::Kernel(runner, _), wiring, roster, abreast: None, sleepers: None, .. } => {
                if on != 0 {
                    runner(&mut Task { world, format, pool: desk.pool, wiring, roster, on })
                }
            }
            Step { action: Action::Kernel(..), .. } => step.run_thriftily(simd, world, on, format, desk),
            _ => step.run(run, count, format, desk.pool),
        }
    })
}

impl Step {
    /// Silences the nodes that are switched off, and gives a bit for each of the others.
    #[inline(never)]
    fn obey_gates(&self, run: &Run, pool: &mut Pool) -> u32 {
        let on = self.gates.iter().rev().fold(0, |on, &gate| on << 1 | u32::from(run.open[gate]));
        if on != self.wiring.nodes() {
            pool.open::<false>(&self.wiring, !on).for_each(|(_, mut ports)| ports.silence());
        }
        on
    }

    /// Passes over the nodes that sleep, and runs abreast those that gain by it.
    #[inline(always)]
    fn run_thriftily<S: Simd>(
        &mut self,
        simd: S,
        world: &World,
        on: u32,
        format: &Format,
        desk: &mut Desk,
    ) {
        let Self { action: Action::Kernel(runner, _), wiring, roster, abreast, sleepers, .. } =
            self
        else {
            return;
        };
        let (mut left, mut done) = (on, 0);
        if let Some(sleepers) = sleepers {
            left &= !sleepers.find(simd, world, desk.pool);
        }
        if let Some(abreast) = abreast {
            if on == wiring.nodes() {
                done = abreast.run(world, format.rate, desk, left);
                left &= !done;
            }
            if left != 0 {
                abreast.hand_back(simd, desk, left);
            }
        }
        if left != 0 {
            runner(&mut Task { world, format, pool: desk.pool, wiring, roster, on: left });
        }
        if let Some(abreast) = abreast {
            abreast.hand_on(simd, desk, done);
        }
        if let Some(sleepers) = sleepers {
            sleepers.settle(simd, world, desk.pool, on & !done);
        }
    }

    /// For a step with no crews and no sleepers.
    #[inline(never)]
    pub fn run(&mut self, run: &Run, count: u64, format: &Format, pool: &mut Pool) {
        let (wiring, roster, on) = (&self.wiring, &self.roster, self.obey_gates(run, pool));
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
            if single_sample::run(&mut self.inside, run, first..first + repeats).is_none() {
                (first..first + repeats).for_each(|count| self.inside.run(run, count));
            }
        }
        for (index, (site, outlet)) in self.outlets.iter().filter_map(gateway).enumerate() {
            outlet.crossing.edit(&site).pull(ports.output(index).samples(), outlet.method);
        }
    }
}
