//! One step of an `[expr~]`, done for a whole block.

use crate::arithmetic::{Binary, Bitwise, Unary};
use crate::program::Operation;
use crate::random::RandomSeries;
use santoor_dsp::block_math::{self, Function};
use santoor_dsp::doubles::Doubles;
use santoor_dsp::vector::*;
use santoor_dsp::{Chunk, Samples};
use santoor_runtime::prelude::*;

/// Like [`Samples`], in a form that stays in registers.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    /// Empty for a constant.
    pub chunks: &'a [Chunk],
    pub constant: f32,
}

impl<'a> Operand<'a> {
    #[inline(always)]
    fn vector<S: Simd>(self, simd: S, chunk: usize) -> Floats<S> {
        match self.chunks.get(chunk) {
            Some(chunk) => load(simd, chunk),
            None => splat(simd, self.constant),
        }
    }

    #[inline(always)]
    pub fn samples(self) -> Samples<'a> {
        match self.chunks {
            [] => Samples::Constant(self.constant),
            chunks => Samples::Varying(chunks),
        }
    }
}

/// False if the operation has no vector form.
#[inline(always)]
pub fn on_vectors<S: Simd>(
    simd: S,
    operation: Operation,
    operands @ [first, second, _]: [Operand; 3],
    results: &mut [Chunk],
) -> bool {
    // A closure would not be compiled for the instruction set of its caller.
    macro_rules! each {
        ($($name:ident),+ => $result:expr) => {
            for (chunk, result) in results.iter_mut().enumerate() {
                let [$($name,)+ ..] = operands;
                $(let $name = $name.vector(simd, chunk);)+
                $result.store_array(result);
            }
        };
    }
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    match operation {
        Operation::Select => each!(test, yes, no => test.simd_eq(zero).select(no, yes)),
        Operation::Unary(operator) => match operator {
            Unary::Negate => each!(value => -value),
            Unary::Not => each!(value => value.simd_eq(zero).select(one, zero)),
            Unary::Abs => each!(value => value.abs()),
            Unary::Sqrt => each!(value => value.sqrt()),
            Unary::Floor => each!(value => value.floor()),
            Unary::Ceil => each!(value => value.ceil()),
            Unary::Round => each!(value => value.round()),
            Unary::RoundToEven => each!(value => value.round_ties_even()),
            Unary::WholePart => each!(value => value.trunc()),
            Unary::Fraction => each!(value => {
                value.is_infinite().select(zero, value - value.trunc()).copysign(value)
            }),
            Unary::Float => each!(value => value),
            Unary::Truncate => each!(value => truncate(value).to_float::<Floats<S>>()),
            _ => match function_of(operator) {
                Some(function) => (function.of_block)(simd.level(), first.chunks, results),
                None => return false,
            },
        },
        Operation::Binary(operator) => match operator {
            Binary::Add => each!(left, right => left + right),
            Binary::Subtract => each!(left, right => left - right),
            Binary::Multiply => each!(left, right => left * right),
            Binary::Divide => each!(left, right => right.simd_eq(zero).select(zero, left / right)),
            Binary::Less => each!(left, right => left.simd_lt(right).select(one, zero)),
            Binary::AtMost => each!(left, right => left.simd_le(right).select(one, zero)),
            Binary::Greater => each!(left, right => left.simd_gt(right).select(one, zero)),
            Binary::AtLeast => each!(left, right => left.simd_ge(right).select(one, zero)),
            Binary::Equal => each!(left, right => left.simd_eq(right).select(one, zero)),
            Binary::Unequal => each!(left, right => left.simd_eq(right).select(zero, one)),
            Binary::Min => each!(left, right => left.simd_gt(right).select(right, left)),
            Binary::Max => each!(left, right => left.simd_gt(right).select(left, right)),
            Binary::Modulo => each!(left, right => modulo(truncate(left), truncate(right))),
            Binary::Bits(operator) => each!(left, right => {
                bitwise(operator, truncate(left), truncate(right)).to_float::<Floats<S>>()
            }),
            Binary::Power => (block_math::POW.of_blocks)(
                simd.level(),
                &[first.samples(), second.samples()],
                results,
            ),
            Binary::Library(operator) => {
                (operator.of_blocks)(simd.level(), &[first.samples(), second.samples()], results)
            }
            Binary::DivideByReciprocal | Binary::Double(_) => return false,
        },
        _ => return false,
    }
    true
}

#[inline(always)]
fn function_of(operator: Unary) -> Option<&'static Function> {
    Some(match operator {
        Unary::Sin => &block_math::SIN,
        Unary::Cos => &block_math::COS,
        Unary::Tanh => &block_math::TANH,
        Unary::Exp => &block_math::EXP,
        Unary::Log => &block_math::LOG,
        Unary::Library(function) => function,
        _ => return None,
    })
}

/// As on x86, all that does not fit becomes the lowest integer.
#[inline(always)]
fn truncate<S: Simd>(values: Floats<S>) -> Ints<S> {
    let lowest = splat(values.simd, i32::MIN as f32);
    values.abs().simd_lt(-lowest).select(values, lowest).to_int()
}

/// Both sides must have come from floats. A divisor of 0 gives 0.
#[inline(always)]
fn modulo<S: Simd>(dividends: Ints<S>, divisors: Ints<S>) -> Floats<S> {
    let divisors = divisors.simd_eq(0).select(Ints::splat(divisors.simd, 1), divisors);
    let (whole, part) = (Doubles::of(dividends.to_float()), Doubles::of(divisors.to_float()));
    (whole - (whole / part).trunc() * part).narrow()
}

#[inline(always)]
fn bitwise<S: Simd>(operator: Bitwise, left: Ints<S>, right: Ints<S>) -> Ints<S> {
    let (zero, one) = (Ints::splat(left.simd, 0), Ints::splat(left.simd, 1));
    match operator {
        Bitwise::Either => (left | right).simd_eq(zero).select(zero, one),
        Bitwise::Both => (left.simd_eq(zero) | right.simd_eq(zero)).select(zero, one),
        Bitwise::Or => left | right,
        Bitwise::Xor => left ^ right,
        Bitwise::And => left & right,
        Bitwise::ShiftLeft => left << (right & 31),
        Bitwise::ShiftRight => left >> (right & 31),
    }
}

pub fn on_samples(
    cx: &NodeContext,
    operation: Operation,
    operands: &[Samples; 3],
    results: &mut [f32],
) {
    let each = results.iter_mut().enumerate();
    let [first, second, third] = *operands;
    match operation {
        Operation::Unary(operator) => {
            each.for_each(|(frame, result)| *result = operator.of_float(first.sample(frame)))
        }
        Operation::Binary(operator) => each.for_each(|(frame, result)| {
            *result = operator.of_floats(first.sample(frame), second.sample(frame)).unwrap_or(0.0)
        }),
        Operation::Select => each.for_each(|(frame, result)| {
            *result = if first.sample(frame) == 0.0 { third } else { second }.sample(frame)
        }),
        _ => {
            let mut series = cx.persistent_singleton::<RandomSeries>().edit(cx);
            for (frame, result) in each {
                *result = series.between(first.sample(frame), second.sample(frame)) as f32;
            }
        }
    }
}
