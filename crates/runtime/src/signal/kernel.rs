//! The SIMD tier: a kernel that computes up to sixteen nodes in one call, and is compiled for each instruction set.
//!
//! Use it only where a benchmark shows a gain over a [`PlainKernel`](super::PlainKernel). A kernel is written once on
//! `fearless_simd`, and the instruction set is chosen when the patch loads. On AVX2, AVX-512 and NEON it is compiled a
//! second time, for blocks of exactly 64 frames.
//!
//! `run` and all SIMD code under it must be `#[inline(always)]`. A closure or `array::map` that fails to
//! inline falls back to baseline instructions, at many times the cost.

use super::batch::Batch;
use super::format::Format;
use super::properties::{Formula, RunAhead, SampleCall, Sensitivity, Sleep};
use crate::model::{GroupTask, NodeContext, Object, PrepareContext};
use crate::parts::wake::WakeReason;
use fearless_simd::Simd;
use santoor_exec::recurrence::{Recurrence, Variables};
use santoor_exec::voice_group::PlanBuffers;

/// The signal side of a class. A node's inputs are its signal and scalar inlets, in order.
pub trait Kernel: 'static {
    /// Whether its one input may come as two, to be multiplied, which saves a `[*~]` before it.
    const TAKES_GAIN: bool = false;

    const SENSITIVITY: Sensitivity = Sensitivity::Linear;

    const SLEEP: Sleep = Sleep::Never;

    /// What each message to it counts as.
    const WAKES_ON: Option<WakeReason> = None;

    /// Whether it ignores all that lies past the middle sample of its inputs.
    const READS_HALF: bool = false;

    /// Whether it keeps nothing from block to block, so that one box can serve every channel.
    const SERVES_ALL_CHANNELS: bool = false;

    /// Whether an input with too few channels starts over, instead of being silent in the rest.
    const REPEATS_CHANNELS: bool = Self::SERVES_ALL_CHANNELS;

    /// Unless it is `Never`, a call may get more frames than the canvas's block has.
    const RUN_AHEAD: RunAhead = RunAhead::Never;

    /// For [`RunAhead::WithinDelay`]: how many frames one call may compute, given the least of its first input.
    fn max_run_ahead(&self, _cx: &NodeContext<'_>, _format: &Format, _least_input: f32) -> usize {
        usize::MAX
    }

    /// Whether its recurrence is one [`Kernel::sample`] of up to three inputs, and one output at most.
    const HAS_SAMPLE: bool = false;

    /// What it computes in one frame, for a feedback loop that is only a few frames long.
    fn recurrence(
        &self,
        _cx: &NodeContext<'_>,
        inputs: usize,
        outputs: usize,
    ) -> Option<Recurrence> {
        Self::HAS_SAMPLE.then(|| Recurrence::of_call(inputs, outputs > 0))
    }

    /// Sets the variables of its recurrence, before a run of frames.
    fn load_variables(&self, _cx: &NodeContext<'_>, _format: &Format, _to: Variables<'_>) {}

    fn store_variables(&self, _cx: &NodeContext<'_>, _from: Variables<'_>) {}

    /// Answers a call of its recurrence.
    fn sample(&self, _cx: &NodeContext<'_>, _call: &SampleCall) -> f32 {
        0.0
    }

    /// Arithmetic that gives the same as [`Kernel::run`], and that the scheduler can fuse and batch.
    fn formula(&self) -> Option<Formula> {
        None
    }

    /// How many channels it works on, given the most that any input has. Each after the first gets
    /// a [`Kernel::new_channel_instance`], unless the class [serves all](Kernel::SERVES_ALL_CHANNELS).
    fn channels(&self, _cx: &NodeContext<'_>, widest_input: usize) -> usize {
        if Self::SERVES_ALL_CHANNELS { widest_input } else { 1 }
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        None
    }

    /// Called in Pd's order whenever the signal graph is rebuilt: the time to look up names and
    /// to size buffers. It must not allocate if nothing has changed.
    fn prepare(&self, _cx: &mut PrepareContext<'_>) {}

    /// Computes one block of up to sixteen independent nodes.
    fn run<S: Simd>(simd: S, batch: Batch<'_>);

    /// What takes the place of [`Kernel::run`] in exact mode, if that may round otherwise than Pd.
    const RUN_EXACT: Option<fn(Batch<'_>)> = None;

    /// Whether it has a [`Kernel::run_across_voices`].
    const RUNS_ACROSS_VOICES: bool = false;

    /// Computes whichever nodes gain by it on interleaved blocks, and gives a bit for each. It must leave the
    /// others as they were, for [`Kernel::run`].
    fn run_across_voices<S: Simd>(
        _simd: S,
        _buffers: &mut PlanBuffers<'_>,
        _groups: &GroupTask<'_>,
    ) -> u32 {
        0
    }
}
