//! The maths of the stereo mixing effects.

pub mod convolver;
pub mod equalizer;
pub mod limiter;
mod partitions;
pub mod response;
mod true_peak;
pub mod windowed_sinc;
