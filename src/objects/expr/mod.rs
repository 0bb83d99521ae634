//! `[expr]`, `[expr~]` and `[fexpr~]`: one language, compiled to one flat program, run three ways.

mod arithmetic;
mod blockwise;
mod compile;
mod control;
mod floating;
mod history;
mod library;
mod lower;
mod machine;
mod program;
mod random;
mod samplewise;
mod strings;
#[cfg(test)]
mod tests;
mod tokens;

use crate::runtime::prelude::*;

pub const CLASSES: &[&Class] =
    &[control::Expr::CLASS, blockwise::ExprSignal::CLASS, samplewise::FilterExpr::CLASS];
