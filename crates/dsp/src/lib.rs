//! Signal maths on SIMD lanes. Nothing here knows of objects or messages.

pub mod across_voices;
pub mod cache;
pub mod cosine;
pub mod declick;
pub mod delay;
pub mod fast_math;
pub mod fourier;
pub mod iir;
pub mod interpolate;
pub mod noise;
pub mod oscillator;
pub mod phase;
pub mod ramp;
pub mod reblock;
pub mod sinc;
pub mod transpose;
pub mod units;
pub mod vector;

/// Samples in one tick of the engine.
pub const BLOCK: usize = 64;

/// Samples in one vector, and nodes in one batch. Narrower processors use several registers.
pub const LANES: usize = 16;

pub type Chunk = [f32; LANES];
pub type Octet = [f32; 8];

/// One block of a signal.
#[derive(Clone, Copy)]
pub enum Samples<'a> {
    Constant(f32),
    Varying(&'a [Chunk]),
}

/// Pd's guard on feedback state: zero for anything outside about 2^-63..2^65, NaN included.
#[inline(always)]
pub fn flush(value: f32) -> f32 {
    // The sign of this sum is set if the two highest bits of the exponent differ.
    if ((value.to_bits() << 1).wrapping_add(1 << 30) as i32) < 0 { value } else { 0.0 }
}
