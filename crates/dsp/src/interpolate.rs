//! Pd's four-point interpolation, for sixteen places in a table at once.
//!
//! The four neighbours of each place come in one load, and are then deinterleaved. Places that lie
//! close together are picked by a permute instead: up to about twice the table's own speed on
//! AVX-512, and up to that speed on AVX2.
#![allow(unsafe_code)]

use crate::transpose::{self, Quad};
use crate::vector::*;
use crate::{Chunk, LANES, cache};

type Starts = [u32; LANES];

/// Fills `out`. For each of its vectors, `place` gives the index of the first of each lane's four
/// points, and the fraction of the way from the second to the third, or if `BACKWARD` from the third
/// to the second. A start too near the end is moved back. A table of fewer than four samples is silent.
#[inline(always)]
pub fn read<S: Simd, const BACKWARD: bool>(
    simd: S,
    table: &[f32],
    out: &mut [Chunk],
    place: impl Fn(usize) -> (Bits<S>, Floats<S>),
) {
    let Some(last_start) = table.len().checked_sub(4) else { return out.fill([0.0; LANES]) };
    let last_start = u32::try_from(last_start).unwrap_or(u32::MAX);
    // All places come before any reading, or the processor would wait for each in turn.
    for (group, out) in out.chunks_mut(GROUP).enumerate() {
        let mut all_starts = [[0; LANES]; GROUP];
        for (index, (stored, out)) in all_starts.iter_mut().zip(&mut *out).enumerate() {
            let (starts, fractions) = place(group * GROUP + index);
            starts.min(last_start).store_array(stored);
            fractions.store_array(out);
        }
        // Loading the starts from memory is quicker than taking them from their lanes.
        let all_starts = std::hint::black_box(&all_starts);
        let stride = all_starts[GROUP - 1][LANES - 1].wrapping_sub(all_starts[0][0]);
        for (starts, out) in all_starts.iter().zip(out) {
            // An address outside the table may have no page, which is slow to find out.
            let ahead = starts[LANES - 1].wrapping_add(stride).min(last_start);
            cache::prefetch(table.as_ptr().wrapping_add(ahead as usize));
            // SAFETY: no start is above `last_start`.
            let [a, b, c, d] = unsafe { neighbours(simd, table, starts) };
            let points = if BACKWARD { [d, c, b, a] } else { [a, b, c, d] };
            cubic(points, load(simd, out)).store_array(out);
        }
    }
}

/// The four samples from each start, as four vectors.
///
/// # Safety
/// The table must have those samples. Checking each start by itself would cost a third more.
#[inline(always)]
unsafe fn neighbours<S: Simd>(simd: S, table: &[f32], starts: &Starts) -> [Floats<S>; 4] {
    let (first, offsets) = (starts[0] as usize, Bits::load_array_ref(simd, starts) - starts[0]);
    // Most readers move forward at about one sample for each frame, and so need no gather.
    if const { fits_one_register::<S>() } {
        if let Some(window) = table.get(first..).and_then(|rest| rest.first_chunk())
            && offsets.simd_lt(2 * LANES as u32 - 3).all_true()
        {
            return [
                pick(window, offsets),
                pick(window, offsets + 1),
                pick(window, offsets + 2),
                pick(window, offsets + 3),
            ];
        }
    } else if (starts[LANES - 1] as usize).wrapping_sub(first) < LANES
        && let Some(run) = table.get(first..).and_then(|rest| rest.first_chunk())
        && let Some(points) =
            neighbours_at_low_speed(run, offsets, starts[LANES / 2].wrapping_sub(starts[0]))
    {
        return points;
    }
    let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
    // Without `black_box` the compiler would keep the starts that it has seen, and run out of
    // registers.
    for (run, &start) in runs.iter_mut().zip(std::hint::black_box(starts)) {
        // SAFETY: the caller guarantees that the table has these samples.
        *run = unsafe { &*table.as_ptr().add(start as usize).cast() };
    }
    transpose::to_lanes(simd, runs)
}

