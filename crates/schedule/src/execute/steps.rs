//! The loop over the steps of a program.

use crate::plan::{Action, Step};
use fearless_simd::Simd;
use santoor_dsp::dispatch;
use santoor_exec::pool::Pool;
use santoor_exec::voice_group::PlanBuffers;
use santoor_runtime::World;
use santoor_runtime::signal::{Format, Task};

/// What all steps of one run need.
pub struct Run<'a> {
    pub world: &'a World,
    pub open: &'a [bool],
}

#[inline(never)]
pub fn run_steps(
    steps: &mut [Step],
    run: &Run,
    count: u64,
    format: &Format,
    buffers: &mut PlanBuffers,
) {
    let (world, is_open) = (run.world, run.open[0]);
    dispatch!(world.simd(), simd => for step in steps {
        let on = if is_open && !step.is_gated { step.wiring.nodes() } else { step.apply_switch_mask(run, buffers.pool) };
        match step {
            Step { action: Action::Kernel(runner, _), wiring, step_nodes, across_voices: None, sleepers: None, .. } => {
                if on != 0 {
                    runner(&mut Task { world, format, pool: buffers.pool, wiring, step_nodes, on })
                }
            }
            Step { action: Action::Kernel(..), .. } => step.run_with_skipping(simd, world, on, format, buffers),
            _ => step.run(run, count, format, buffers.pool),
        }
    })
}

impl Step {
    /// Silences the nodes that are switched off, and gives a bit for each of the others.
    #[inline(never)]
    fn apply_switch_mask(&self, run: &Run, pool: &mut Pool) -> u32 {
        let on = self.gates.iter().rev().fold(0, |on, &gate| on << 1 | u32::from(run.open[gate]));
        if on != self.wiring.nodes() {
            pool.open::<false>(&self.wiring, !on).for_each(|(_, mut ports)| ports.silence());
        }
        on
    }

    /// Skips the nodes that sleep, and runs across voices those that gain by it.
    #[inline(always)]
    fn run_with_skipping<S: Simd>(
        &mut self,
        simd: S,
        world: &World,
        on: u32,
        format: &Format,
        buffers: &mut PlanBuffers,
    ) {
        let Self {
            action: Action::Kernel(runner, _),
            wiring,
            step_nodes,
            across_voices,
            sleepers,
            ..
        } = self
        else {
            return;
        };
        let (mut left, mut done) = (on, 0);
        if let Some(sleepers) = sleepers {
            left &= !sleepers.find(simd, world, buffers.pool);
        }
        if let Some(across_voices) = across_voices {
            if on == wiring.nodes() {
                done = across_voices.run(world, format.rate, buffers, left);
                left &= !done;
            }
            if left != 0 {
                across_voices.deinterleave_inputs(simd, buffers, left);
            }
        }
        if left != 0 {
            runner(&mut Task { world, format, pool: buffers.pool, wiring, step_nodes, on: left });
        }
        if let Some(across_voices) = across_voices {
            across_voices.publish_outputs(simd, buffers, done);
        }
        if let Some(sleepers) = sleepers {
            sleepers.settle(simd, world, buffers.pool, on & !done);
        }
    }

    /// For a step with no voice groups and no sleepers.
    #[inline(never)]
    pub fn run(&mut self, run: &Run, count: u64, format: &Format, pool: &mut Pool) {
        let (wiring, step_nodes, on) =
            (&self.wiring, &self.step_nodes, self.apply_switch_mask(run, pool));
        if on == 0 {
            return;
        }
        let task = &mut Task { world: run.world, format, pool, wiring, step_nodes, on };
        match &mut self.action {
            Action::Kernel(runner, _) => runner(task),
            Action::Reblocked(canvas) => {
                task.batch::<false>().for_each(|mut lane| canvas.run(run, count, &mut lane))
            }
        }
    }
}
