//! Maths for a voice group: the same node of up to eight voices, with one voice in each lane.
//!
//! A group's signal is an [interleaved block](interleaved), so filters need no transposing and
//! oscillators no sum across lanes. The planner in `santoor-schedule` forms the groups. Their
//! filters are in [`crate::iir::across_voices`].

pub mod coefficient_cache;
pub mod interleaved;
pub mod oscillators;
