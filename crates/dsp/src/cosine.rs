//! The cosine of a phase in turns: by polynomial on vectors, and by Pd's table where that matters.
//!
//! | Form | Accuracy | Used |
//! |---|---|---|
//! | Polynomial | Within -117 dB of Pd's table | By default |
//! | Recurrence, from the polynomial in the middle of the block | Within 2e-6 of the true cosine | At a steady pitch, if everything downstream is linear |
//! | Pd's table | Pd's | Before a discontinuity, such as that of `[wrap~]`, and in exact mode |

use crate::Chunk;
use crate::across_voices::interleaved::InterleavedBlock;
use crate::phase::{Place, TURNS_PER_UNIT, steps_from};
use crate::vector::*;
use fearless_simd::f32x8;
use std::cell::Cell;
use std::f64::consts::TAU;

pub const TABLE_SIZE: usize = 2048;

/// Within -117 dB of Pd's table.
#[inline(always)]
pub fn of_turns<S: Simd, const K: usize>(mut group: [Floats<S>; K]) -> [Floats<S>; K] {
    for turns in &mut group {
        *turns = to_quarter(*turns - turns.round_ties_even());
    }
    quarter_sine(group)
}

/// For phases where 2^32 is one turn.
#[inline(always)]
pub fn of_phase<S: Simd, const K: usize>(phases: [Bits<S>; K]) -> [Floats<S>; K] {
    let mut group = [splat(phases[0].simd, 0.0); K];
    for (turns, phase) in group.iter_mut().zip(phases) {
        let distance = phase.cast_signed().to_float::<Floats<S>>().abs();
        *turns = distance.mul_add(-TURNS_PER_UNIT, 0.25);
    }
    quarter_sine(group)
}

/// Computes a steady cosine from the middle of each block outwards, since
/// `cos(x + d) = 2 cos(d) cos(x) - cos(x - d)`. No sample is more than three such steps from the polynomial.
pub struct Steady {
    /// A step of the phase, and twice the cosine of eight of them.
    cached: Cell<(u32, f32)>,
}

impl Default for Steady {
    fn default() -> Self {
        Self { cached: Cell::new((0, 2.0)) }
    }
}

impl Steady {
    #[inline(always)]
    pub fn factor(&self, step: u32) -> f32 {
        if self.cached.get().0 != step {
            self.cached.set((step, Self::factor_of(step)));
        }
        self.cached.get().1
    }

    #[cold]
    pub fn factor_of(step: u32) -> f32 {
        let turns = step.wrapping_mul(8) as i32 as f32 * TURNS_PER_UNIT;
        2.0 * libm::cosf(turns * std::f32::consts::TAU)
    }
}

/// A block of 64 frames, given its [`Steady::factor`].
#[inline(always)]
pub fn steady_block<S: Simd>(simd: S, phase: u32, step: u32, factor: f32) -> [Floats<S>; GROUP] {
    let middle = steps_from(simd, phase.wrapping_add(step.wrapping_mul(24)), step);
    let [a, b, c, d, e, f, g, h] =
        outwards(of_phase([middle])[0].split(), f32x8::splat(simd, factor));
    [a.combine(b), c.combine(d), e.combine(f), g.combine(h)]
}

/// The same for a voice group, given the phases of its first two frames.
#[inline(always)]
pub fn steady_across_voices<S: Simd>(
    phases: Bits<S>,
    steps: Bits<S>,
    factors: Floats<S>,
    out: &mut InterleavedBlock,
) {
    let mut early = phases + (steps << 4) + (steps << 3);
    for pair in 0..4 {
        let middle = of_phase([early, early + (steps << 3)]);
        for (octet, samples) in outwards(middle.into(), factors).into_iter().enumerate() {
            samples.store_array(&mut out[4 * octet + pair]);
        }
        early += steps << 1;
    }
}

/// Eight values that are eight samples apart, from the middle two.
#[inline(always)]
fn outwards<S: Simd, T: SimdFloat<S>>(middle: (T, T), factor: T) -> [T; 8] {
    let mut values = [factor; 8];
    (values[3], values[4]) = middle;
    for away in 1..4 {
        values[3 - away] = factor.mul_sub(values[4 - away], values[5 - away]);
        values[4 + away] = factor.mul_sub(values[3 + away], values[2 + away]);
    }
    values
}

/// The angle whose sine is the cosine of `turns`, which is from -0.5 to 0.5.
#[inline(always)]
fn to_quarter<S: Simd>(turns: Floats<S>) -> Floats<S> {
    splat(turns.simd, 0.25) - turns.abs()
}

/// A minimax fit of degree 9, for turns from -0.25 to 0.25.
#[inline(always)]
fn quarter_sine<S: Simd, const K: usize>(turns: [Floats<S>; K]) -> [Floats<S>; K] {
    let (mut squares, mut sums) = (turns, [splat(turns[0].simd, 39.710_67); K]);
    for square in &mut squares {
        *square *= *square;
    }
    for term in [-76.574_974, 81.602_234, -41.341_68, std::f32::consts::TAU] {
        for (sum, square) in sums.iter_mut().zip(squares) {
            *sum = sum.mul_add(square, term);
        }
    }
    for (sum, turns) in sums.iter_mut().zip(turns) {
        *sum *= turns;
    }
    sums
}

