//! The latest samples of a sound, as a trace and as a spectrum.

mod spectrum;
mod trace;

pub use spectrum::Spectrum;
pub use trace::{Trace, range_of};
