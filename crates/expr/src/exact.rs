//! What exact mode computes in place of an operation: the C library's own function, sample by sample.

use crate::arithmetic::{Binary, Unary};
use crate::program::Operation;
use santoor_dsp::units;

/// `None` for a function that has only one form.
pub fn function(name: &str) -> Option<Operation> {
    let unary = |function| Some(Operation::Unary(Unary::Single(function)));
    let binary = |function| Some(Operation::Binary(Binary::Double(function)));
    match name {
        "cbrt" => unary(f32::cbrt),
        "exp" => unary(f32::exp),
        "expm1" => unary(f32::exp_m1),
        "ln" | "log" => unary(f32::ln),
        "log10" => unary(f32::log10),
        "log1p" => unary(f32::ln_1p),
        "erf" => unary(libm::erff),
        "erfc" => unary(libm::erfcf),
        "sin" => unary(f32::sin),
        "cos" => unary(f32::cos),
        "tan" => unary(f32::tan),
        "asin" => unary(f32::asin),
        "acos" => unary(f32::acos),
        "atan" => unary(f32::atan),
        "sinh" => unary(f32::sinh),
        "cosh" => unary(f32::cosh),
        "tanh" => unary(f32::tanh),
        "mtof" => unary(units::mtof),
        "ftom" => unary(units::ftom),
        "dbtorms" => unary(units::dbtorms),
        "rmstodb" => unary(units::rmstodb),
        "dbtopow" => unary(units::dbtopow),
        "powtodb" => unary(units::powtodb),
        "pow" => binary(f64::powf),
        "atan2" => binary(f64::atan2),
        "hypot" => binary(f64::hypot),
        _ => None,
    }
}
