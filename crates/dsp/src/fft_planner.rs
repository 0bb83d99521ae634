//! Makes every FFT of the project.
//!
//! `rustfft` is generic, so each crate that calls one of its planners compiles all of its algorithms again,
//! which takes about 15 seconds and 1 MB. These functions are not generic, so that happens once.

use std::sync::Arc;

pub use realfft::RealToComplex;
pub use rustfft::{Fft, FftDirection};

/// Transforms of one size and direction from one planner share their tables.
pub struct FftPlanner(rustfft::FftPlanner<f32>);

impl Default for FftPlanner {
    #[inline(never)]
    fn default() -> Self {
        Self(rustfft::FftPlanner::new())
    }
}

impl FftPlanner {
    #[inline(never)]
    pub fn plan_fft(&mut self, points: usize, direction: FftDirection) -> Arc<dyn Fft<f32>> {
        self.0.plan_fft(points, direction)
    }
}

#[inline(never)]
pub fn real_forward(points: usize) -> Arc<dyn RealToComplex<f32>> {
    realfft::RealFftPlanner::new().plan_fft_forward(points)
}
