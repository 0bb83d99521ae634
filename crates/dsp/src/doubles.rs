//! Sixteen lanes of f64, and the few elementary functions that all others are made from.
//!
//! Those are good to about 1e-13, so their results almost always round to the same f32 as the true value.
//! Their polynomials are Chebyshev fits.

use crate::vector::*;
use fearless_simd::{f64x8, u64x8};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};
use std::ops::{Add, Div, Mul, Sub};

const MANTISSA_BITS: u32 = 52;
const EXPONENT_BIAS: f64 = 1023.0;
/// Adding this rounds a small number to a whole one, and leaves that in the lowest bits.
const ROUNDER: f64 = (3_u64 << (MANTISSA_BITS - 1)) as f64;
/// The greatest angle for [`Doubles::sin_cos`].
pub const MAX_ANGLE: f32 = 1e8;
/// Pi / 2 in pieces, all but the last so short that a multiple up to 2^27 is exact.
const QUARTER_TURN: [f64; 3] = [1.5707963109016418, 1.5893254712295857e-8, 6.123233995736766e-17];

/// (2^x - 1) / x, for x within a half.
#[expect(clippy::approx_constant, reason = "it is part of a fit")]
const EXP2: [f64; 9] = [
    0.6931471805599453,
    0.2402265069581299,
    0.055504108664760424,
    0.009618129159402558,
    0.0013333558179043112,
    0.00015403455852453838,
    1.525268684626772e-5,
    1.3255224878668817e-6,
    1.0203121063391729e-7,
];
/// log2((1 + x) / (1 - x)) / x, in powers of x^2, for a quotient within half an octave of 1.
const LOG2: [f64; 6] = [
    2.885390081777851,
    0.9617966941122649,
    0.5770779426603044,
    0.41220922406110433,
    0.31990680380701336,
    0.28288502340748234,
];
/// atan(x) / x, in powers of x^2, for angles within pi / 8.
const ATAN: [f64; 9] = [
    1.0,
    -0.33333333330803444,
    0.19999999604891977,
    -0.14285690423839287,
    0.11110385046148014,
    -0.09078392072943424,
    0.07563703551915192,
    -0.05874505621307831,
    0.030662440370424447,
];
/// sin(x) / x and cos(x), in powers of x^2, for x within pi / 4.
const SIN: [f64; 6] = [
    0.9999999999999957,
    -0.16666666666616686,
    0.00833333332387815,
    -0.0001984126329839051,
    2.7555271893389817e-6,
    -2.475655877198039e-8,
];
const COS: [f64; 6] = [
    0.9999999999999444,
    -0.49999999999351113,
    0.04166666654391119,
    -0.0013888880393776424,
    2.4798928755323667e-5,
    -2.717342984102282e-7,
];

/// Its two halves go through each step together, which hides the step's latency.
#[derive(Clone, Copy)]
pub struct Doubles<S: Simd>([f64x8<S>; 2]);

/// [`Doubles`], or one number for all lanes.
pub trait Operand<S: Simd>: Copy {
    fn half(self, simd: S, index: usize) -> f64x8<S>;
}

impl<S: Simd> Operand<S> for Doubles<S> {
    #[inline(always)]
    fn half(self, _: S, index: usize) -> f64x8<S> {
        self.0[index]
    }
}

impl<S: Simd> Operand<S> for f64 {
    #[inline(always)]
    fn half(self, simd: S, _: usize) -> f64x8<S> {
        f64x8::splat(simd, self)
    }
}

