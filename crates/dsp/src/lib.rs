//! Signal maths on SIMD lanes. Nothing here knows of objects, nodes or messages.
//!
//! | Module | Method |
//! |---|---|
//! | [`oscillator`], [`phase`], [`cosine`] | Phase in 32-bit fixed point with Pd's roundings, and a polynomial cosine |
//! | [`iir`] | Recursive filters by prefix scan, or with one filter in each lane |
//! | [`across_voices`] | The same node of up to eight voices in one vector |
//! | [`delay`], [`interpolate`] | Delay lines, and four-point reads of them and of tables |
//! | [`fourier`], [`double_fft`] | Real FFTs, by a complex one of half the size; all FFTs of exact mode |
//! | [`sinc`] | Band-limited playback at any speed |
//! | [`binaural`], [`pitch_shift`] | Convolution with the responses of a head; Doppler shifts of a live signal |
//! | [`precise_math`], [`doubles`], [`fast_math`] | Elementary functions: in f64 lanes, or in f32 where they only shape a wave |
//! | [`units`] | Pitch and level conversions |
//! | [`block_math`] | Those functions and conversions on whole blocks, compiled once for all classes |
//! | [`mixing`] | Partitioned convolution, a true-peak limiter, and the bands of an equaliser |
//! | [`noise`], [`ramp`] | Pd's white noise, and straight lines |
//! | [`reblock`], [`declick`] | Changes of block size or rate, and fades over a reload |
//! | [`vector`], [`transpose`], [`cache`] | The vector type, its shuffles, and prefetching |
//!
//! # Writing SIMD code
//!
//! Code is written once on `fearless_simd`, generic over `S: Simd`, and compiled for each
//! instruction set by [`dispatch!`]. The set is chosen when the patch loads. Every function under a
//! kernel's entry point must be `#[inline(always)]`, because only inlined code gets the caller's
//! instruction set. A closure or `array::map` that fails to inline falls back to baseline instructions,
//! at many times the cost. That is why plain loops fill arrays here.
//!
//! All that inlining is most of the project's build time. Put a test of a constant in a `const` block
//! by itself, so that the branch not taken is never compiled.

pub mod across_voices;
pub mod binaural;
pub mod block_math;
pub mod cache;
pub mod cosine;
pub mod declick;
pub mod delay;
pub mod dispatch;
pub mod double_fft;
pub mod doubles;
pub mod fast_math;
pub mod fft_planner;
pub mod fourier;
pub mod iir;
pub mod interpolate;
pub mod mixing;
pub mod noise;
pub mod oscillator;
pub mod phase;
pub mod pitch_shift;
pub mod precise_math;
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

/// The samples of one vector, in memory.
pub type Chunk = [f32; LANES];
/// Half a vector: eight frames of one signal, or one frame of a voice group.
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
