//! Runs the steps of one block size, and the reblocked canvases among them.

use super::single_sample;
use super::steps::{Run, run_steps};
use crate::graph::Reblocked;
use crate::plan::{Action, GroupStep, Program, Step};
use santoor_dsp::dispatch;
use santoor_exec::pool::Ports;
use santoor_exec::voice_group::{PlanBuffers, VoiceGroup, per_lane};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::structure::ReblockPort;
use santoor_runtime::{NodeId, World};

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
            if let Action::Reblocked(canvas) = action {
                canvas.inside.bind(world);
            }
        }
    }

    /// Puts behind gate `closed` the nodes whose buffers have been fitted to the next plan.
    pub fn close_reformatted(&mut self, world: &World, closed: usize) {
        for Step { action, nodes, gates, is_gated, .. } in &mut self.steps {
            for (node, gate) in nodes.iter().filter_map(|&id| world.node(id)).zip(gates) {
                let fits = match action {
                    Action::Reblocked(canvas) => canvas.has_its_border(world),
                    Action::Kernel(..) => {
                        node.format.get().is_none_or(|format| format == self.format)
                    }
                };
                if !fits {
                    (*gate, *is_gated) = (closed, true);
                }
            }
            if let Action::Reblocked(canvas) = action {
                canvas.inside.close_reformatted(world, closed);
            }
        }
    }

    pub fn holder_of(&mut self, gate: usize) -> Option<&mut Self> {
        if self.gates.contains(&gate) {
            return Some(self);
        }
        self.steps.iter_mut().find_map(|step| match &mut step.action {
            Action::Reblocked(canvas) => canvas.inside.holder_of(gate),
            _ => None,
        })
    }

    #[inline(always)]
    pub fn load_scalars(&mut self, world: &World) {
        if self.generation.replace(world.scalars.generation()) != self.generation {
            let values = world.scalars.all();
            self.scalars
                .iter()
                .for_each(|&(scalar, slot)| self.pool.set_constant(slot, values[scalar]));
        }
    }

    /// `count` is how many blocks of this size came before, which places the larger blocks inside.
    pub fn run(&mut self, run: &Run, count: u64) {
        self.load_scalars(run.world);
        let buffers = &mut PlanBuffers::new(&mut self.pool, &mut self.interleaved);
        let telemetry = &run.world.telemetry;
        if !telemetry.is_observing() {
            return run_steps(&mut self.steps, run, count, &self.format, buffers);
        }
        let tap = telemetry.tapped_signal.get().and_then(|outlet| self.taps.get(&outlet));
        for (index, step) in self.steps.iter_mut().enumerate() {
            // The steps inside a reblocked canvas are timed by themselves.
            let started =
                telemetry.start_timing().filter(|_| !matches!(step.action, Action::Reblocked(_)));
            run_steps(std::slice::from_mut(step), run, count, &self.format, buffers);
            started.inspect(|started| telemetry.charge(step.nodes.iter().copied(), *started));
            if let Some(tap) = tap.filter(|tap| tap.step == index) {
                dispatch!(run.world.simd(), simd => step.scatter_all(simd, buffers));
                tap.read(run.world, buffers.pool, run.open[tap.gate]);
            }
        }
    }
}

impl Reblocked<Program> {
    fn has_its_border(&self, world: &World) -> bool {
        let mut ports = self
            .inlets
            .iter()
            .chain(&self.outlets)
            .filter_map(|&id| world.node(id)?.shared::<ReblockPort>());
        ports.all(|port| port.buffer.read(&world.host()).border == self.blocking.border)
    }

    pub fn run(&mut self, run: &Run, count: u64, ports: &mut Ports) {
        let world = run.world;
        let port = |id: &NodeId| {
            let node = world.node(*id)?;
            Some((NodeContext { world, node }, node.shared::<ReblockPort>()?))
        };
        for (index, (cx, inlet)) in self.inlets.iter().filter_map(port).enumerate() {
            inlet.buffer.edit(&cx).push(ports.input(index).samples(), inlet.method);
        }
        let (period, repeats) = (self.blocking.period, self.blocking.repeats as u64);
        if run.open[self.gate] && count.is_multiple_of(period) {
            let first = count / period * repeats;
            if single_sample::run(&mut self.inside, run, first..first + repeats).is_none() {
                (first..first + repeats).for_each(|count| self.inside.run(run, count));
            }
        }
        for (index, (cx, outlet)) in self.outlets.iter().filter_map(port).enumerate() {
            outlet.buffer.edit(&cx).pull(ports.output(index).samples(), outlet.method);
        }
    }
}