/// The cosine and sine of turns that are not negative, times a radius, as Pd's table gives them. Its
/// straight lines between points fall just inside the circle, which a resonant filter magnifies, so the
/// radius is shrunk to match.
#[inline(always)]
pub fn rotation<S: Simd, const K: usize>(
    group: [Floats<S>; K],
    radii: [Floats<S>; K],
) -> ([Floats<S>; K], [Floats<S>; K]) {
    const CHORD_ERROR: f32 = (TAU * TAU / (2 * TABLE_SIZE * TABLE_SIZE) as f64) as f32;
    let (mut cosines, mut sines, mut widest) = (group, group, group[0]);
    for turns in group {
        widest = widest.max(turns);
    }
    // A filter is seldom tuned above a quarter of the rate.
    if widest.simd_gt(0.25).any_true() {
        for (cosine, sine) in cosines.iter_mut().zip(&mut sines) {
            let centered = *cosine - cosine.round_ties_even();
            let folded = centered.abs().min(splat(centered.simd, 0.5) - centered.abs());
            (*cosine, *sine) = (to_quarter(centered), folded.copysign(centered));
        }
        (cosines, sines) = (quarter_sine(cosines), quarter_sine(sines));
    } else {
        (cosines, sines) = (quarter_cosine(group), quarter_sine(group));
    }
    for (((cosine, sine), turns), radius) in
        cosines.iter_mut().zip(&mut sines).zip(group).zip(radii)
    {
        let place = turns * TABLE_SIZE as f32;
        let between = place - place.floor();
        let radius = radius.mul_add(between.mul_add(CHORD_ERROR, -CHORD_ERROR) * between, radius);
        (*cosine, *sine) = (*cosine * radius, *sine * radius);
    }
    (cosines, sines)
}

/// A minimax fit of degree 8, for turns from -0.25 to 0.25.
#[inline(always)]
fn quarter_cosine<S: Simd, const K: usize>(turns: [Floats<S>; K]) -> [Floats<S>; K] {
    let mut sums = [splat(turns[0].simd, 56.340_645); K];
    for term in [-85.254_005, 64.935_22, -19.739_182, 1.0] {
        for (sum, turns) in sums.iter_mut().zip(turns) {
            *sum = sum.mul_add(turns * turns, term);
        }
    }
    sums
}

/// The same from the table itself, for `turns` that are not negative.
#[inline(always)]
pub fn rotation_by_table(turns: f32) -> (f32, f32) {
    let place = turns * TABLE_SIZE as f32;
    let (index, between) = Place::new(place.into()).split();
    (between_points(index, between), between_points(index.wrapping_sub(TABLE_SIZE / 4), between))
}

/// A phase that runs further than this within one block outgrows a [`Place`].
pub const MAX_TURNS_PER_BLOCK: f32 = 255.0;

/// The table at a place that is counted in its points.
#[inline]
pub fn by_table(place: f64) -> f32 {
    let (index, between) = Place::new(place).split();
    between_points(index, between)
}

#[inline]
pub fn between_points(index: usize, between: f32) -> f32 {
    let index = index % TABLE_SIZE;
    TABLE[index] + between * (TABLE[index + 1] - TABLE[index])
}

#[inline(never)]
pub fn all_by_table(turns: Chunk) -> Chunk {
    turns.map(|turns| by_table(f64::from(turns) * TABLE_SIZE as f64))
}

static TABLE: [f32; TABLE_SIZE + 1] = {
    let mut table = [0.0; TABLE_SIZE + 1];
    let mut index = 0;
    while index <= TABLE_SIZE {
        // The Taylor series around half a turn, since `cos` is not a const function.
        let angle = TAU * (index as f64 / TABLE_SIZE as f64 - 0.5);
        let (mut term, mut sum, mut power) = (-1.0, 0.0, 0.0);
        while power < 32.0 {
            sum += term;
            term *= -angle * angle / ((power + 1.0) * (power + 2.0));
            power += 2.0;
        }
        table[index] = sum as f32;
        index += 1;
    }
    (table[TABLE_SIZE / 4], table[3 * TABLE_SIZE / 4]) = (0.0, 0.0);
    table
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch;
    use fearless_simd::Level;

    #[test]
    fn a_steady_block_follows_the_true_cosine_at_any_pitch() {
        let (mut random, steady) = (fastrand::Rng::with_seed(1), Steady::default());
        for _ in 0..5000 {
            let (phase, step) = (random.u32(..), random.u32(..) >> random.u32(..32));
            let block = dispatch!(Level::new(), simd => steady_block(simd, phase, step, steady.factor(step)).map(|it| it.to_array()));
            for (frame, &sample) in (0..).zip(block.as_flattened()) {
                let phase = phase.wrapping_add(step.wrapping_mul(frame));
                let exact = (TAU * f64::from(phase) * f64::from(TURNS_PER_UNIT)).cos();
                assert!((f64::from(sample) - exact).abs() < 2e-6, "{phase} by {step}");
            }
        }
    }

    #[test]
    fn the_polynomial_follows_the_true_cosine_and_the_table() {
        for step in 0..5000 {
            let turns = step as f32 * 0.000_377;
            let (plain, (cosine, sine)) = dispatch!(Level::new(), simd => (of_turns([splat(simd, turns)])[0][0], {
                let ([cosine], [sine]) = rotation([splat(simd, turns)], [splat(simd, 1.0)]);
                (cosine[0], sine[0])
            }));
            assert!((f64::from(plain) - (TAU * f64::from(turns)).cos()).abs() < 4e-7, "{turns}");
            let table = rotation_by_table(turns);
            assert!((cosine - table.0).abs() < 4e-7 && (sine - table.1).abs() < 4e-7, "{turns}");
        }
    }
}
