//! Moves between sixteen runs of four samples and four vectors with one run in each lane.

use super::LANES;
use super::vector::*;
use fearless_simd::{f32x4, f32x8};

pub type Quad = [f32; 4];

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
pub fn to_runs<S: Simd>([a, b, c, d]: [Floats<S>; 4]) -> [f32x4<S>; LANES] {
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
