//! The operations that a fused chain is made of, on numbers and on vectors.

use santoor_dsp::vector::*;
use santoor_dsp::{Chunk, Samples, cosine};

/// An input of a chain, of one node or of a voice group.
pub(super) trait Operand<S: Simd>: Copy {
    /// Combines one of its groups of `K` vectors with some values.
    fn join<const K: usize>(
        self,
        group: usize,
        values: &mut [Floats<S>; K],
        how: impl Fn(Floats<S>, Floats<S>) -> Floats<S>,
    );
}

impl<S: Simd> Operand<S> for Samples<'_> {
    #[inline(always)]
    fn join<const K: usize>(
        self,
        group: usize,
        values: &mut [Floats<S>; K],
        how: impl Fn(Floats<S>, Floats<S>) -> Floats<S>,
    ) {
        let simd = values[0].simd;
        match self {
            Self::Constant(scalar) => {
                for value in values {
                    *value = how(*value, splat(simd, scalar));
                }
            }
            Self::Varying(chunks) => {
                for (value, chunk) in values.iter_mut().zip(&chunks.as_chunks::<K>().0[group]) {
                    *value = how(*value, load(simd, chunk));
                }
            }
        }
    }
}

/// Each takes the running value on its left and the next input on its right. From `Cosine` on, they ignore that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Add,
    Subtract,
    SubtractFrom,
    /// Unlike in Pd, a silent block times one that is not finite may be silent.
    Multiply,
    /// Dividing by zero gives zero.
    Divide,
    DivideInto,
    Max,
    Min,
    Cosine,
    TableCosine,
    Absolute,
    Wrap,
    Root,
    InverseRoot,
    /// Rounded once, as Pd's is.
    ExactInverseRoot,
}

/// Calls a macro with the chains that get specialised code, as superinstructions do in an
/// interpreter. They are the commonest short ones. The longest come first, for a match by prefix.
#[macro_export]
macro_rules! specialised_sequences {
    ($take:ident) => {
        $take!(
            [Add, Max, Min],
            [Subtract, Max, Min],
            [Multiply, Max, Min],
            [Add, Add, Add],
            [Add, Add, Multiply],
            [Add, Multiply, Add],
            [Add, Multiply, Multiply],
            [Multiply, Add, Add],
            [Multiply, Add, Multiply],
            [Multiply, Multiply, Add],
            [Multiply, Multiply, Multiply],
            [Max, Min],
            [Add, Add],
            [Add, Subtract],
            [Add, Multiply],
            [Subtract, Multiply],
            [Multiply, Add],
            [Multiply, Subtract],
            [Multiply, SubtractFrom],
            [Multiply, Multiply],
            [Add],
            [Subtract],
            [Multiply]
        )
    };
}

pub use specialised_sequences;

impl Operation {
    /// The same operation with the running value on its right.
    pub fn reversed(self) -> Self {
        match self {
            Self::Subtract => Self::SubtractFrom,
            Self::Divide => Self::DivideInto,
            _ => self,
        }
    }

    #[inline(always)]
    pub(super) fn on_numbers<S: Simd>(self, simd: S, left: f32, right: f32) -> f32 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::SubtractFrom => right - left,
            Self::Multiply => left * right,
            _ => self.on_vectors([splat(simd, left)], Samples::Constant(right), 0)[0][0],
        }
    }

    #[inline(always)]
    pub(super) fn on_vectors<S: Simd, const K: usize>(
        self,
        mut values: [Floats<S>; K],
        other: impl Operand<S>,
        group: usize,
    ) -> [Floats<S>; K] {
        let simd = values[0].simd;
        let zero = splat(simd, 0.0);
        // Each operation fetches its own operand, so that none is held in registers.
        macro_rules! each {
            (|$left:ident| $result:expr) => {
                for value in &mut values {
                    let $left = *value;
                    *value = $result;
                }
            };
            (|$left:ident, $right:ident| $result:expr) => {
                other.join(
                    group,
                    &mut values,
                    #[inline(always)]
                    |$left, $right| $result,
                )
            };
        }
        match self {
            Self::Add => each!(|left, right| left + right),
            Self::Subtract => each!(|left, right| left - right),
            Self::SubtractFrom => each!(|left, right| right - left),
            Self::Multiply => each!(|left, right| left * right),
            Self::Divide => each!(|left, right| right.simd_eq(0.0).select(zero, left / right)),
            Self::DivideInto => each!(|left, right| left.simd_eq(0.0).select(zero, right / left)),
            Self::Max => each!(|left, right| left.max(right)),
            Self::Min => each!(|left, right| left.min(right)),
            Self::Cosine => values = cosine::of_turns(values),
            Self::TableCosine => each!(|value| load(simd, &cosine::all_by_table(value.to_array()))),
            Self::Absolute => each!(|value| value.abs()),
            Self::Wrap => each!(|value| value - value.floor()),
            Self::Root => each!(|value| value.simd_gt(0.0).select(value.sqrt(), zero)),
            Self::InverseRoot => {
                each!(|value| value.simd_gt(0.0).select((zero + 1.0) / value.sqrt(), zero))
            }
            Self::ExactInverseRoot => each!(|value| load(simd, &inverse_roots(value.to_array()))),
        }
        values
    }
}

#[inline(never)]
fn inverse_roots(values: Chunk) -> Chunk {
    values.map(|value| if value > 0.0 { f64::from(value).sqrt().recip() as f32 } else { 0.0 })
}
