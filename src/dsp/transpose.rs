//! Moves between sixteen runs of samples, and vectors with one run in each lane.

use super::vector::*;
use super::{Chunk, LANES};
use fearless_simd::{f32x4, f32x8};
use std::cell::Cell;

pub type Quad = [f32; 4];
pub type Square<S> = [Floats<S>; LANES];

/// One vector for each moment of sixteen runs.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, runs: [&Chunk; LANES]) -> Square<S> {
    let mut square = [splat(simd, 0.0); LANES];
    if has_whole_registers(simd) {
        for (row, run) in square.iter_mut().zip(runs) {
            *row = load(simd, run);
        }
        return by_shuffling(square);
    }
    for (quad, moments) in square.as_chunks_mut().0.iter_mut().enumerate() {
        let mut quads: [&Quad; LANES] = [&[0.0; 4]; LANES];
        for (part, run) in quads.iter_mut().zip(runs) {
            *part = &run.as_chunks().0[quad];
        }
        *moments = to_lanes(simd, quads);
    }
    square
}

#[inline(always)]
pub fn scatter<S: Simd>(square: Square<S>, runs: [&Cell<Chunk>; LANES]) {
    if has_whole_registers(square[0].simd) {
        for (row, run) in by_shuffling(square).iter().zip(runs) {
            run.set(row.to_array());
        }
        return;
    }
    for (quad, moments) in square.as_chunks().0.iter().enumerate() {
        for (part, run) in to_runs(*moments).iter().zip(runs) {
            for (cell, sample) in run.as_array_of_cells()[4 * quad..].iter().zip(part.to_array()) {
                cell.set(sample);
            }
        }
    }
}

/// Four perfect shuffles of the rows make a transposition.
#[inline(always)]
fn by_shuffling<S: Simd>(square: Square<S>) -> Square<S> {
    shuffled(shuffled(shuffled(shuffled(square))))
}

#[inline(always)]
fn shuffled<S: Simd>(rows: Square<S>) -> Square<S> {
    let mut result = rows;
    for (index, pair) in result.as_chunks_mut::<2>().0.iter_mut().enumerate() {
        (pair[0], pair[1]) = rows[index].interleave(rows[index + LANES / 2]);
    }
    result
}

/// Sample `i` of run `j` becomes lane `j` of vector `i`.
#[inline(always)]
pub fn to_lanes<S: Simd>(simd: S, runs: [&Quad; LANES]) -> [Floats<S>; 4] {
    let mut halves = [[f32x8::splat(simd, 0.0); 4]; 2];
    for (half, runs) in halves.iter_mut().zip(runs.as_chunks::<8>().0) {
        for (index, row) in half.iter_mut().enumerate() {
            *row = f32x4::load_array_ref(simd, runs[index])
                .combine(f32x4::load_array_ref(simd, runs[index + 4]));
        }
        *half = two_squares(*half);
    }
    let [low, high] = halves;
    [
        low[0].combine(high[0]),
        low[1].combine(high[1]),
        low[2].combine(high[2]),
        low[3].combine(high[3]),
    ]
}

/// The inverse of [`to_lanes`].
#[inline(always)]
fn to_runs<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [f32x4<S>; LANES] {
    let mut runs = [f32x4::splat(a.simd, 0.0); LANES];
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let halves = [two_squares([a.0, b.0, c.0, d.0]), two_squares([a.1, b.1, c.1, d.1])];
    for (half, runs) in halves.iter().zip(runs.as_chunks_mut::<8>().0) {
        for (index, row) in half.iter().enumerate() {
            (runs[index], runs[index + 4]) = row.split();
        }
    }
    runs
}

/// Transposes the two squares of four by four that lie side by side in these rows.
#[inline(always)]
fn two_squares<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    let ((ac_low, ac_high), (bd_low, bd_high)) = (zip_quads(a, c), zip_quads(b, d));
    let ((first, second), (third, fourth)) =
        (zip_quads(ac_low, bd_low), zip_quads(ac_high, bd_high));
    [first, second, third, fourth]
}

/// Interleaves each four lanes by themselves. AVX2 does that in one step, and the compiler does not find it.
#[inline(always)]
fn zip_quads<S: Simd>(left: f32x8<S>, right: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = left.simd.level().as_avx2() {
        use std::arch::x86_64::{__m256, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        fearless_simd::kernel!(
            #[inline(always)]
            fn unpack(avx2: Avx2, left: __m256, right: __m256) -> (__m256, __m256) {
                (_mm256_unpacklo_ps(left, right), _mm256_unpackhi_ps(left, right))
            }
        );
        let [raw_left, raw_right] =
            [f32x8::load_array(avx2, left.to_array()), f32x8::load_array(avx2, right.to_array())];
        let (low, high) = unpack(avx2, raw_left.into(), raw_right.into());
        return (
            f32x8::load_array(left.simd, f32x8::simd_from(avx2, low).to_array()),
            f32x8::load_array(left.simd, f32x8::simd_from(avx2, high).to_array()),
        );
    }
    let (left, right) = (left.split(), right.split());
    let (first, second) = (left.0.interleave(right.0), left.1.interleave(right.1));
    (first.0.combine(second.0), first.1.combine(second.1))
}
