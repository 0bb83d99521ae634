//! C's elementary functions on sixteen lanes, computed in f64 as Pd does and then rounded.
//!
//! About one result in a million differs from the C library's, in its last bit. Zeros, infinities,
//! NaN and arguments outside a function's domain give C's answers.

use crate::doubles::{Doubles, MAX_ANGLE};
use crate::vector::*;
use crate::{Chunk, LANES};
use std::f64::consts::{LN_2, LOG2_E, LOG10_2};

/// A power of two or of e beyond this is zero or infinite in f32.
const MAX_EXPONENT: f32 = 300.0;
/// Up to this quotient, its whole part times the divisor is exact.
const MAX_QUOTIENT: f32 = (1 << 28) as f32;

/// Unlike `clamp`, lets NaN through on every processor.
#[inline(always)]
pub fn clip<S: Simd>(values: Floats<S>, low: f32, high: f32) -> Floats<S> {
    let raised = values.simd_lt(low).select(splat(values.simd, low), values);
    raised.simd_gt(high).select(splat(values.simd, high), raised)
}

#[inline(always)]
fn octaves_of_exp<S: Simd>(powers: Floats<S>) -> Doubles<S> {
    Doubles::of(clip(powers, -MAX_EXPONENT, MAX_EXPONENT)) * LOG2_E
}

#[inline(always)]
pub fn exp<S: Simd>(powers: Floats<S>) -> Floats<S> {
    octaves_of_exp(powers).exp2().narrow()
}

#[inline(always)]
pub fn expm1<S: Simd>(powers: Floats<S>) -> Floats<S> {
    octaves_of_exp(powers).exp2_m1().narrow().copysign(powers)
}

#[inline(always)]
pub fn sinh<S: Simd>(values: Floats<S>) -> Floats<S> {
    let growth = octaves_of_exp(values.abs()).exp2_m1();
    ((growth + growth / (growth + 1.0)) * 0.5).narrow().copysign(values)
}

#[inline(always)]
pub fn cosh<S: Simd>(values: Floats<S>) -> Floats<S> {
    let grown = octaves_of_exp(values).exp2();
    grown.mul_add(0.5, Doubles::splat(values.simd, 0.5) / grown).narrow()
}

/// Puts right the logarithms of all but positive finite numbers.
#[inline(always)]
fn with_limits_of_log<S: Simd>(values: Floats<S>, logarithms: Floats<S>) -> Floats<S> {
    let simd = values.simd;
    let outside = values.simd_eq(0.0).select(splat(simd, f32::NEG_INFINITY), splat(simd, f32::NAN));
    values.simd_gt(0.0).select(values.simd_le(f32::MAX).select(logarithms, values), outside)
}

/// The natural logarithm.
#[inline(always)]
pub fn log<S: Simd>(values: Floats<S>) -> Floats<S> {
    with_limits_of_log(values, (Doubles::of(values).log2() * LN_2).narrow())
}

#[inline(always)]
pub fn log10<S: Simd>(values: Floats<S>) -> Floats<S> {
    with_limits_of_log(values, (Doubles::of(values).log2() * LOG10_2).narrow())
}

#[inline(always)]
fn wide_log1p<S: Simd>(values: Doubles<S>) -> Doubles<S> {
    let sum = values + 1.0;
    // The second term makes up for the rounding of the sum.
    sum.log2().mul_add(LN_2, (values - (sum - 1.0)) / sum)
}

#[inline(always)]
pub fn log1p<S: Simd>(values: Floats<S>) -> Floats<S> {
    with_limits_of_log(values + 1.0, wide_log1p(Doubles::of(values)).narrow().copysign(values))
}

#[inline(always)]
pub fn asinh<S: Simd>(values: Floats<S>) -> Floats<S> {
    let size = Doubles::of(values.abs());
    let square = size * size;
    let areas = wide_log1p(size + square / ((square + 1.0).sqrt() + 1.0)).narrow();
    values.is_finite().select(areas.copysign(values), values)
}

#[inline(always)]
pub fn atanh<S: Simd>(values: Floats<S>) -> Floats<S> {
    let size = Doubles::of(values.abs());
    let areas = (wide_log1p((size + size) / size.subtract_from(1.0)) * 0.5).narrow();
    with_limits_of_log(-values.abs() + 1.0, areas).copysign(values)
}

#[inline(always)]
pub fn cbrt<S: Simd>(values: Floats<S>) -> Floats<S> {
    let roots = (Doubles::of(values.abs()).log2() * (1.0 / 3.0)).exp2().narrow();
    values.is_finite().select(roots.copysign(values), values)
}

