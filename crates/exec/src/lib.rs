//! Signal buffers, and the loops that run over them. It lies between the maths of `santoor-dsp` and
//! the objects of `santoor-runtime`: it knows of nodes and their ports, but of no class.
//!
//! A step is one kernel call, for up to sixteen nodes of one class.
//!
//! | Module | Its job |
//! |---|---|
//! | [`pool`] | The buffers of a plan, and each node's view of them during a step |
//! | [`constant_tags`] | The value of each signal while it is constant |
//! | [`voice_group`] | Interleaved blocks, and the moves between them and plain buffers |
//! | [`fused`] | Chains of arithmetic |
//! | [`recurrence`] | Short feedback, frame by frame |
//! | [`iir`] | Connects ports and voice groups to the recursive filters of `santoor-dsp` |

pub mod constant_tags;
pub mod fused;
pub mod iir;
pub mod pool;
pub mod recurrence;
pub mod voice_group;
