//! Operators and functions on single numbers. Only integers alone give an integer.

use crate::value::Value;
use santoor_dsp::block_math::{Function, Operator};
use santoor_patch::atom::number::{truncate, truncate_wide};

#[derive(Clone, Copy)]
pub enum Unary {
    Negate,
    Not,
    Complement,
    Abs,
    Truncate,
    Sin,
    Cos,
    Tanh,
    Exp,
    Log,
    Sqrt,
    Floor,
    Ceil,
    /// Halves go away from zero.
    Round,
    RoundToEven,
    /// Unlike `Truncate`, it is not limited to 32 bits.
    WholePart,
    Fraction,
    Float,
    /// Has a form for blocks.
    Library(&'static Function),
    /// Computed in double precision, as C's library is by Pd.
    Double(fn(f64) -> f64),
    Single(fn(f32) -> f32),
    Test(fn(f32) -> i8),
}

#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// How Pd divides a signal by a number, for exact mode.
    DivideByReciprocal,
    Modulo,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Equal,
    Unequal,
    Min,
    Max,
    Power,
    /// Works on both sides truncated to 32-bit integers.
    Bits(Bitwise),
    /// Has a form for blocks.
    Library(&'static Operator),
    Double(fn(f64, f64) -> f64),
}

#[derive(Clone, Copy)]
pub enum Bitwise {
    Either,
    Both,
    Or,
    Xor,
    And,
    ShiftLeft,
    ShiftRight,
}

impl Bitwise {
    #[inline(always)]
    pub fn of(self, left: i32, right: i32) -> i32 {
        match self {
            Self::Either => (left != 0 || right != 0).into(),
            Self::Both => (left != 0 && right != 0).into(),
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::And => left & right,
            Self::ShiftLeft => left.wrapping_shl(right as u32),
            Self::ShiftRight => left.wrapping_shr(right as u32),
        }
    }
}

impl Unary {
    #[inline(always)]
    pub fn of_float(self, value: f32) -> f32 {
        let wide = f64::from(value);
        match self {
            Self::Negate => -value,
            Self::Not => f32::from(value == 0.0),
            Self::Complement => !truncate_wide(value) as f32,
            Self::Abs => value.abs(),
            Self::Truncate => truncate(value) as f32,
            Self::Sin => wide.sin() as f32,
            Self::Cos => wide.cos() as f32,
            Self::Tanh => wide.tanh() as f32,
            Self::Exp => wide.exp() as f32,
            Self::Log => wide.ln() as f32,
            Self::Sqrt => value.sqrt(),
            Self::Floor => value.floor(),
            Self::Ceil => value.ceil(),
            Self::Round => value.round(),
            Self::RoundToEven => value.round_ties_even(),
            Self::WholePart => value.trunc(),
            Self::Fraction => libm::modff(value).0,
            Self::Float => value,
            Self::Library(function) => (function.of_sample)(value),
            Self::Double(function) => function(wide) as f32,
            Self::Single(function) => function(value),
            Self::Test(test) => test(value).into(),
        }
    }

    pub fn of_integer(self, value: i64) -> Value {
        Value::Integer(match self {
            Self::Negate => value.wrapping_neg(),
            Self::Not => i64::from(value == 0),
            Self::Complement => !value,
            Self::Abs => value.wrapping_abs(),
            Self::Truncate => (value as i32).into(),
            Self::Test(test) => test(value as f32).into(),
            _ => return Value::Float(self.of_float(value as f32)),
        })
    }
}

impl Binary {
    /// `None` for a division by zero.
    #[inline(always)]
    pub fn of_floats(self, left: f32, right: f32) -> Option<f32> {
        Some(match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => (right != 0.0).then(|| left / right)?,
            Self::DivideByReciprocal => (right != 0.0).then(|| left * (1.0 / right))?,
            Self::Modulo => modulo(truncate(left), truncate(right))? as f32,
            Self::Less => f32::from(left < right),
            Self::AtMost => f32::from(left <= right),
            Self::Greater => f32::from(left > right),
            Self::AtLeast => f32::from(left >= right),
            Self::Equal => f32::from(left == right),
            Self::Unequal => f32::from(left != right),
            Self::Min if left > right => right,
            Self::Min => left,
            Self::Max if left > right => left,
            Self::Max => right,
            Self::Power => f64::from(left).powf(right.into()) as f32,
            Self::Bits(operator) => operator.of(truncate(left), truncate(right)) as f32,
            Self::Library(operator) => (operator.of_samples)(left, right),
            Self::Double(function) => function(left.into(), right.into()) as f32,
        })
    }

    /// `None` for a division by zero.
    #[inline(always)]
    pub fn of_integers(self, left: i64, right: i64) -> Option<Value> {
        Some(Value::Integer(match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            Self::Divide | Self::DivideByReciprocal => {
                (right != 0).then(|| left.wrapping_div(right))?
            }
            Self::Modulo => modulo(left as i32, right as i32)?.into(),
            Self::Less => i64::from(left < right),
            Self::AtMost => i64::from(left <= right),
            Self::Greater => i64::from(left > right),
            Self::AtLeast => i64::from(left >= right),
            Self::Equal => i64::from(left == right),
            Self::Unequal => i64::from(left != right),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Bits(operator) => operator.of(left as i32, right as i32).into(),
            Self::Power | Self::Library(_) | Self::Double(_) => {
                return self.of_floats(left as f32, right as f32).map(Value::Float);
            }
        }))
    }
}

#[inline(always)]
fn modulo(left: i32, right: i32) -> Option<i32> {
    (right != 0).then(|| left.wrapping_rem(right))
}
