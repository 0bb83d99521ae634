//! The names of the operators and functions.

use crate::arithmetic::{Binary, Unary};
use crate::program::Operation;
use crate::strings::StringFunction;
use santoor_dsp::units;
use santoor_patch::atom::number::truncate;
use std::ops::RangeInclusive;

/// An operator between two values, and how tightly it binds. The order is C's.
pub fn infix(punctuation: &str) -> Option<(Binary, u8)> {
    Some(match punctuation {
        "||" => (Binary::Bits(|left, right| (left != 0 || right != 0).into()), 0),
        "&&" => (Binary::Bits(|left, right| (left != 0 && right != 0).into()), 1),
        "|" => (Binary::Bits(|left, right| left | right), 2),
        "^" => (Binary::Bits(|left, right| left ^ right), 3),
        "&" => (Binary::Bits(|left, right| left & right), 4),
        "==" => (Binary::Equal, 5),
        "!=" => (Binary::Unequal, 5),
        "<" => (Binary::Less, 6),
        "<=" => (Binary::AtMost, 6),
        ">" => (Binary::Greater, 6),
        ">=" => (Binary::AtLeast, 6),
        "<<" => (Binary::Bits(|value, by| value.wrapping_shl(by as u32)), 7),
        ">>" => (Binary::Bits(|value, by| value.wrapping_shr(by as u32)), 7),
        "+" => (Binary::Add, 8),
        "-" => (Binary::Subtract, 8),
        "*" => (Binary::Multiply, 9),
        "/" => (Binary::Divide, 9),
        "%" => (Binary::Modulo, 9),
        _ => return None,
    })
}

pub fn prefix(punctuation: &str) -> Option<Unary> {
    match punctuation {
        "-" => Some(Unary::Negate),
        "!" => Some(Unary::Not),
        "~" => Some(Unary::Complement),
        _ => None,
    }
}

/// A function, and how many arguments it takes.
pub fn function(name: &str) -> Option<(Operation, RangeInclusive<usize>)> {
    let exactly = |count, operation| Some((operation, count..=count));
    match name {
        "random" => exactly(2, Operation::Random),
        "var" => exactly(1, Operation::Variable),
        "size" => exactly(1, Operation::Size),
        "sum" => exactly(1, Operation::Sum),
        "Sum" => exactly(3, Operation::Sum),
        "avg" => exactly(1, Operation::Average),
        "Avg" => exactly(3, Operation::Average),
        _ => (unary(name).and_then(|unary| exactly(1, Operation::Unary(unary))))
            .or_else(|| exactly(2, Operation::Binary(binary(name)?)))
            .or_else(|| {
                StringFunction::named(name).map(|(it, counts)| (Operation::String(it), counts))
            }),
    }
}

fn unary(name: &str) -> Option<Unary> {
    use Unary::{Double, Single, Test};
    Some(match name {
        "abs" => Unary::Abs,
        "int" => Unary::Truncate,
        "float" => Single(|value| value),
        "floor" => Unary::Floor,
        "ceil" => Single(f32::ceil),
        "round" => Single(f32::round),
        "rint" | "nearbyint" => Single(f32::round_ties_even),
        "trunc" | "imodf" => Single(f32::trunc),
        "modf" => Double(|value| libm::modf(value).0),
        "fact" => Single(factorial),
        "sqrt" => Unary::Sqrt,
        "cbrt" => Double(f64::cbrt),
        "exp" => Unary::Exp,
        "expm1" => Double(f64::exp_m1),
        "ln" | "log" => Unary::Log,
        "log10" => Double(f64::log10),
        "log1p" => Double(f64::ln_1p),
        "erf" => Double(libm::erf),
        "erfc" => Double(libm::erfc),
        "sin" => Unary::Sin,
        "cos" => Unary::Cos,
        "tan" => Double(f64::tan),
        "asin" => Double(f64::asin),
        "acos" => Double(f64::acos),
        "atan" => Double(f64::atan),
        "sinh" => Double(f64::sinh),
        "cosh" => Double(f64::cosh),
        "tanh" => Unary::Tanh,
        "asinh" => Double(libm::asinh),
        "acosh" => Double(libm::acosh),
        "atanh" => Double(libm::atanh),
        "isnan" => Test(|value| value.is_nan().into()),
        "finite" => Test(|value| value.is_finite().into()),
        "isinf" => Test(|value| i8::from(value.is_infinite()) * value.signum() as i8),
        "mtof" => Single(units::mtof),
        "ftom" => Single(units::ftom),
        "dbtorms" => Single(units::dbtorms),
        "rmstodb" => Single(units::rmstodb),
        "dbtopow" => Single(units::dbtopow),
        "powtodb" => Single(units::powtodb),
        _ => return None,
    })
}

fn binary(name: &str) -> Option<Binary> {
    Some(match name {
        "min" => Binary::Min,
        "max" => Binary::Max,
        "pow" => Binary::Power,
        "atan2" => Binary::Double(f64::atan2),
        "hypot" => Binary::Double(f64::hypot),
        "copysign" => Binary::Double(f64::copysign),
        "fmod" => Binary::Double(|left, right| left % right),
        "remainder" => Binary::Double(libm::remainder),
        "ldexp" => Binary::Double(|value, octaves| libm::ldexp(value, octaves as i32)),
        _ => return None,
    })
}

fn factorial(value: f32) -> f32 {
    const FIRST_INFINITE: i32 = 35;
    (1..=truncate(value).min(FIRST_INFINITE)).rev().map(|factor| factor as f32).product()
}
