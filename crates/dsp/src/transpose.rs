//! Transposes between sixteen runs of samples, and vectors with one run in each lane.

use crate::vector::*;
use crate::{LANES, Octet};
use fearless_simd::{f32x4, f32x8};
use std::cell::Cell;

pub type Quad = [f32; 4];
/// Two times four frames of sixteen runs.
pub type EightFrames<S> = [[Floats<S>; 4]; 2];

/// One vector for each frame of sixteen runs. More than eight frames would not stay in registers.
#[inline(always)]
pub fn gather<S: Simd>(simd: S, runs: [&Octet; LANES]) -> EightFrames<S> {
    let mut frames = [[splat(simd, 0.0); 4]; 2];
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        let gathered = wide::gather(avx512, runs);
        for (frame, raw) in frames.as_flattened_mut().iter_mut().zip(gathered.as_flattened()) {
            *frame = load(simd, &Floats::simd_from(avx512, *raw).to_array());
        }
        return frames;
    }
    for (quad, frames) in frames.iter_mut().enumerate() {
        let mut quads: [&Quad; LANES] = [&[0.0; 4]; LANES];
        for (part, run) in quads.iter_mut().zip(runs) {
            *part = &run.as_chunks().0[quad];
        }
        *frames = to_lanes(simd, quads);
    }
    frames
}

#[inline(always)]
pub fn scatter<S: Simd>(frames: EightFrames<S>, runs: [&Cell<Octet>; LANES]) {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = frames[0][0].simd.level().as_avx512() {
        let mut raw = [[splat(avx512, 0.0).into(); 4]; 2];
        for (raw, frame) in raw.as_flattened_mut().iter_mut().zip(frames.as_flattened()) {
            *raw = load(avx512, &frame.to_array()).into();
        }
        return wide::scatter(avx512, raw, runs);
    }
    let [early, late] = [to_runs(frames[0]), to_runs(frames[1])];
    for ((run, early), late) in runs.iter().zip(early).zip(late) {
        run.set(early.combine(late).to_array());
    }
}

/// Loads and stores of half a register do one of the four rounds of shuffling for nothing.
#[cfg(target_arch = "x86_64")]
mod wide {
    use super::*;
    use std::arch::x86_64::*;

    fearless_simd::kernel!(
        #[inline(always)]
        fn four_squares(avx512: Avx512, rows: [__m512; 4]) -> [__m512; 4] {
            let [a, b, c, d] = rows;
            let (ac_low, ac_high) = (_mm512_unpacklo_ps(a, c), _mm512_unpackhi_ps(a, c));
            let (bd_low, bd_high) = (_mm512_unpacklo_ps(b, d), _mm512_unpackhi_ps(b, d));
            [
                _mm512_unpacklo_ps(ac_low, bd_low),
                _mm512_unpackhi_ps(ac_low, bd_low),
                _mm512_unpacklo_ps(ac_high, bd_high),
                _mm512_unpackhi_ps(ac_high, bd_high),
            ]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        fn unzip(avx512: Avx512, low: __m512, high: __m512) -> (__m512, __m512) {
            (_mm512_shuffle_f32x4::<0x88>(low, high), _mm512_shuffle_f32x4::<0xdd>(low, high))
        }
    );

    #[inline(always)]
    fn pair(avx512: fearless_simd::Avx512, low: &Octet, high: &Octet) -> __m512 {
        f32x8::load_array_ref(avx512, low).combine(f32x8::load_array_ref(avx512, high)).into()
    }

    #[inline(always)]
    pub fn gather(avx512: fearless_simd::Avx512, runs: [&Octet; LANES]) -> [[__m512; 4]; 2] {
        let [mut early, mut late] = [[splat(avx512, 0.0).into(); 4]; 2];
        for row in 0..4 {
            let low = pair(avx512, runs[row], runs[row + 4]);
            let high = pair(avx512, runs[row + 8], runs[row + 12]);
            (early[row], late[row]) = unzip(avx512, low, high);
        }
        [four_squares(avx512, early), four_squares(avx512, late)]
    }

    #[inline(always)]
    pub fn scatter(
        avx512: fearless_simd::Avx512,
        [early, late]: [[__m512; 4]; 2],
        runs: [&Cell<Octet>; LANES],
    ) {
        const ZIPPED: [[u32; LANES]; 2] = [
            [0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23],
            [8, 9, 10, 11, 24, 25, 26, 27, 12, 13, 14, 15, 28, 29, 30, 31],
        ];
        // If the compiler sees the order, it makes two shuffles of each one.
        let orders = std::hint::black_box(&ZIPPED);
        let (early, late) = (four_squares(avx512, early), four_squares(avx512, late));
        for row in 0..4 {
            for (half, order) in orders.iter().enumerate() {
                let order = Bits::load_array_ref(avx512, order).into();
                let both = permute(avx512, early[row], order, late[row]);
                let (low, high) = Floats::simd_from(avx512, both).split();
                runs[row + 8 * half].set(low.to_array());
                runs[row + 8 * half + 4].set(high.to_array());
            }
        }
    }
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
pub fn zip_quads<S: Simd>(left: f32x8<S>, right: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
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
