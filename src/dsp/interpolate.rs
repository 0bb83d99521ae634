//! Pd's four-point interpolation, for sixteen places in a table at once.

use super::LANES;
use super::transpose::{self, Quad};
use super::vector::*;

/// For each lane, the index of the first of its four points.
/// The values at fractions of the way from each start's second point to its third, or if `BACKWARD`
/// from its third to its second. A table of fewer than four samples is silent.
#[inline(always)]
pub fn read<S: Simd, const BACKWARD: bool>(
    table: &[f32],
    starts: Bits<S>,
    fractions: Floats<S>,
) -> Floats<S> {
    let [a, b, c, d] = neighbours(table, starts);
    cubic(if BACKWARD { [d, c, b, a] } else { [a, b, c, d] }, fractions)
}

/// The four samples from each start, as four vectors. A start too near the end is moved back.
#[inline(always)]
fn neighbours<S: Simd>(table: &[f32], starts: Bits<S>) -> [Floats<S>; 4] {
    let (simd, first) = (starts.simd, starts[0]);
    let (offsets, rest) = (starts - first, table.get(first as usize..).unwrap_or_default());
    // Most readers move forward at about their own pace, and so need no gathering.
    if has_whole_registers(simd) {
        if let Some(window) = rest.first_chunk()
            && offsets.simd_lt(2 * LANES as u32 - 3).all_true()
        {
            return [
                pick(window, offsets),
                pick(window, offsets + 1),
                pick(window, offsets + 2),
                pick(window, offsets + 3),
            ];
        }
    } else if offsets.simd_eq(Bits::load_array(simd, INDICES)).all_true()
        && let Some(run) = rest.first_chunk::<{ LANES + 3 }>()
    {
        return [
            Floats::from_slice(simd, &run[..LANES]),
            Floats::from_slice(simd, &run[1..][..LANES]),
            Floats::from_slice(simd, &run[2..][..LANES]),
            Floats::from_slice(simd, &run[3..]),
        ];
    }
    gather(table, starts)
}

#[inline(always)]
#[expect(unsafe_code, reason = "checking each of the sixteen starts by itself costs a third more")]
fn gather<S: Simd>(table: &[f32], starts: Bits<S>) -> [Floats<S>; 4] {
    let simd = starts.simd;
    let Some(last_start) = table.len().checked_sub(4) else { return [splat(simd, 0.0); 4] };
    let starts = starts.min(u32::try_from(last_start).unwrap_or(u32::MAX)).to_array();
    let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
    // Loading the starts from memory is quicker than taking them from their lanes.
    for (run, &start) in runs.iter_mut().zip(std::hint::black_box(&starts)) {
        // SAFETY: no start is above `last_start`, from which there are four samples.
        *run = unsafe { &*table.as_ptr().add(start as usize).cast() };
    }
    transpose::to_lanes(simd, runs)
}

/// The Lagrange cubic through four points, `between` of the way from the second to the third.
#[inline(always)]
fn cubic<S: Simd>([a, b, c, d]: [Floats<S>; 4], between: Floats<S>) -> Floats<S> {
    let slope = c - b;
    let bend = slope.mul_add(-3.0, d - a).mul_add(between, b.mul_add(-3.0, a.mul_add(2.0, d)));
    let weight = between.mul_add(1.0 / 6.0, -1.0 / 6.0);
    weight.mul_add(bend, slope).mul_add(between, b)
}

/// [`cubic`] for a single place.
#[inline(always)]
pub fn one([a, b, c, d]: Quad, between: f32) -> f32 {
    let slope = c - b;
    let bend = (d - a - 3.0 * slope) * between + (d + 2.0 * a - 3.0 * b);
    b + between * (slope + (between - 1.0) * (1.0 / 6.0) * bend)
}
