//! Runs the steps of one block size.

use super::steps::{Run, run_steps};
use super::taps;
use crate::plan::{Action, Form, GroupStep, Program, Step};
use arrayvec::ArrayVec;
use santoor_dsp::dispatch;
use santoor_exec::voice_group::{PlanBuffers, VoiceGroup, per_lane};
use santoor_runtime::signal::Format;
use santoor_runtime::{MAX_TAPS, World};

impl Action {
    /// The programs inside it.
    fn programs(&mut self) -> impl Iterator<Item = &mut Program> {
        let programs = match self {
            Self::Kernel(..) => [None, None],
            Self::Reblocked(canvas) => [Some(&mut canvas.inside), None],
            Self::Loops(loops) => [Some(&mut loops.in_parts), loops.at_once.as_mut()],
        };
        programs.into_iter().flatten()
    }
}

impl Program {
    pub fn bind(&mut self, world: &World) {
        self.load_scalars(world);
        for Step { action, step_nodes, across_voices, nodes, .. } in &mut self.steps {
            step_nodes.bind(world, nodes.iter().copied());
            if let Some(GroupStep { step_nodes, groups, .. }) = across_voices.as_deref_mut() {
                let lanes =
                    |group: &VoiceGroup| per_lane(&nodes[group.first.into()..][..group.size()]);
                step_nodes.bind(world, groups.iter().flat_map(lanes));
            }
            action.programs().for_each(|program| program.bind(world));
        }
    }

    /// Puts behind gate `closed` the nodes whose buffers have been fitted to the next plan.
    pub fn close_reformatted(&mut self, world: &World, closed: usize) {
        for Step { action, nodes, gates, format, .. } in &mut self.steps {
            // The first program of a loop has the format of its canvas, and so decides for both.
            action.programs().take(1).for_each(|program| program.close_reformatted(world, closed));
            for (lane, (&id, gate)) in nodes.iter().zip(gates).enumerate() {
                let fits = match action {
                    Action::Kernel(_, Form::Fused(_)) => true,
                    Action::Kernel(_, Form::Class) => world
                        .node(id)
                        .and_then(|node| node.format.get())
                        .is_none_or(|own| own == *format),
                    Action::Reblocked(canvas) => canvas.has_its_border(world, lane),
                    Action::Loops(loops) => {
                        let mut all = loops
                            .in_parts
                            .steps
                            .iter()
                            .flat_map(|it| it.gates.iter().zip(&it.lanes));
                        !all.any(|(&gate, &own)| gate == closed && usize::from(own) == lane)
                    }
                };
                if !fits {
                    *gate = closed;
                }
            }
        }
    }

    pub fn holder_of(&mut self, gate: usize) -> Option<&mut Self> {
        if self.gates.contains(&gate) {
            return Some(self);
        }
        let mut inside = self.steps.iter_mut().flat_map(|step| step.action.programs());
        inside.find_map(|program| program.holder_of(gate))
    }

    #[inline(never)]
    fn load_scalars(&mut self, world: &World) {
        self.generation = Some(world.scalars.generation());
        let values = world.scalars.all();
        self.scalars
            .iter()
            .for_each(|&(scalar, slot)| self.pool.set_constant(slot, values[scalar]));
    }

    /// `count` is how many blocks of this size came before, which places the larger blocks inside.
    #[inline(always)]
    pub fn run(&mut self, run: &Run, count: u64) {
        if self.generation != Some(run.world.scalars.generation()) {
            self.load_scalars(run.world);
        }
        if self.followed != (run.gates_generation, self.lanes) {
            self.follow_gates(run);
        }
        let format = &Format { frames: self.pool.frames(), ..self.format };
        if run.world.telemetry.is_observing() {
            self.run_observed(run, count, format);
        } else if self.has_skipping {
            run_steps(
                &mut self.steps,
                run,
                count,
                format,
                &mut PlanBuffers::new(&mut self.pool, &mut self.interleaved),
            );
        } else {
            for step in &mut self.steps {
                step.run(run, count, format, &mut self.pool);
            }
        }
    }

    #[inline(never)]
    fn follow_gates(&mut self, run: &Run) {
        self.followed = (run.gates_generation, self.lanes);
        let buffers = &mut PlanBuffers::new(&mut self.pool, &mut self.interleaved);
        self.steps.iter_mut().for_each(|step| step.follow_gates(run, self.lanes, buffers));
    }

    #[cold]
    fn run_observed(&mut self, run: &Run, count: u64, format: &Format) {
        let (telemetry, buffers) =
            (&run.world.telemetry, &mut PlanBuffers::new(&mut self.pool, &mut self.interleaved));
        let taps = taps::wanted(&self.taps, run.world);
        let taps: ArrayVec<_, MAX_TAPS> =
            taps.filter(|(_, tap)| self.lanes >> tap.lane & 1 == 1).collect();
        for (index, step) in self.steps.iter_mut().enumerate() {
            // The steps inside a reblocked canvas or a loop are timed by themselves.
            let started =
                telemetry.start_timing().filter(|_| matches!(step.action, Action::Kernel(..)));
            run_steps(std::slice::from_mut(step), run, count, format, buffers);
            started.inspect(|started| telemetry.charge(step.nodes.iter().copied(), *started));
            for &(place, tap) in taps.iter().filter(|(_, tap)| tap.step == index) {
                dispatch!(run.world.simd(), simd => step.scatter_all(simd, buffers));
                tap.read(place, run.world, buffers.pool, format.rate, run.open[tap.gate]);
            }
        }
    }
}
