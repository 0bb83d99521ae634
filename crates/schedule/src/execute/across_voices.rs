//! Runs the voice groups of a step, and moves signals between interleaved blocks and plain buffers.

use crate::plan::{GroupStep, Step};
use fearless_simd::Simd;
use santoor_exec::voice_group::PlanBuffers;
use santoor_runtime::World;
use santoor_runtime::signal::GroupTask;

impl GroupStep {
    #[inline(always)]
    fn has_interleaved_input(&self, buffers: &PlanBuffers) -> bool {
        self.producers.iter().any(|&outlet| buffers.is_written(outlet))
    }

    /// Gives a bit for each node that it has computed.
    #[inline(always)]
    pub fn run(&self, world: &World, rate: f32, buffers: &mut PlanBuffers, awake: u32) -> u32 {
        if awake.count_ones() < self.min_awake
            || self.needs_interleaved_input && !self.has_interleaved_input(buffers)
        {
            return 0;
        }
        let Self { groups: all, step_nodes, downstream_sensitivity, .. } = self;
        (self.runner)(
            buffers,
            &GroupTask {
                world,
                rate,
                all,
                step_nodes,
                awake,
                downstream_sensitivity: *downstream_sensitivity,
            },
        )
    }

    /// Readies some nodes to be computed one by one.
    #[inline(always)]
    pub fn deinterleave_inputs<S: Simd>(&self, simd: S, buffers: &mut PlanBuffers, nodes: u32) {
        if !self.has_interleaved_input(buffers) {
            return;
        }
        for group in self.groups.iter().filter(|group| group.lanes_of(nodes) != 0) {
            for input in &group.inputs {
                buffers.scatter(simd, input, group.lanes_of(nodes));
            }
        }
    }

    #[inline(always)]
    pub fn publish_outputs<S: Simd>(&mut self, simd: S, buffers: &mut PlanBuffers, done: u32) {
        if std::mem::replace(&mut self.ran_across_voices, done != 0) || done != 0 {
            for group in &self.groups {
                buffers.publish_outputs(simd, group, group.lanes_of(done));
            }
        }
    }
}

impl Step {
    /// Fills the buffers of all that it has just read and written.
    pub fn scatter_all<S: Simd>(&self, simd: S, buffers: &mut PlanBuffers) {
        for group in self.across_voices.iter().flat_map(|across_voices| &across_voices.groups) {
            for column in group.inputs.iter().chain(&group.outputs) {
                buffers.scatter(simd, column, group.lanes);
            }
        }
    }
}
