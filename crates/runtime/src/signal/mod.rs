//! The signal side of a class. There are two tiers: a [`PlainKernel`] is a loop over slices, and a
//! [`Kernel`] computes a batch of nodes on SIMD lanes. Start with the first.

mod across_voices;
pub(crate) mod batch;
mod erased;
pub(crate) mod format;
pub(crate) mod kernel;
mod plain;
mod prepare;
pub(crate) mod properties;

pub use crate::model::downcast::GroupObjects;
pub use crate::model::{
    Call, CompiledGraph, GroupRunner, GroupTask, OwnLayout, PrepareContext, Routine, Runner,
    Signal, StepNodes, Task,
};
pub use crate::parts::wake::WakeReason;
pub use batch::{Batch, Lane};
pub use format::Format;
pub use kernel::Kernel;
pub use plain::{Buffers, PlainKernel};
pub use properties::{
    ChainInput, ChainMember, Formula, Resource, RunAhead, SampleCall, Sensitivity, Sleep, Term, Use,
};
