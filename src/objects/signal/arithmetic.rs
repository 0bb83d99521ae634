//! Signal operators of two inputs. They have no state, so their kernels never look at an object.

use super::prelude::*;
use std::marker::PhantomData;

trait Operation: Send + 'static {
    /// Whether silence on either side gives silence. Unlike in Pd, that holds against a NaN too.
    const SILENCE_WINS: bool = false;

    fn scalar(left: f32, right: f32) -> f32;

    #[inline(always)]
    fn vector<S: Simd>(left: Floats<S>, right: Floats<S>) -> Floats<S> {
        let (lefts, rights) = (left.to_array(), right.to_array());
        load(left.simd, &std::array::from_fn(|lane| Self::scalar(lefts[lane], rights[lane])))
    }
}

struct Operator<O> {
    has_argument: bool,
    operation: PhantomData<O>,
}

impl<O> Operator<O> {
    fn new(creation: &mut Creation, operand: Option<Atom>) -> Self {
        creation.start_level(1, operand.and_then(Atom::float).unwrap_or(0.0));
        Self { has_argument: operand.is_some(), operation: PhantomData }
    }

    fn kinds(&self, shape: &mut crate::runtime::table::Shape) {
        if self.has_argument {
            shape.set_kinds(&[PortKind::Signal, PortKind::Level], &[]);
        }
    }
}

impl<O: Operation> Kernel for Operator<O> {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for mut lane in batch {
            let (left, right) = (lane.input(0), lane.input(1));
            let out = lane.output(0);
            match (left.constant(), right.constant()) {
                (Some(left), Some(right)) => out.set_constant(O::scalar(left, right)),
                (Some(0.0), _) | (_, Some(0.0)) if O::SILENCE_WINS => out.set_constant(0.0),
                (None, Some(right)) => {
                    for (out, left) in out.chunks().iter_mut().zip(left.chunks()) {
                        O::vector(load(simd, left), splat(simd, right)).store_array(out);
                    }
                }
                (Some(left), None) => {
                    for (out, right) in out.chunks().iter_mut().zip(right.chunks()) {
                        O::vector(splat(simd, left), load(simd, right)).store_array(out);
                    }
                }
                (None, None) => {
                    for ((out, left), right) in
                        out.chunks().iter_mut().zip(left.chunks()).zip(right.chunks())
                    {
                        O::vector(load(simd, left), load(simd, right)).store_array(out);
                    }
                }
            }
        }
    }
}

macro_rules! operators {
    ($(
        $(#[doc = $doc:expr])+
        $operation:ident as $name:literal $(, silence wins: $silence:literal)?
            => |$left:ident, $right:ident| $scalar:expr $(, $vector:expr)?;
    )+) => {
        pub const CLASSES: &[&Class] = &[$(Operator::<$operation>::CLASS),+];
        $(
            struct $operation;

            impl Operation for $operation {
                $(const SILENCE_WINS: bool = $silence;)?

                #[inline(always)]
                fn scalar($left: f32, $right: f32) -> f32 {
                    $scalar
                }

                $(
                    #[inline(always)]
                    fn vector<S: Simd>($left: Floats<S>, $right: Floats<S>) -> Floats<S> {
                        $vector
                    }
                )?
            }

            class! {
                $(#[doc = $doc])+
                Operator<$operation> as $name {
                    new(operand: Option<Atom>);
                    inlets {
                        /// The left operand.
                        left: Signal {}
                        /// The right operand. With an argument it takes numbers only.
                        right: Signal {}
                    }
                    outlets {
                        /// The result.
                        out: Signal,
                    }
                    hooks { signal: Self, kinds: kinds }
                }
            }
        )+
    };
}

operators! {
    /// Adds two signals.
    Plus as "+~" => |left, right| left + right, left + right;
    /// Subtracts the right signal from the left.
    Minus as "-~" => |left, right| left - right, left - right;
    /// Multiplies two signals.
    Times as "*~", silence wins: true => |left, right| left * right, left * right;
    /// Divides the left signal by the right. Dividing by zero gives zero.
    Over as "/~", silence wins: true
        => |left, right| if right == 0.0 { 0.0 } else { left / right }, right.simd_eq(0.0).select(right, left / right);
    /// Gives the greater of two signals.
    Greater as "max~" => |left, right| if left > right { left } else { right }, left.simd_gt(right).select(left, right);
    /// Gives the lesser of two signals.
    Lesser as "min~" => |left, right| if left < right { left } else { right }, left.simd_lt(right).select(left, right);
    /// Raises the left signal to the power of the right. Where that has no real value, it gives zero.
    Power as "pow~" => |base, exponent| power(base, exponent);
    /// Gives the logarithm of the left signal, in the base of the right or else naturally. Zero and below give -1000.
    Logarithm as "log~" => |value, base| logarithm(value, base);
}

fn power(base: f32, exponent: f32) -> f32 {
    let is_undefined = base == 0.0 && exponent < 0.0 || base < 0.0 && exponent.fract() != 0.0;
    if is_undefined { 0.0 } else { base.powf(exponent) }
}

fn logarithm(value: f32, base: f32) -> f32 {
    match (value, base) {
        (..=0.0, _) => -1000.0,
        (_, ..=0.0 | 1.0) => value.ln(),
        _ => value.ln() / base.ln(),
    }
}
