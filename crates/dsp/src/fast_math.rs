//! Sine, cosine and hyperbolic tangent on sixteen lanes, good to about one part in a million.
//!
//! They shape waves, where the last bits do not matter. [`precise_math`] has the other functions.

use crate::vector::*;
use crate::{Chunk, dispatch, precise_math};
use fearless_simd::Level;
use std::f32::consts::{FRAC_1_PI, LOG2_E};

/// Pi in pieces, all but the last so short that a multiple up to 2^13 is exact.
const PI_PIECES: [f32; 4] = [3.140625e+00, 9.675026e-04, 1.5099067e-07, 5.126566e-12];
const MAX_ANGLE: f32 = 12_000.0;
const LN_2_PIECES: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
const MANTISSA_BITS: u32 = 23;

#[inline(always)]
pub fn sin<S: Simd>(angles: Floats<S>) -> Floats<S> {
    if !angles.abs().simd_le(MAX_ANGLE).all_true() {
        return load(angles.simd, &far_sin(angles.simd.level(), angles.to_array()));
    }
    let half_turns = (angles * FRAC_1_PI).round_ties_even();
    sine_near(angles, half_turns, half_turns)
}

#[inline(always)]
pub fn cos<S: Simd>(angles: Floats<S>) -> Floats<S> {
    if !angles.abs().simd_le(MAX_ANGLE).all_true() {
        return load(angles.simd, &far_cos(angles.simd.level(), angles.to_array()));
    }
    let half_turns = (angles * FRAC_1_PI + 0.5).round_ties_even();
    sine_near(angles, half_turns - 0.5, half_turns)
}

#[cold]
#[inline(never)]
fn far_sin(level: Level, angles: Chunk) -> Chunk {
    dispatch!(level, simd => precise_math::sin(load(simd, &angles)).to_array())
}

#[cold]
#[inline(never)]
fn far_cos(level: Level, angles: Chunk) -> Chunk {
    dispatch!(level, simd => precise_math::cos(load(simd, &angles)).to_array())
}

/// The sine of what is left after `half_turns`, negated where `flips` is odd.
#[inline(always)]
fn sine_near<S: Simd>(angles: Floats<S>, half_turns: Floats<S>, flips: Floats<S>) -> Floats<S> {
    let mut rest = angles;
    for piece in PI_PIECES {
        rest = half_turns.mul_add(-piece, rest);
    }
    let square = rest * rest;
    let series = polynomial(square, [-0.166_666_6, 8.333_079e-3, -1.981_069e-4, 2.608_316e-6]);
    let sine = (rest * square).mul_add(series, rest);
    (sine.bitcast::<Ints<S>>() ^ (flips.to_int::<Ints<S>>() << 31)).bitcast()
}

#[inline(always)]
pub fn tanh<S: Simd>(values: Floats<S>) -> Floats<S> {
    let (size, one) = (values.abs(), splat(values.simd, 1.0));
    let grown = exp(size.min(10.0) * 2.0);
    let far = ((grown - one) / (grown + one)).copysign(values);
    let square = values * values;
    let series = polynomial(square, [-1. / 3., 2. / 15., -17. / 315., 62. / 2835.]);
    // NaN fails the comparison, and so stays NaN.
    size.simd_gt(0.25).select(far, (values * square).mul_add(series, values))
}

/// The result must be a normal number.
#[inline(always)]
fn exp<S: Simd>(powers: Floats<S>) -> Floats<S> {
    let octaves = (powers * LOG2_E).round_ties_even();
    let rest = octaves.mul_add(-LN_2_PIECES[1], octaves.mul_add(-LN_2_PIECES[0], powers));
    let series =
        polynomial(rest, [1., 1., 0.5, 0.16666514, 0.041666258, 0.008369343, 0.0013946756]);
    (series.bitcast::<Ints<S>>() + (octaves.to_int::<Ints<S>>() << MANTISSA_BITS)).bitcast()
}

/// The coefficients go from the constant term upwards.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(at: Floats<S>, coefficients: [f32; N]) -> Floats<S> {
    let mut sum = splat(at.simd, coefficients[N - 1]);
    for index in (0..N - 1).rev() {
        sum = sum.mul_add(at, coefficients[index]);
    }
    sum
}
