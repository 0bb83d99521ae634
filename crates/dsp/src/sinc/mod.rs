//! Plays a recording at any speed, band-limited, at a cost that does not grow with the speed.
//!
//! A recording is kept at its own rate and at each half of that. A voice reads the copy whose rate
//! is nearest to its need, in two stages.
//!
//! 1. A windowed sinc, narrowed for what is left of the speed, filters the frames that a block covers.
//!    Its result is oversampled twice. Its taps are fixed, so it runs on whole vectors.
//! 2. A cubic through four of those samples gives each frame of output. The first stage makes up for its droop.

mod builder;
mod filters;
mod mixer;
mod storage;
#[cfg(test)]
mod tests;
mod wave;

pub use builder::{Precision, WaveBuilder};
pub use mixer::Mixer;
pub use wave::{FRACTION_BITS, ONE, Run, Wave};
