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
    pub gates_generation: u64,
}

#[inline(never)]
pub fn run_steps(
    steps: &mut [Step],
    run: &Run,
    count: u64,
    format: &Format,
    buffers: &mut PlanBuffers,
) {
    let world = run.world;
    dispatch!(world.simd(), simd => for step in steps {
        if step.on != 0 && (step.across_voices.is_some() || step.sleepers.is_some()) {
            step.run_with_skipping(simd, world, format, buffers);
        } else {
            step.run(run, count, format, buffers.pool);
        }
    })
}

impl Step {
    /// For a step with no voice groups and no sleepers.
    #[inline(always)]
    pub fn run(&mut self, run: &Run, count: u64, format: &Format, pool: &mut Pool) {
        let Self { action, wiring, step_nodes, on: on @ 1.., .. } = self else { return };
        match action {
            Action::Kernel(runner, _) => {
                runner(&mut Task { world: run.world, format, pool, wiring, step_nodes, on: *on })
            }
            Action::Reblocked(canvas) => canvas.run(run, count, pool, wiring, *on),
            Action::Loops(loops) => loops.run(run, count, pool, wiring, *on),
        }
    }

    /// Silences the nodes that have been switched off. Their constant tags keep them so, at no further cost.
    pub fn follow_gates(&mut self, run: &Run, lanes: u32, buffers: &mut PlanBuffers) {
        let is_on = |(&gate, lane): (&usize, &u8)| u32::from(run.open[gate]) & lanes >> lane;
        let on = self.gates.iter().zip(&self.lanes).rev().fold(0, |on, node| on << 1 | is_on(node));
        let closed = std::mem::replace(&mut self.on, on) & !on;
        if closed == 0 {
            return;
        }
        buffers.pool.open::<false>(&self.wiring, closed).for_each(|(_, mut ports)| ports.silence());
        self.sleepers.iter_mut().for_each(|sleepers| sleepers.asleep &= on);
        if let Some(across_voices) = &mut self.across_voices {
            dispatch!(run.world.simd(), simd => across_voices.publish_outputs(simd, buffers, 0));
        }
    }

    /// Skips the nodes that sleep, and runs across voices those that gain by it.
    #[inline(always)]
    fn run_with_skipping<S: Simd>(
        &mut self,
        simd: S,
        world: &World,
        format: &Format,
        buffers: &mut PlanBuffers,
    ) {
        let Self {
            action: Action::Kernel(runner, _),
            wiring,
            step_nodes,
            across_voices,
            sleepers,
            on,
            ..
        } = self
        else {
            return;
        };
        let (on, mut left, mut done) = (*on, *on, 0);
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
}
