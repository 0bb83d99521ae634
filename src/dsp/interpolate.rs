//! Pd's four-point interpolation, for sixteen places in a table at once.

use super::transpose::{self, Quad};
use super::vector::*;
use super::{Chunk, LANES};

/// For each lane, the index of the first of its four points.
pub type Starts = [u32; LANES];

/// Replaces each fraction in `places` by the value that far from its second point to its third, or
/// if `BACKWARD` from its third to its second. A table of fewer than four samples is silent.
///
/// Taking the places through memory lets the processor work on several vectors at once.
#[inline(always)]
pub fn read<S: Simd, const BACKWARD: bool>(
    simd: S,
    table: &[f32],
    starts: &[Starts],
    places: &mut [Chunk],
) {
    let Some(last_start) = table.len().checked_sub(4) else { return places.fill([0.0; LANES]) };
    for (place, starts) in places.iter_mut().zip(std::hint::black_box(starts)) {
        let [a, b, c, d] = neighbours(simd, table, last_start, starts);
        let points = if BACKWARD { [d, c, b, a] } else { [a, b, c, d] };
        cubic(points, load(simd, place)).store_array(place);
    }
}

/// The four samples from each start, as four vectors. A start too near the end is moved back.
#[inline(always)]
fn neighbours<S: Simd>(
    simd: S,
    table: &[f32],
    last_start: usize,
    starts: &Starts,
) -> [Floats<S>; 4] {
    // A reader that moves one sample at a time, as most delay taps do, needs no gathering.
    let (first, span) = (starts[0], starts[LANES - 1].wrapping_sub(starts[0]));
    if span == LANES as u32 - 1
        && (Bits::load_array(simd, INDICES) + first)
            .simd_eq(Bits::load_array_ref(simd, starts))
            .all_true()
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
    let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
    for (run, &start) in runs.iter_mut().zip(starts) {
        let start = last_start.min(start as usize);
        *run = &table[start..start + 4].as_chunks().0[0];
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
