//! The names of the operators and functions.

use crate::arithmetic::{Binary, Bitwise, Unary};
use crate::program::Operation;
use crate::strings::StringFunction;
use santoor_dsp::block_math;
use santoor_patch::atom::number::truncate;
use std::ops::RangeInclusive;

/// An operator between two values, and how tightly it binds. The order is C's.
pub fn infix(punctuation: &str) -> Option<(Binary, u8)> {
    Some(match punctuation {
        "||" => (Binary::Bits(Bitwise::Either), 0),
        "&&" => (Binary::Bits(Bitwise::Both), 1),
        "|" => (Binary::Bits(Bitwise::Or), 2),
        "^" => (Binary::Bits(Bitwise::Xor), 3),
        "&" => (Binary::Bits(Bitwise::And), 4),
        "==" => (Binary::Equal, 5),
        "!=" => (Binary::Unequal, 5),
        "<" => (Binary::Less, 6),
        "<=" => (Binary::AtMost, 6),
        ">" => (Binary::Greater, 6),
        ">=" => (Binary::AtLeast, 6),
        "<<" => (Binary::Bits(Bitwise::ShiftLeft), 7),
        ">>" => (Binary::Bits(Bitwise::ShiftRight), 7),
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
    use Unary::{Double, Library, Single, Test};
    Some(match name {
        "abs" => Unary::Abs,
        "int" => Unary::Truncate,
        "float" => Unary::Float,
        "floor" => Unary::Floor,
        "ceil" => Unary::Ceil,
        "round" => Unary::Round,
        "rint" | "nearbyint" => Unary::RoundToEven,
        "trunc" | "imodf" => Unary::WholePart,
        "modf" => Unary::Fraction,
        "fact" => Single(factorial),
        "sqrt" => Unary::Sqrt,
        "cbrt" => Library(&block_math::CBRT),
        "exp" => Unary::Exp,
        "expm1" => Library(&block_math::EXPM1),
        "ln" | "log" => Unary::Log,
        "log10" => Library(&block_math::LOG10),
        "log1p" => Library(&block_math::LOG1P),
        "erf" => Double(libm::erf),
        "erfc" => Double(libm::erfc),
        "sin" => Unary::Sin,
        "cos" => Unary::Cos,
        "tan" => Library(&block_math::TAN),
        "asin" => Library(&block_math::ASIN),
        "acos" => Library(&block_math::ACOS),
        "atan" => Library(&block_math::ATAN),
        "sinh" => Library(&block_math::SINH),
        "cosh" => Library(&block_math::COSH),
        "tanh" => Unary::Tanh,
        "asinh" => Library(&block_math::ASINH),
        "acosh" => Double(libm::acosh),
        "atanh" => Library(&block_math::ATANH),
        "isnan" => Test(|value| value.is_nan().into()),
        "finite" => Test(|value| value.is_finite().into()),
        "isinf" => Test(|value| i8::from(value.is_infinite()) * value.signum() as i8),
        "mtof" => Library(&block_math::MTOF),
        "ftom" => Library(&block_math::FTOM),
        "dbtorms" => Library(&block_math::DBTORMS),
        "rmstodb" => Library(&block_math::RMSTODB),
        "dbtopow" => Library(&block_math::DBTOPOW),
        "powtodb" => Library(&block_math::POWTODB),
        _ => return None,
    })
}

fn binary(name: &str) -> Option<Binary> {
    Some(match name {
        "min" => Binary::Min,
        "max" => Binary::Max,
        "pow" => Binary::Power,
        "atan2" => Binary::Library(&block_math::ATAN2),
        "hypot" => Binary::Library(&block_math::HYPOT),
        "copysign" => Binary::Library(&block_math::COPYSIGN),
        "fmod" => Binary::Library(&block_math::FMOD),
        "remainder" => Binary::Double(libm::remainder),
        "ldexp" => Binary::Double(|value, octaves| libm::ldexp(value, octaves as i32)),
        _ => return None,
    })
}

fn factorial(value: f32) -> f32 {
    const FIRST_INFINITE: i32 = 35;
    (1..=truncate(value).min(FIRST_INFINITE)).rev().map(|factor| factor as f32).product()
}
