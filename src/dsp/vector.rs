//! The one vector shape that all kernels are written in.

use super::{Chunk, LANES};
pub use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, u32x16};

pub type Floats<S> = f32x16<S>;
pub type Ints<S> = i32x16<S>;
pub type Bits<S> = u32x16<S>;

/// 0, 1, 2 ... 15.
pub const STEPS: Chunk = [0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.];
pub const INDICES: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

#[inline(always)]
pub fn load<S: Simd>(simd: S, chunk: &Chunk) -> Floats<S> {
    Floats::load_array_ref(simd, chunk)
}

/// The vectors in a block of the usual size. Working on them in step hides the latency of each
/// operation, which the processor does not manage across the turns of a loop.
pub const GROUP: usize = super::BLOCK / LANES;

#[inline(always)]
pub fn load_group<S: Simd, const K: usize>(simd: S, chunks: &[Chunk; K]) -> [Floats<S>; K] {
    let mut group = [splat(simd, 0.0); K];
    for (values, chunk) in group.iter_mut().zip(chunks) {
        *values = load(simd, chunk);
    }
    group
}

#[inline(always)]
pub fn store_group<S: Simd, const K: usize>(group: [Floats<S>; K], chunks: &mut [Chunk; K]) {
    for (values, chunk) in group.iter().zip(chunks) {
        values.store_array(chunk);
    }
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

/// [`super::flush`] on every lane.
#[inline(always)]
pub fn flush<S: Simd>(values: Floats<S>) -> Floats<S> {
    let bits = values.to_bits();
    let ordinary = ((bits >> 29) ^ (bits >> 30)) & 1;
    ordinary.simd_eq(1).select(values, splat(values.simd, 0.0))
}

/// Faster than a call to `memcpy` for a block of the usual size.
#[inline(always)]
pub fn copy<S: Simd>(simd: S, from: &[Chunk], to: &mut [Chunk]) {
    for (to, from) in to.iter_mut().zip(from) {
        // Adding zero keeps the compiler from turning the loop back into that call.
        (load(simd, from) + 0.0).store_array(to);
    }
}

#[inline(always)]
pub fn accumulate<S: Simd>(simd: S, from: &[Chunk], sums: &mut [Chunk]) {
    for (sum, from) in sums.iter_mut().zip(from) {
        (load(simd, sum) + load(simd, from)).store_array(sum);
    }
}

/// Copies as much as fits, through [`flush`].
#[inline(always)]
pub fn copy_flushed<S: Simd>(simd: S, from: &[f32], to: &mut [f32]) {
    let length = from.len().min(to.len());
    let ((chunks, rest), (to_chunks, to_rest)) =
        (from[..length].as_chunks(), to[..length].as_chunks_mut());
    for (to, from) in to_chunks.iter_mut().zip(chunks) {
        flush(load(simd, from)).store_array(to);
    }
    for (to, from) in to_rest.iter_mut().zip(rest) {
        *to = super::flush(*from);
    }
}
