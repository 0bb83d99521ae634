//! `[expr]`, which computes on messages.

use crate::compile::Dialect;
use crate::machine::Machine;
use crate::program::{Expression, Operation, Step};
use crate::value::Value;
use santoor_runtime::prelude::*;

pub struct Expr {
    machine: Machine,
}

class! {
    /// Computes expressions written as in C, parted by semicolons. `$f1`, `$i2` and `$s3` are inlets
    /// for a float, an integer and a symbol; `name` is a `[value]` and `name[index]` an array.
    /// Integers alone divide as integers, so `7/2` is 3.
    Expr as "expr" {
        new(expressions: &[Atom]);
        inlets {
            /// The first input, which has the results sent.
            first {
                /// Computes with the inputs as they are.
                bang() => compute,
                /// Sets as many inputs as there are atoms, and computes.
                list(inputs: &[Atom]) => set_and_compute,
            }
            /// A further input.
            input[further_inlets] {
                /// Sets a `$f` or `$i` input.
                float(inlet: Nth, value: Atom) => set,
                /// Sets a `$s` input.
                symbol(inlet: Nth, name: Atom) => set,
                /// Its first item does the same.
                list(inlet: Nth, value: Atom) => set,
            }
        }
        outlets {
            /// The result of each expression. The last is computed and sent first.
            result[expressions],
        }
        state { machine.inlets }
    }
}

impl Expr {
    fn new(cx: &mut BuildContext, words: &[Atom]) -> Result<Self, String> {
        Ok(Self { machine: Machine::new(cx, Dialect::Control, words)? })
    }

    fn further_inlets(&self) -> usize {
        self.machine.inlets.len() - 1
    }

    fn expressions(&self) -> usize {
        self.machine.program.expressions.len()
    }

    #[inline(always)]
    fn set(&self, cx: &mut MessageContext, Nth(further): Nth, value: Atom) {
        self.machine.store(cx, further + 1, value);
    }

    #[inline(always)]
    fn set_and_compute(&self, cx: &mut MessageContext, inputs: &[Atom]) {
        for (inlet, &value) in inputs.iter().enumerate() {
            self.machine.store(cx, inlet, value);
        }
        self.compute(cx);
    }

    #[inline(always)]
    fn evaluate(&self, cx: &NodeContext, expression: &Expression) -> Value {
        self.machine.load_inlets();
        let mut next = 0;
        while let Some(step) = expression.steps.get(next) {
            next += 1;
            match self.float_result(step) {
                Some(value) => self.machine.set(step.result, Value::Float(value)),
                None => next += self.other_step(cx, step),
            }
        }
        self.machine.get(expression.result)
    }

    /// Most steps give a float, which so stays in a register.
    #[inline(always)]
    fn float_result(&self, step: &Step) -> Option<f32> {
        let operand = |index: usize| self.machine.get(step.operands[index]);
        match (step.operation, operand(0)) {
            (Operation::Binary(operator), left) => {
                let (left, right) = match (left, operand(1)) {
                    (Value::Float(left), Value::Float(right)) => (left, right),
                    (Value::Float(left), Value::Integer(right)) => (left, right as f32),
                    (Value::Integer(left), Value::Float(right)) => (left as f32, right),
                    _ => return None,
                };
                operator.of_floats(left, right)
            }
            (Operation::Unary(operator), Value::Float(value)) => Some(operator.of_float(value)),
            _ => None,
        }
    }

    #[inline(never)]
    fn other_step(&self, cx: &NodeContext, step: &Step) -> usize {
        self.machine.step(cx, step, None)
    }

    fn compute(&self, cx: &mut MessageContext) {
        for (outlet, expression) in self.machine.program.expressions.iter().enumerate().rev() {
            // Most steps are far cheaper than the outlet call that work is counted in.
            if !cx.spend(expression.steps.len() / 4) {
                return;
            }
            match self.evaluate(cx, expression) {
                Value::Float(value) => cx.send_float(outlet, value),
                Value::Integer(value) => cx.send_float(outlet, value as f32),
                Value::Symbol(symbol) => cx.send_symbol(outlet, symbol),
                _ => {}
            }
        }
    }
}
