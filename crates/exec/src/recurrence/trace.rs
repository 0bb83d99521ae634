//! Records the arithmetic of a recursive filter, so that its one definition serves a recurrence too.

use super::graph::{Operator, Recurrence, Value};
use santoor_dsp::iir::SampleMath;
use std::cell::RefCell;
use std::ops::{Add, Mul, Sub};

/// A value whose every operation adds a term.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    pub recurrence: &'a RefCell<Recurrence>,
    pub value: Value,
}

impl Traced<'_> {
    fn apply(self, operator: Operator, other: Self) -> Self {
        let value = self.recurrence.borrow_mut().apply(operator, &[self.value, other.value]);
        Self { value, ..self }
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $operator:ident),+) => {$(
        impl $name for Traced<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.apply(Operator::$operator, other)
            }
        }
    )+};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply);

impl Mul<f32> for Traced<'_> {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        self * self.splat_like(factor)
    }
}

impl SampleMath for Traced<'_> {
    fn splat_like(self, value: f32) -> Self {
        Self { value: self.recurrence.borrow_mut().constant(value), ..self }
    }

    fn at_least(self, floor: Self) -> Self {
        self.apply(Operator::Max, floor)
    }

    fn at_most(self, ceiling: Self) -> Self {
        self.apply(Operator::Min, ceiling)
    }

    fn flushed(self) -> Self {
        self.apply(Operator::Flush, self)
    }

    fn times_plus(self, factor: Self, term: Self) -> Self {
        self * factor + term
    }

    fn rotation(self, radius: Self) -> (Self, Self) {
        let part = |operator| radius * self.apply(operator, self);
        (part(Operator::PoleCosine), part(Operator::PoleSine))
    }
}
