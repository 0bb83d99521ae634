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
mod per_sample;
mod program;
mod random;
mod strings;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] =
    &[control::Expr::CLASS, blockwise::ExprSignal::CLASS, per_sample::Fexpr::CLASS];
