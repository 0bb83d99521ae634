//! `[expr]`, `[expr~]` and `[fexpr~]`: one language, compiled to one flat program, run three ways.
//!
//! `tokens` and `compile` turn the words of a box into a `program` for a register machine.
//!
//! | Class | Runs its program | Faster form |
//! |---|---|---|
//! | `[expr]` | For each message, in `control` | |
//! | `[expr~]` | One step at a time over a whole block, in `blockwise` and `block_steps` | Plain arithmetic is lowered to a fused chain, in `lower` |
//! | `[fexpr~]` | For each sample, in `per_sample` | As a `recurrence`, with like boxes in lanes, unless some step needs integers, strings or random numbers |

mod arithmetic;
mod bindings;
mod block_steps;
mod blockwise;
mod builtins;
mod compile;
mod control;
mod exact;
mod history;
mod lower;
mod machine;
mod per_sample;
mod program;
mod random;
mod recurrence;
mod strings;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] =
    &[control::Expr::CLASS, blockwise::ExprSignal::CLASS, per_sample::Fexpr::CLASS];
