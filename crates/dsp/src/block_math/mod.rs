//! Functions of one or two signals, each with a form for one sample and one for a block.
//!
//! The block forms are long, so they are compiled here once for each instruction set, and kernels call them.

mod forms;
mod powers;
#[cfg(test)]
mod tests;

use crate::vector::*;
use crate::{dispatch, fast_math, precise_math, units};
use forms::fill;
pub use forms::{Function, Operator};
pub use powers::{GUARDED_LOG, GUARDED_LOG_TO_FIXED_BASE, GUARDED_POW, POW};

/// In a block up to this size, the form for one sample costs no more than a vector.
pub const MAX_SCALAR_FRAMES: usize = 2;

macro_rules! functions {
    ($($name:ident: $of_sample:expr, $of_vector:path;)+) => {$(
        pub static $name: Function = Function {
            of_sample: $of_sample,
            of_block: |level, input, out| dispatch!(level, simd => {
                for (out, input) in out.iter_mut().zip(input) {
                    $of_vector(load(simd, input)).store_array(out);
                }
            }),
        };
    )+};
}

macro_rules! operators {
    ($($name:ident: $of_samples:expr, $of_vectors:path;)+) => {$(
        pub static $name: Operator = Operator {
            of_samples: |left, right| $of_samples(f64::from(left), f64::from(right)) as f32,
            of_blocks: |level, &[left, right], out| {
                fill!(level, out, left, right => $of_vectors(left, right))
            },
        };
    )+};
}

macro_rules! wide {
    ($function:path) => {
        |value| $function(f64::from(value)) as f32
    };
}

functions! {
    EXP: wide!(f64::exp), precise_math::exp;
    EXPM1: wide!(f64::exp_m1), precise_math::expm1;
    LOG: wide!(f64::ln), precise_math::log;
    LOG10: wide!(f64::log10), precise_math::log10;
    LOG1P: wide!(f64::ln_1p), precise_math::log1p;
    CBRT: wide!(f64::cbrt), precise_math::cbrt;
    SIN: wide!(f64::sin), fast_math::sin;
    COS: wide!(f64::cos), fast_math::cos;
    TAN: wide!(f64::tan), precise_math::tan;
    ASIN: wide!(f64::asin), precise_math::asin;
    ACOS: wide!(f64::acos), precise_math::acos;
    ATAN: wide!(f64::atan), precise_math::atan;
    SINH: wide!(f64::sinh), precise_math::sinh;
    COSH: wide!(f64::cosh), precise_math::cosh;
    TANH: wide!(f64::tanh), fast_math::tanh;
    ASINH: wide!(libm::asinh), precise_math::asinh;
    ATANH: wide!(libm::atanh), precise_math::atanh;
    MTOF: units::mtof, units::lanes::mtof;
    FTOM: units::ftom, units::lanes::ftom;
    DBTORMS: units::dbtorms, units::lanes::dbtorms;
    RMSTODB: units::rmstodb, units::lanes::rmstodb;
    DBTOPOW: units::dbtopow, units::lanes::dbtopow;
    POWTODB: units::powtodb, units::lanes::powtodb;
}

operators! {
    ATAN2: f64::atan2, precise_math::atan2;
    HYPOT: f64::hypot, precise_math::hypot;
    COPYSIGN: f64::copysign, Floats::copysign;
    FMOD: std::ops::Rem::rem, precise_math::fmod;
}