/// A negative base needs a whole exponent, or gives NaN.
#[inline(always)]
pub fn pow<S: Simd>(bases: Floats<S>, exponents: Floats<S>) -> Floats<S> {
    let (simd, are_finite) = (bases.simd, bases.is_finite() & exponents.is_finite());
    let octaves = Doubles::of(bases.abs()).log2() * Doubles::of(exponents);
    let powers = octaves.within(MAX_EXPONENT.into()).exp2().narrow();
    if (are_finite & bases.simd_gt(0.0)).all_true() {
        return powers;
    }
    if !are_finite.all_true() {
        return each(bases, exponents, f64::powf);
    }
    let of_zero = exponents.simd_gt(0.0).select(splat(simd, 0.0), splat(simd, f32::INFINITY));
    let powers = (bases.simd_eq(0.0) & exponents.simd_ne(0.0)).select(of_zero, powers);
    let is_whole = exponents.trunc().simd_eq(exponents);
    let is_odd = is_whole & ((exponents * 0.5).trunc() * 2.0).simd_ne(exponents);
    (bases.simd_lt(0.0) & !is_whole)
        .select(splat(simd, f32::NAN), is_odd.select(powers.copysign(bases), powers))
}

/// By repeated squaring, which is quicker than [`pow`] for a small exponent. That must be above 0.
#[inline(always)]
pub fn whole_pow<S: Simd>(bases: Floats<S>, exponent: u32) -> Floats<S> {
    let bases = Doubles::of(bases);
    let mut powers = bases;
    for bit in (0..exponent.ilog2()).rev() {
        powers = powers * powers;
        if exponent >> bit & 1 == 1 {
            powers = powers * bases;
        }
    }
    powers.narrow()
}

#[inline(always)]
pub fn sin<S: Simd>(angles: Floats<S>) -> Floats<S> {
    if angles.abs().simd_gt(MAX_ANGLE).any_true() {
        return each(angles, angles, |angle, _| angle.sin());
    }
    Doubles::of(angles).sin_cos().0.narrow()
}

#[inline(always)]
pub fn cos<S: Simd>(angles: Floats<S>) -> Floats<S> {
    if angles.abs().simd_gt(MAX_ANGLE).any_true() {
        return each(angles, angles, |angle, _| angle.cos());
    }
    Doubles::of(angles).sin_cos().1.narrow()
}

#[inline(always)]
pub fn tan<S: Simd>(angles: Floats<S>) -> Floats<S> {
    if angles.abs().simd_gt(MAX_ANGLE).any_true() {
        return each(angles, angles, |angle, _| angle.tan());
    }
    let (sin, cos) = Doubles::of(angles).sin_cos();
    (sin / cos).narrow()
}

/// The other leg of a right triangle whose hypotenuse is 1.
#[inline(always)]
fn other_leg<S: Simd>(leg: Doubles<S>) -> Doubles<S> {
    (leg * leg).subtract_from(1.0).sqrt()
}

#[inline(always)]
pub fn asin<S: Simd>(sines: Floats<S>) -> Floats<S> {
    let sines = Doubles::of(sines);
    sines.atan2(other_leg(sines)).narrow()
}

#[inline(always)]
pub fn acos<S: Simd>(cosines: Floats<S>) -> Floats<S> {
    let cosines = Doubles::of(cosines);
    other_leg(cosines).atan2(cosines).narrow()
}

#[inline(always)]
pub fn atan<S: Simd>(slopes: Floats<S>) -> Floats<S> {
    Doubles::of(slopes).atan2(Doubles::splat(slopes.simd, 1.0)).narrow()
}

#[inline(always)]
pub fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    if (y.is_infinite() & x.is_infinite()).any_true() {
        return each(y, x, f64::atan2);
    }
    Doubles::of(y).atan2(Doubles::of(x)).narrow()
}

#[inline(always)]
pub fn hypot<S: Simd>(x: Floats<S>, y: Floats<S>) -> Floats<S> {
    let (across, up) = (Doubles::of(x), Doubles::of(y));
    let lengths = across.mul_add(across, up * up).sqrt().narrow();
    (x.is_infinite() | y.is_infinite()).select(splat(x.simd, f32::INFINITY), lengths)
}

/// Exact, with the sign of the dividend.
#[inline(always)]
pub fn fmod<S: Simd>(dividends: Floats<S>, divisors: Floats<S>) -> Floats<S> {
    let is_too_great = dividends.abs().simd_gt(divisors.abs() * MAX_QUOTIENT);
    if (is_too_great & divisors.simd_ne(0.0) | divisors.is_infinite()).any_true() {
        return each(dividends, divisors, |dividend, divisor| dividend % divisor);
    }
    let (whole, part) = (Doubles::of(dividends), Doubles::of(divisors));
    (whole - (whole / part).trunc() * part).narrow().copysign(dividends)
}

/// Leaves a vector with a rare lane to the standard library.
#[inline(always)]
fn each<S: Simd>(left: Floats<S>, right: Floats<S>, function: fn(f64, f64) -> f64) -> Floats<S> {
    Floats::load_array(left.simd, lane_by_lane(left.to_array(), right.to_array(), function))
}

#[cold]
fn lane_by_lane(left: Chunk, right: Chunk, function: fn(f64, f64) -> f64) -> Chunk {
    std::array::from_fn::<_, LANES, _>(|lane| {
        function(left[lane].into(), right[lane].into()) as f32
    })
}
