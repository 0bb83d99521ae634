//! The tempos and positions that a musical clock takes.

use std::ops::RangeInclusive;

pub const BPM: RangeInclusive<f64> = 0.1..=10_000.0;
/// Positions up to here are exact to far less than a sample.
pub const MAX_BEAT: f64 = 1e8;
