//! Arithmetic, comparisons and logic on two numbers.

use santoor_patch::atom::number::truncate;
use santoor_runtime::prelude::*;

/// Declares a class for each formula of a left and a right number. An argument sets the right one.
macro_rules! operators {
    ($($(#[doc = $doc:expr])+ $type:ident as $name:literal ($($argument:ident)?) => $formula:expr;)+) => {
        pub const CLASSES: &[&Class] = &[$($type::CLASS),+];

        $(
            struct $type {
                left: Cell<f32>,
                right: Cell<f32>,
            }

            class! {
                $(#[doc = $doc])+
                $type as $name {
                    new($($argument: f32 = 0.0)?);
                    inlets {
                        /// The left number.
                        left {
                            /// Sends the result for the numbers it has.
                            bang() => output,
                            /// Stores it and sends the result.
                            float(value: f32) => float,
                        }
                        /// The right number.
                        right {
                            /// Stores it.
                            float(value: f32) => right.set,
                        }
                    }
                    outlets {
                        /// The result.
                        result,
                    }
                    state { left, right }
                }
            }

            impl $type {
                fn new(_: &mut BuildContext $(, $argument: f32)?) -> Self {
                    Self { left: Cell::new(0.0), right: Cell::new([$($argument,)? 0.0][0]) }
                }

                #[inline(always)]
                fn output(&self, cx: &mut MessageContext) {
                    let formula: fn(f32, f32) -> f32 = $formula;
                    cx.send_float(0, formula(self.left.get(), self.right.get()));
                }

                #[inline(always)]
                fn float(&self, cx: &mut MessageContext, value: f32) {
                    self.left.set(value);
                    self.output(cx);
                }
            }
        )+
    };
}

operators! {
    /// Adds two numbers.
    Add as "+"(right) => |left, right| left + right;
    /// Takes the right number from the left.
    Subtract as "-"(right) => |left, right| left - right;
    /// Multiplies two numbers.
    Multiply as "*"(right) => |left, right| left * right;
    /// Divides the left number by the right. Dividing by zero gives 0.
    Divide as "/"(right) => |left, right| if right == 0.0 { 0.0 } else { left / right };
    /// Raises the left number to the power of the right. Where there is no real result it gives 0.
    Pow as "pow"(right) => power;
    /// The logarithm of the left number to the base on the right, or to e if that is not positive.
    /// Zero and less give -1000.
    Log as "log"(right) => logarithm;
    /// The greater of two numbers.
    Max as "max"(right) => |left, right| if left > right { left } else { right };
    /// The lesser of two numbers.
    Min as "min"(right) => |left, right| if left < right { left } else { right };
    /// The angle in radians of the point with y on the left and x on the right.
    Atan2 as "atan2"() => |y, x| if y == 0.0 && x == 0.0 { 0.0 } else { y.atan2(x) };
    /// 1 if two numbers are equal, otherwise 0.
    Equal as "=="(right) => |left, right| (left == right).into();
    /// 1 if two numbers differ, otherwise 0.
    NotEqual as "!="(right) => |left, right| (left != right).into();
    /// 1 if the left number is greater than the right, otherwise 0.
    Greater as ">"(right) => |left, right| (left > right).into();
    /// 1 if the left number is less than the right, otherwise 0.
    Less as "<"(right) => |left, right| (left < right).into();
    /// 1 if the left number is at least the right, otherwise 0.
    GreaterOrEqual as ">="(right) => |left, right| (left >= right).into();
    /// 1 if the left number is at most the right, otherwise 0.
    LessOrEqual as "<="(right) => |left, right| (left <= right).into();
    /// 1 if neither number's whole part is zero, otherwise 0.
    And as "&&"(right) => |left, right| (truncate(left) != 0 && truncate(right) != 0).into();
    /// 0 if both numbers' whole parts are zero, otherwise 1.
    Or as "||"(right) => |left, right| (truncate(left) != 0 || truncate(right) != 0).into();
    /// The bits that two whole numbers both have.
    BitAnd as "&"(right) => |left, right| (truncate(left) & truncate(right)) as f32;
    /// The bits that either of two whole numbers has.
    BitOr as "|"(right) => |left, right| (truncate(left) | truncate(right)) as f32;
    /// Shifts the left number's bits up by the right number.
    ShiftLeft as "<<"(right) => |left, right| truncate(left).wrapping_shl(truncate(right) as u32) as f32;
    /// Shifts the left number's bits down by the right number.
    ShiftRight as ">>"(right) => |left, right| truncate(left).wrapping_shr(truncate(right) as u32) as f32;
    /// The remainder of dividing whole numbers, with the sign of the left one.
    Remainder as "%"(right) => |left, right| truncate(left).wrapping_rem(divisor(right)) as f32;
    /// The remainder of dividing whole numbers, never negative.
    Mod as "mod"(right) => |left, right| truncate(left).wrapping_rem_euclid(divisor(right)) as f32;
    /// Divides whole numbers and rounds down. The sign of the right one is ignored.
    Div as "div"(right) => quotient;
}

fn power(base: f32, exponent: f32) -> f32 {
    let is_whole = exponent - truncate(exponent) as f32 == 0.0;
    if base == 0.0 && exponent < 0.0 || base < 0.0 && !is_whole { 0.0 } else { base.powf(exponent) }
}

fn logarithm(value: f32, base: f32) -> f32 {
    match (value <= 0.0, base <= 0.0) {
        (true, _) => -1000.0,
        (false, true) => value.ln(),
        (false, false) => value.ln() / base.ln(),
    }
}

/// Its sign is dropped, and zero counts as 1.
fn divisor(value: f32) -> i32 {
    match truncate(value) {
        0 => 1,
        whole => whole.wrapping_abs(),
    }
}

/// Wraps near the ends of the range, as Pd's does.
fn quotient(left: f32, right: f32) -> f32 {
    let (dividend, divisor) = (truncate(left), divisor(right));
    let offset = if dividend < 0 { divisor.wrapping_sub(1) } else { 0 };
    dividend.wrapping_sub(offset).wrapping_div(divisor) as f32
}
