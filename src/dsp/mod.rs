//! Signal maths on SIMD lanes. Nothing here knows of objects or messages.

pub mod abreast;
pub mod cache;
pub mod chain;
pub mod chorus;
pub mod cosine;
pub mod crew;
pub mod delay;
pub mod elementary;
pub mod flags;
pub mod fourier;
pub mod interpolate;
mod job;
pub mod noise;
pub mod passes;
pub mod phase;
pub mod poles;
pub mod pool;
pub mod ramp;
mod real;
pub mod reblock;
pub mod recursion;
pub mod seam;
pub mod sheet;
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

/// Pd's guard on feedback state: zero for anything outside about 2^-63..2^65, NaN included.
#[inline(always)]
pub fn flush(value: f32) -> f32 {
    // The sign of this sum is set if the two highest bits of the exponent differ.
    if ((value.to_bits() << 1).wrapping_add(1 << 30) as i32) < 0 { value } else { 0.0 }
}