/// [`neighbours`] for a reader at exactly the table's own speed or, where lanes can be permuted, at
/// up to that speed. `middle` is the offset at which the second half starts.
#[inline(always)]
fn neighbours_at_low_speed<S: Simd>(
    run: &[f32; LANES + 3],
    offsets: Bits<S>,
    middle: u32,
) -> Option<[Floats<S>; 4]> {
    let simd = offsets.simd;
    let mut points = [splat(simd, 0.0); 4];
    if middle == 8 && offsets.simd_eq(Bits::load_array(simd, INDICES)).all_true() {
        for (point, values) in points.iter_mut().enumerate() {
            *values = Floats::from_slice(simd, &run[point..][..LANES]);
        }
        return Some(points);
    }
    let (early, late) = (offsets.split().0, offsets.split().1 - middle);
    (middle <= 8 && (early | late).simd_lt(8).all_true()).then_some(())?;
    for (point, values) in points.iter_mut().enumerate() {
        let halves = [run[point..].first_chunk()?, run[middle as usize + point..].first_chunk()?];
        *values = pick_of_eight(halves[0], early)?.combine(pick_of_eight(halves[1], late)?);
    }
    Some(points)
}

/// The Lagrange cubic through four points, `between` of the way from the second to the third.
#[inline(always)]
fn cubic<S: Simd>([a, b, c, d]: [Floats<S>; 4], between: Floats<S>) -> Floats<S> {
    let slope = c - b;
    let bend = slope.mul_add(-3.0, d - a).mul_add(between, b.mul_add(-3.0, a.mul_add(2.0, d)));
    let weight = between.mul_add(1.0 / 6.0, -1.0 / 6.0);
    weight.mul_add(bend, slope).mul_add(between, b)
}

/// `cubic` for a single place, rounded as by Pd's `[tabread4~]`.
#[inline(always)]
pub fn one(points @ [_, b, c, _]: Quad, between: f32) -> f32 {
    b + between * ((c - b) + (1.0 - between) * (1.0 / 6.0) * bend(points, between))
}

/// The same as Pd's `[tabosc4~]` and `[delread4~]` round it, with their shorter sixth.
#[inline(always)]
pub fn one_in_doubles(points @ [_, b, c, _]: Quad, between: f32) -> f32 {
    let [b, slope, bend, between, sixth] =
        [b, c - b, bend(points, between), between, 0.166_666_7].map(f64::from);
    (b + between * (slope + (1.0 - between) * sixth * bend)) as f32
}

#[inline(always)]
fn bend([a, b, c, d]: Quad, between: f32) -> f32 {
    ((a - d + 3.0 * (c - b)) * between - 2.0 * a) + (3.0 * b - d)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch;
    use fearless_simd::Level;

    #[test]
    fn every_speed_matches_the_scalar_form_and_no_start_leaves_the_table() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let table = Vec::from_iter((0..random.usize(4..200)).map(|_| random.f32()));
            let (first, stride) =
                (random.u32(..200), [0, 1, 2, u32::MAX, random.u32(..)][random.usize(..5)]);
            let share = [1.0, 1.1 * random.f32()][random.usize(..2)];
            let start =
                |frame| first.wrapping_add(stride.wrapping_mul((share * frame as f32) as u32));
            let level = Level::new();
            #[cfg(target_arch = "x86_64")]
            let level = level.as_avx2().filter(|_| random.bool()).map_or(level, Level::Avx2);
            let mut out = vec![[0.0; LANES]; random.usize(1..10)];
            dispatch!(level, simd => read::<_, false>(simd, &table, &mut out, |chunk| {
                let starts = std::array::from_fn(|lane| start(chunk * LANES + lane));
                (Bits::load_array(simd, starts), splat(simd, 0.3))
            }));
            for (frame, sample) in out.as_flattened().iter().enumerate() {
                let points = table[(start(frame) as usize).min(table.len() - 4)..].first_chunk();
                assert!((sample - one(*points.unwrap(), 0.3)).abs() < 1e-6, "{first} by {stride}");
            }
        }
    }
}
