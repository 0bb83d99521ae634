//! Pd's four-point interpolation, for sixteen places in a table at once.

use super::LANES;
use super::vector::*;
use fearless_simd::f32x4;

/// The four samples from each start, as four vectors. A start too near the end is moved back, and
/// a table of fewer than four samples is silent.
#[inline(always)]
pub fn neighbours<S: Simd>(table: &[f32], starts: Bits<S>) -> [Floats<S>; 4] {
    let simd = starts.simd;
    let Some(last_start) = table.len().checked_sub(4) else { return [splat(simd, 0.0); 4] };
    let first = starts[0];
    // A reader that moves one sample at a time, as most delay taps do, needs no gathering.
    if starts.simd_eq(Bits::load_array(simd, INDICES) + first).all_true()
        && let Some(run) =
            table.get(first as usize..).and_then(|rest| rest.first_chunk::<{ LANES + 3 }>())
    {
        return [
            Floats::from_slice(simd, &run[..LANES]),
            Floats::from_slice(simd, &run[1..][..LANES]),
            Floats::from_slice(simd, &run[2..][..LANES]),
            Floats::from_slice(simd, &run[3..]),
        ];
    }
    let starts = starts.to_array();
    let mut rows = [splat(simd, 0.0); 4];
    for (row, starts) in rows.iter_mut().zip(starts.as_chunks::<4>().0) {
        let mut quads = [f32x4::splat(simd, 0.0); 4];
        for (quad, start) in quads.iter_mut().zip(starts) {
            let start = last_start.min(*start as usize);
            *quad = f32x4::from_slice(simd, &table[start..start + 4]);
        }
        *row = quads[0].combine(quads[1]).combine(quads[2].combine(quads[3]));
    }
    let ((even_low, odd_low), (even_high, odd_high)) =
        (rows[0].deinterleave(rows[1]), rows[2].deinterleave(rows[3]));
    let ((a, c), (b, d)) = (even_low.deinterleave(even_high), odd_low.deinterleave(odd_high));
    [a, b, c, d]
}

/// The Lagrange cubic through four points, `between` of the way from the second to the third.
#[inline(always)]
pub fn cubic<S: Simd>([a, b, c, d]: [Floats<S>; 4], between: Floats<S>) -> Floats<S> {
    let slope = c - b;
    let bend = slope.mul_add(-3.0, d - a).mul_add(between, b.mul_add(-3.0, a.mul_add(2.0, d)));
    let weight = between.mul_add(1.0 / 6.0, -1.0 / 6.0);
    weight.mul_add(bend, slope).mul_add(between, b)
}
