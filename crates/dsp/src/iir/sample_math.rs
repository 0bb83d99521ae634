//! The arithmetic that filters are generic over: one sample, a vector, or several vectors in
//! lockstep.

use crate::vector::*;
use crate::{cosine, vector};
use std::ops::{Add, Mul, Sub};

pub trait SampleMath:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f32, Output = Self>
{
    /// A constant of the same shape.
    fn splat_like(self, value: f32) -> Self;
    fn at_least(self, floor: Self) -> Self;
    fn at_most(self, ceiling: Self) -> Self;
    fn flushed(self) -> Self;

    /// A multiply-add. On vectors it is fused, so it is not for a filter that must settle exactly
    /// where Pd's does.
    fn times_plus(self, factor: Self, term: Self) -> Self;

    /// Cosine and sine of this many turns, times a radius.
    fn rotation(self, radius: Self) -> (Self, Self);

    #[inline(always)]
    fn within_unit(self) -> Self {
        self.at_least(self.splat_like(0.0)).at_most(self.splat_like(1.0))
    }
}

impl SampleMath for f32 {
    #[inline(always)]
    fn splat_like(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        if self > floor { self } else { floor }
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        if self < ceiling { self } else { ceiling }
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        crate::flush(self)
    }

    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    #[inline(always)]
    fn rotation(self, radius: Self) -> (Self, Self) {
        let (cosine, sine) = cosine::rotation_by_table(self);
        (radius * cosine, radius * sine)
    }
}

/// `K` vectors, on which each operation is done in lockstep.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd, const K: usize>(pub [Floats<S>; K]);

macro_rules! in_step {
    ($this:ident, $others:expr, |$left:ident, $right:pat_param| $result:expr) => {{
        let mut results = $this;
        for (value, $right) in results.0.iter_mut().zip($others) {
            let $left = *value;
            *value = $result;
        }
        results
    }};
}

macro_rules! operators {
    ($($operator:ident $method:ident),+) => {$(
        impl<S: Simd, const K: usize> $operator for Vectors<S, K> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                in_step!(self, other.0, |left, right| left.$method(right))
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul);

impl<S: Simd, const K: usize> Mul<f32> for Vectors<S, K> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        self * self.splat_like(factor)
    }
}

impl<S: Simd, const K: usize> SampleMath for Vectors<S, K> {
    #[inline(always)]
    fn splat_like(self, value: f32) -> Self {
        Self([splat(self.0[0].simd, value); K])
    }

    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        in_step!(self, floor.0, |value, floor| value.max(floor))
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        in_step!(self, ceiling.0, |value, ceiling| value.min(ceiling))
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        in_step!(self, 0..K, |value, _| vector::flush(value))
    }

    #[inline(always)]
    fn times_plus(self, factor: Self, term: Self) -> Self {
        in_step!(self, factor.0.into_iter().zip(term.0), |value, (factor, term)| value
            .mul_add(factor, term))
    }

    #[inline(always)]
    fn rotation(self, radius: Self) -> (Self, Self) {
        let (cosines, sines) = cosine::rotation(self.0, radius.0);
        (Self(cosines), Self(sines))
    }
}
