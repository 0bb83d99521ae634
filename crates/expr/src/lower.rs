//! Turns an `[expr~]` that is plain arithmetic into the operations that `[+~]`, `[*~]` and the like
//! stand for, so that the scheduler can fuse them.

use crate::arithmetic::{Binary, Unary};
use crate::program::{InletKind, Operation, Program};
use crate::value::Value;
use santoor_exec::fused::Operation as Arithmetic;
use santoor_runtime::signal::{Formula, Term};

/// `None` if it needs anything else. An operation on two constants is left to the interpreter too,
/// which knows when they are integers and warns of a division by zero.
pub fn formula(program: &Program) -> Option<Formula> {
    let mut terms = Vec::from_iter(
        program.registers.iter().map(|value: &Value| value.number().map(Term::Constant)),
    );
    for (port, inlet) in program.inlets.iter().enumerate() {
        matches!(inlet.kind, InletKind::Signal | InletKind::Float).then_some(())?;
        terms[inlet.register] = Some(Term::Input(port));
    }
    let mut formula = Formula::default();
    for expression in &program.expressions {
        for step in &expression.steps {
            let [left, right, _] = step.operands.map(|operand| terms[operand]);
            let (operation, right) = match step.operation {
                Operation::Binary(Binary::Add) => (Arithmetic::Add, right?),
                Operation::Binary(Binary::Subtract) => (Arithmetic::Subtract, right?),
                Operation::Binary(Binary::Multiply) => (Arithmetic::Multiply, right?),
                Operation::Binary(Binary::Divide) if step.buffer.is_some() => {
                    (Arithmetic::Divide, right?)
                }
                Operation::Binary(Binary::Min) => (Arithmetic::Min, right?),
                Operation::Binary(Binary::Max) => (Arithmetic::Max, right?),
                Operation::Unary(Unary::Abs) => (Arithmetic::Absolute, Term::Constant(0.0)),
                Operation::Unary(Unary::Negate) => (Arithmetic::Multiply, Term::Constant(-1.0)),
                _ => return None,
            };
            terms[step.result] = Some(match (left?, step.operation, right) {
                (Term::Constant(value), Operation::Unary(Unary::Negate), _) => {
                    Term::Constant(-value)
                }
                (Term::Constant(_), _, Term::Constant(_)) => return None,
                (left, ..) => {
                    formula.steps.push((left, operation, right));
                    Term::Step(formula.steps.len() - 1)
                }
            });
        }
        formula.outputs.push(terms[expression.result]?);
    }
    Some(formula)
}
