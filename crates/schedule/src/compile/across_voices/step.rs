//! Gives a step with voice groups the kernel that runs them.

use crate::compile::fused_kernels;
use crate::graph::Work;
use crate::plan::GroupStep;
use fearless_simd::Level;
use santoor_dsp::across_voices::interleaved::GROUP_VOICES;
use santoor_exec::voice_group::{Role, VoiceGroup};
use santoor_runtime::signal::{Sensitivity, StepNodes};

impl GroupStep {
    pub fn new(
        level: Level,
        work: &Work,
        groups: Vec<VoiceGroup>,
        downstream_sensitivity: Sensitivity,
    ) -> Option<Box<Self>> {
        let has_outputs = !groups.first()?.outputs.is_empty();
        let runner = match work {
            Work::Node(call) => call.group_runner?(level),
            Work::Fused(operations) => fused_kernels::group_runner_for(operations.clone(), level),
            Work::Reblocked(_) | Work::Loop(_) => return None,
        };
        let interleaved_source =
            groups.iter().flat_map(|group| &group.inputs).filter(|it| it.role == Role::Interleaved);
        let needs_interleaved_input = matches!(work, Work::Fused(_)) || !has_outputs;
        Some(Box::new(Self {
            runner,
            step_nodes: StepNodes::with_capacity(groups.len() * GROUP_VOICES),
            producers: interleaved_source.map(|input| input.outlet).collect(),
            needs_interleaved_input,
            ran_across_voices: false,
            min_awake: groups.iter().map(|group| group.size().div_ceil(2) as u32).min()?,
            downstream_sensitivity,
            groups: groups.into(),
        }))
    }
}
