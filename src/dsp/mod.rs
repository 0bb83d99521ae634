//! Signal maths on SIMD lanes. Nothing here knows of objects or messages.

pub mod chain;
pub mod cosine;
pub mod delay;
pub mod elementary;
pub mod fourier;
pub mod interpolate;
pub mod noise;
pub mod phase;
pub mod poles;
pub mod pool;
pub mod ramp;
mod real;
pub mod reblock;
pub mod recursion;
pub mod seam;
pub mod sinc;
mod transpose;
pub mod units;
pub mod vector;

/// Samples in one tick of the engine.
pub const BLOCK: usize = 64;

/// Samples in one vector, and nodes in one batch. Narrower processors use several registers.
pub const LANES: usize = 16;

pub type Chunk = [f32; LANES];
pub type Octet = [f32; 8];

/// One block, laid so that no vector of it crosses a line of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Samples(pub [f32; BLOCK]);

impl Samples {
    pub const SILENT: Self = Self([0.0; BLOCK]);
}

/// Pd's guard on feedback state: zero for anything outside about 2^-63..2^65, NaN included.
#[inline(always)]
pub fn flush(value: f32) -> f32 {
    let bits = value.to_bits();
    if (bits >> 29 ^ bits >> 30) & 1 == 0 { 0.0 } else { value }
}