/// Computes `$result` twice, with each name standing for one half of its operand.
macro_rules! by_halves {
    ($simd:expr, $($name:ident = $operand:expr),+ => $result:expr) => {{
        let simd = $simd;
        Doubles([
            { $(let $name = $operand.half(simd, 0);)+ $result },
            { $(let $name = $operand.half(simd, 1);)+ $result },
        ])
    }};
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident),+) => {$(
        impl<S: Simd, T: Operand<S>> $trait<T> for Doubles<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                by_halves!(self.simd(), left = self, right = other => left.$method(right))
            }
        }
    )+};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Doubles<S> {
    #[inline(always)]
    pub fn of(values: Floats<S>) -> Self {
        Self(values.widen().into())
    }

    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Self([f64x8::splat(simd, value); 2])
    }

    #[inline(always)]
    pub fn narrow(self) -> Floats<S> {
        self.0[0].narrow(self.0[1])
    }

    #[inline(always)]
    fn simd(self) -> S {
        self.0[0].simd
    }

    #[inline(always)]
    pub fn mul_add(self, factor: impl Operand<S>, term: impl Operand<S>) -> Self {
        by_halves!(self.simd(), x = self, factor = factor, term = term => x.mul_add(factor, term))
    }

    #[inline(always)]
    pub fn subtract_from(self, minuend: f64) -> Self {
        Self::splat(self.simd(), minuend) - self
    }

    #[inline(always)]
    pub fn sqrt(self) -> Self {
        by_halves!(self.simd(), x = self => x.sqrt())
    }

    #[inline(always)]
    pub fn trunc(self) -> Self {
        by_halves!(self.simd(), x = self => x.trunc())
    }

    /// Not for NaN.
    #[inline(always)]
    pub fn within(self, limit: f64) -> Self {
        by_halves!(self.simd(), x = self => x.max(-limit).min(limit))
    }

    #[inline(always)]
    fn polynomial<const N: usize>(self, coefficients: &[f64; N]) -> Self {
        // Even and odd powers are summed apart, which halves the chain of dependent steps.
        let square = self * self;
        let mut sums = [Self::splat(self.simd(), 0.0); 2];
        for power in (0..N).rev() {
            sums[power % 2] = if power + 2 >= N {
                Self::splat(self.simd(), coefficients[power])
            } else {
                sums[power % 2].mul_add(square, coefficients[power])
            };
        }
        sums[1].mul_add(self, sums[0])
    }

    /// 2^x as a whole power of two, and the fraction of that to add.
    #[inline(always)]
    fn split_exp2(self) -> (Self, Self) {
        let biased = self + (ROUNDER + EXPONENT_BIAS);
        let rest = self - (biased - (ROUNDER + EXPONENT_BIAS));
        let power = by_halves!(self.simd(), x = biased => (x.to_bits() << MANTISSA_BITS).bitcast());
        (power, rest * rest.polynomial(&EXP2))
    }

    /// For NaN, and numbers within 1000.
    #[inline(always)]
    pub fn exp2(self) -> Self {
        let (power, fraction) = self.split_exp2();
        power.mul_add(fraction, power)
    }

    /// 2^x - 1, for the same arguments.
    #[inline(always)]
    pub fn exp2_m1(self) -> Self {
        let (power, fraction) = self.split_exp2();
        power.mul_add(fraction, power - 1.0)
    }

    /// For positive normal numbers. Any other gives a finite result that means nothing.
    #[inline(always)]
    pub fn log2(self) -> Self {
        let (simd, lowest) = (self.simd(), FRAC_1_SQRT_2.to_bits());
        // The exponent now turns at the square root of two.
        let shifted = by_halves!(simd, x = self => {
            (x.to_bits() + (1_f64.to_bits() - lowest)).bitcast()
        });
        let near_one = by_halves!(simd, x = shifted => {
            ((x.to_bits() & ((1 << MANTISSA_BITS) - 1)) + lowest).bitcast()
        });
        let biased = by_halves!(simd, x = shifted => {
            (x.to_bits() >> MANTISSA_BITS | ROUNDER.to_bits()).bitcast()
        });
        let ratio = (near_one - 1.0) / (near_one + 1.0);
        ratio.mul_add((ratio * ratio).polynomial(&LOG2), biased - (ROUNDER + EXPONENT_BIAS))
    }

    /// For NaN, and angles within [`MAX_ANGLE`].
    #[inline(always)]
    pub fn sin_cos(self) -> (Self, Self) {
        let (simd, biased) = (self.simd(), self.mul_add(FRAC_2_PI, ROUNDER));
        let (quarters, mut rest) = (biased - ROUNDER, self);
        for piece in QUARTER_TURN {
            rest = quarters.mul_add(-piece, rest);
        }
        let square = rest * rest;
        let (sin, cos) = (rest * square.polynomial(&SIN), square.polynomial(&COS));
        (
            by_halves!(simd, at = biased, sin = sin, cos = cos => turned(sin, cos, at.to_bits())),
            by_halves!(simd, at = biased, sin = sin, cos = cos => turned(sin, cos, at.to_bits() + 1)),
        )
    }

    /// The angle of a point at this height. Its two coordinates may not both be infinite.
    #[inline(always)]
    pub fn atan2(self, across: Self) -> Self {
        by_halves!(self.simd(), y = self, x = across => {
            let is_steep = y.abs().simd_gt(x.abs());
            let (low, high) = (is_steep.select(x, y).abs(), is_steep.select(y, x).abs());
            let is_diagonal = low.simd_gt(high * (SQRT_2 - 1.0));
            // The least number keeps the origin from giving NaN.
            let ratio = is_diagonal.select(low - high, low)
                / (high + is_diagonal.select(low, f64x8::splat(x.simd, f64::MIN_POSITIVE)));
            let (square, mut series) = (ratio * ratio, f64x8::splat(x.simd, ATAN[ATAN.len() - 1]));
            for power in (0..ATAN.len() - 1).rev() {
                series = series.mul_add(square, ATAN[power]);
            }
            let angle = ratio * series;
            let angle = is_diagonal.select(angle + FRAC_PI_4, angle);
            let angle = is_steep.select(-angle + FRAC_PI_2, angle);
            x.is_sign_negative().select(-angle + PI, angle).copysign(y)
        })
    }
}

/// The sine of an angle with these sine and cosine, after some quarter turns.
#[inline(always)]
fn turned<S: Simd>(sin: f64x8<S>, cos: f64x8<S>, quarters: u64x8<S>) -> f64x8<S> {
    let unsigned = (quarters & 1).simd_eq(0).select(sin, cos);
    (unsigned.to_bits() ^ (quarters >> 1 << 63)).bitcast()
}
