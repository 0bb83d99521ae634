//! Connects the recursive filters of [`santoor_dsp::iir`] to the signals of a step: node by node,
//! or a pair of voice groups at a time.

pub mod across_voices;
pub mod by_node;
