//! What a file of signal classes needs.

pub use santoor_dsp::vector::*;
pub use santoor_exec::voice_group::PlanBuffers;
pub use santoor_runtime::prelude::*;
pub use santoor_runtime::signal::GroupTask;
pub use santoor_runtime::signal::{
    Batch, Buffers, Format, Kernel, Lane, PlainKernel, PrepareContext, Resource, RunAhead,
    SampleCall, Sensitivity, Sleep, WakeReason,
};
