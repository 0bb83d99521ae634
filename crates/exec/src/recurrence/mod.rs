//! Feedback too short for vectors of frames: `[fexpr~]`, and loops of boxes that are a few samples long.
//!
//! A [`Recurrence`] says what one frame computes. It is compiled to a [`Program`] for a register machine, which
//! runs frame by frame, with up to sixteen like voices in the lanes of each register.

mod graph;
mod lanes;
mod machine;
mod program;
#[cfg(test)]
mod tests;
mod trace;

pub use graph::{Operator, Recurrence, Value};
pub use machine::{Host, Machine, Variables};
pub use program::Program;
pub use trace::Traced;
