//! Sine, exponential, logarithm and related functions on sixteen lanes, good to about one part in a
//! million.
//!
//! Each has a polynomial for ordinary arguments. A vector with any other lane, such as an infinity
//! or a huge angle, goes to the standard library, so the answers there are C's.

use crate::vector::*;
use crate::{Chunk, LANES};
use fearless_simd::f64x8;
use std::f32::consts::{FRAC_1_PI, FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Pi in pieces, all but the last so short that a multiple up to 2^13 is exact.
const PI_PIECES: [f32; 4] = [3.140625e+00, 9.675026e-04, 1.5099067e-07, 5.126566e-12];
const MAX_ANGLE: f32 = 12_000.0;
const LN_2_PIECES: [f32; 2] = [0.693_359_4, -2.121_944_4e-4];
/// Powers of e up to this size are normal numbers.
const MAX_EXPONENT: f32 = 87.0;
const MANTISSA_BITS: u32 = 23;

#[inline(always)]
pub fn sin<S: Simd>(angles: Floats<S>) -> Floats<S> {
    if !all_within(angles, MAX_ANGLE) {
        return each(angles, angles, |angle, _| angle.sin());
    }
    let half_turns = (angles * FRAC_1_PI).round_ties_even();
    sine_near(angles, half_turns, half_turns)
}

#[inline(always)]
pub fn cos<S: Simd>(angles: Floats<S>) -> Floats<S> {
    if !all_within(angles, MAX_ANGLE) {
        return each(angles, angles, |angle, _| angle.cos());
    }
    let half_turns = (angles * FRAC_1_PI + 0.5).round_ties_even();
    sine_near(angles, half_turns - 0.5, half_turns)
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
    let grown = ordinary_exp(size.min(10.0) * 2.0);
    let far = ((grown - one) / (grown + one)).copysign(values);
    let square = values * values;
    let series = polynomial(square, [-1. / 3., 2. / 15., -17. / 315., 62. / 2835.]);
    // NaN fails the comparison, and so stays NaN.
    size.simd_gt(0.25).select(far, (values * square).mul_add(series, values))
}

#[inline(always)]
pub fn exp<S: Simd>(powers: Floats<S>) -> Floats<S> {
    if !all_within(powers, MAX_EXPONENT) {
        return each(powers, powers, |power, _| power.exp());
    }
    ordinary_exp(powers)
}

#[inline(always)]
fn ordinary_exp<S: Simd>(powers: Floats<S>) -> Floats<S> {
    let octaves = (powers * LOG2_E).round_ties_even();
    let rest = octaves.mul_add(-LN_2_PIECES[1], octaves.mul_add(-LN_2_PIECES[0], powers));
    scaled_exp(rest, octaves)
}

/// e^rest * 2^octaves, for `rest` within half an octave.
#[inline(always)]
fn scaled_exp<S: Simd>(rest: Floats<S>, octaves: Floats<S>) -> Floats<S> {
    let series =
        polynomial(rest, [1., 1., 0.5, 0.16666514, 0.041666258, 0.008369343, 0.0013946756]);
    (series.bitcast::<Ints<S>>() + (octaves.to_int::<Ints<S>>() << MANTISSA_BITS)).bitcast()
}

/// e to the power of `values * rate + offset`, computed in f64 and so almost always correctly
/// rounded. The result must be a normal number.
#[inline(always)]
pub fn wide_exp<S: Simd>(values: Floats<S>, [rate, offset]: [f64; 2]) -> Floats<S> {
    let rough = values.mul_add(rate as f32 * LOG2_E, offset as f32 * LOG2_E);
    let octaves = rough.round_ties_even();
    let (mut halves, wide_octaves): ([_; 2], [_; 2]) =
        (values.widen().into(), octaves.widen().into());
    for (half, octaves) in halves.iter_mut().zip(wide_octaves) {
        let rest = octaves.mul_add(-std::f64::consts::LN_2, half.mul_add(rate, offset));
        let mut term = 1.0 / 39_916_800.0;
        *half = f64x8::splat(values.simd, term);
        for power in (1..=11).rev() {
            term *= f64::from(power);
            *half = half.mul_add(rest, term);
        }
    }
    let series = halves[0].narrow(halves[1]);
    (series.bitcast::<Ints<S>>() + (octaves.to_int::<Ints<S>>() << MANTISSA_BITS)).bitcast()
}

/// The natural logarithm.
#[inline(always)]
pub fn log<S: Simd>(values: Floats<S>) -> Floats<S> {
    if !(values.simd_ge(f32::MIN_POSITIVE) & values.simd_le(f32::MAX)).all_true() {
        return each(values, values, |value, _| value.ln());
    }
    let (octaves, rest) = split_log(values);
    octaves.mul_add(LN_2, rest)
}

/// The logarithm of a positive normal number: whole octaves, and the natural logarithm of the rest.
#[inline(always)]
fn split_log<S: Simd>(values: Floats<S>) -> (Floats<S>, Floats<S>) {
    let bits: Ints<S> = values.bitcast();
    let octaves = (bits - FRAC_1_SQRT_2.to_bits() as i32) >> MANTISSA_BITS;
    let near_one: Floats<S> = (bits - (octaves << MANTISSA_BITS)).bitcast();
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let series = polynomial(ratio * ratio, [2., 2. / 3., 2. / 5., 2. / 7., 2. / 9.]);
    (octaves.to_float(), ratio * series)
}

/// As C's `pow`: a negative base needs a whole exponent, or gives NaN.
#[inline(always)]
pub fn pow<S: Simd>(bases: Floats<S>, exponents: Floats<S>) -> Floats<S> {
    let (size, zero) = (bases.abs(), splat(bases.simd, 0.0));
    let vanishes = bases.simd_eq(zero) & exponents.simd_gt(zero);
    let (octaves, rest) = split_log(vanishes.select(zero + 1.0, size));
    // The upper half of the exponent's digits times the whole octaves is exact.
    let upper: Floats<S> = (exponents.bitcast::<Ints<S>>() & !0xfff).bitcast();
    let (exact, inexact) = (upper * octaves, exponents * rest);
    let small = (exponents - upper) * octaves;
    let whole = inexact.mul_add(LOG2_E, exact + small).round_ties_even();
    let ordinary = (size.is_normal() | vanishes)
        & whole.abs().simd_le(125.0)
        & exponents.abs().simd_le(1e6)
        & inexact.abs().simd_le(6.0);
    if !ordinary.all_true() {
        return each(bases, exponents, f32::powf);
    }
    let power = scaled_exp((exact - whole + small).mul_add(LN_2, inexact), whole);
    let is_whole = exponents.trunc().simd_eq(exponents);
    let is_odd = is_whole & (exponents.to_int::<Ints<S>>() & 1).simd_eq(1);
    let power = vanishes.select(zero, power);
    (bases.simd_lt(zero) & !is_whole)
        .select(zero + f32::NAN, is_odd.select(power.copysign(bases), power))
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

#[inline(always)]
fn all_within<S: Simd>(values: Floats<S>, limit: f32) -> bool {
    values.abs().simd_le(limit).all_true()
}

#[inline(always)]
fn each<S: Simd>(left: Floats<S>, right: Floats<S>, function: fn(f32, f32) -> f32) -> Floats<S> {
    Floats::load_array(left.simd, lane_by_lane(left.to_array(), right.to_array(), function))
}

#[cold]
fn lane_by_lane(left: Chunk, right: Chunk, function: fn(f32, f32) -> f32) -> Chunk {
    std::array::from_fn::<_, LANES, _>(|lane| function(left[lane], right[lane]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dispatch;
    use fearless_simd::Level;

    /// Specials, then numbers of both signs and every size, densest around 1.
    fn arguments(step: usize) -> Vec<f32> {
        let specials = [0.0, 1.0, 2.0, 3.0, 0.5, 1e-40, f32::MAX, f32::INFINITY, f32::NAN];
        let sizes = (-4000..4000).step_by(step).map(|at| (at as f32 / 940.0).powi(3).exp());
        specials.into_iter().chain(sizes).flat_map(|size| [size, -size]).collect()
    }

    fn check(name: &str, arguments: (f32, f32), got: f32, wanted: f64, floor: f64) {
        let close = (f64::from(got) - wanted).abs() <= 1.5e-6 * wanted.abs().max(floor);
        let same = got == wanted as f32 || got.is_nan() && wanted.is_nan();
        assert!(close || same, "{name}{arguments:?} is {wanted}, not {got}");
    }

    fn compare<S: Simd>(simd: S) {
        for value in arguments(1) {
            let (lanes, wide) = (splat(simd, value), f64::from(value));
            check("sin", (value, 0.0), sin(lanes)[0], wide.sin(), 1e-2);
            check("cos", (value, 0.0), cos(lanes)[0], wide.cos(), 1e-2);
            check("tanh", (value, 0.0), tanh(lanes)[0], wide.tanh(), 1e-37);
            check("exp", (value, 0.0), exp(lanes)[0], wide.exp(), 1e-37);
            check("log", (value, 0.0), log(lanes)[0], wide.ln(), 1e-37);
        }
        let few = arguments(37);
        for (base, exponent) in few.iter().flat_map(|&base| few.iter().map(move |&to| (base, to))) {
            let got = pow(splat(simd, base), splat(simd, exponent))[0];
            check("pow", (base, exponent), got, f64::from(base).powf(exponent.into()), 1e-37);
        }
    }

    #[test]
    fn every_function_agrees_with_double_precision() {
        for level in [Level::new(), Level::baseline()] {
            dispatch!(level, simd => compare(simd));
        }
    }
}
