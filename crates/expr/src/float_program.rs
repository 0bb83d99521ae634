//! A program of `[fexpr~]` whose every step gives a float, as most do. Its registers then need no type,
//! which makes it several times faster.

use crate::arithmetic::{Binary, Unary};
use crate::history::History;
use crate::machine::{Machine, call};
use crate::program::{InletKind, Operation, Program, Register, Step};
use crate::value::Value;
use santoor_runtime::prelude::*;

/// What a register may hold.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Content {
    Float,
    Number,
    Anything,
}

#[derive(Clone, Copy)]
enum Action {
    Add,
    Subtract,
    Multiply,
    Binary(Binary),
    Unary(Unary),
    Copy,
    Skip(usize),
    SkipIfZero(usize),
    /// A track, and a whole number of samples to go back.
    Past(usize, usize),
    PastInput(usize),
    PastOutput(usize),
    /// Its first operand is a name.
    Call(Operation),
    /// Ends an expression, whose result goes to this track.
    Output(usize),
}

pub struct FloatProgram {
    steps: Box<[(Action, [Register; 3], Register)]>,
    registers: Box<[Cell<f32>]>,
}

impl FloatProgram {
    pub fn of(program: &Program) -> Option<Self> {
        let mut contents = Vec::from_iter(program.registers.iter().map(|value| match value {
            Value::Float(_) => Content::Float,
            Value::Integer(_) => Content::Number,
            _ => Content::Anything,
        }));
        let mut constants = Vec::from_iter(program.registers.iter().map(|value| value.number()));
        for step in program.expressions.iter().flat_map(|expression| &expression.steps) {
            if !matches!(step.operation, Operation::Skip(_) | Operation::SkipIfZero(_)) {
                (contents[step.result], constants[step.result]) = (Content::Float, None);
            }
        }
        for inlet in &program.inlets {
            constants[inlet.register] = None;
            contents[inlet.register] = match inlet.kind {
                InletKind::Float | InletKind::Signal => Content::Float,
                InletKind::Integer => Content::Number,
                InletKind::Symbol => Content::Anything,
            };
        }
        let mut steps = Vec::new();
        for (track, expression) in (program.inlets.len()..).zip(&program.expressions) {
            for step @ &Step { operands, result, .. } in &expression.steps {
                let content =
                    content_of(step.operation, operands.map(|operand| contents[operand]))?;
                contents[result] = contents[result].max(content);
                let action =
                    action_of(step.operation, constants[operands[0]], program.inlets.len());
                steps.push((action, operands, result));
            }
            (contents[expression.result] != Content::Anything).then_some(())?;
            steps.push((Action::Output(track), [expression.result; 3], expression.result));
        }
        Some(Self { steps: steps.into(), registers: vec![Cell::new(0.0); contents.len()].into() })
    }

    /// Computes a block, once the machine has loaded its inlets.
    pub fn run(&self, cx: &NodeContext, machine: &Machine, history: &mut History) {
        let (steps, registers) = (&*self.steps, &*self.registers);
        for (index, register) in registers.iter().enumerate() {
            register.set(machine.get(index).number().unwrap_or(0.0));
        }
        for frame in 0..history.frames() {
            history.now = frame;
            let mut next = 0;
            while let Some((action, operands, result)) = steps.get(next) {
                let operand = |index: usize| registers[operands[index]].get();
                next += 1;
                registers[*result].set(match *action {
                    Action::Add => operand(0) + operand(1),
                    Action::Subtract => operand(0) - operand(1),
                    Action::Multiply => operand(0) * operand(1),
                    Action::Binary(operator) => (operator.of_floats(operand(0), operand(1)))
                        .unwrap_or_else(|| machine.by_zero(cx, 0.0)),
                    Action::Unary(operator) => operator.of_float(operand(0)),
                    Action::Copy => operand(0),
                    Action::Past(track, back) => history.sample_back(track, back),
                    Action::PastInput(inlet) => history.past_input(inlet, operand(0)),
                    Action::PastOutput(outlet) => history.past_output(outlet, operand(0)),
                    Action::Call(operation) => {
                        let values = [
                            machine.get(operands[0]),
                            Value::Float(operand(1)),
                            Value::Float(operand(2)),
                        ];
                        call(cx, operation, values).number().unwrap_or(0.0)
                    }
                    Action::Output(track) => {
                        history.blocks(track).1[frame] = operand(0);
                        continue;
                    }
                    Action::SkipIfZero(_) if operand(0) != 0.0 => continue,
                    Action::Skip(steps) | Action::SkipIfZero(steps) => {
                        next += steps;
                        continue;
                    }
                });
            }
        }
    }
}

/// What a step gives, if computing it on floats makes no difference.
fn content_of(operation: Operation, operands: [Content; 3]) -> Option<Content> {
    use Content::{Anything, Float, Number};
    Some(match (operation, operands) {
        (Operation::Binary(_), [Float, Float | Number, _] | [Number, Float, _])
        | (Operation::Unary(_), [Float, ..])
        | (Operation::Skip(_), _)
        | (
            Operation::SkipIfZero(_) | Operation::PastInput(_) | Operation::PastOutput(_),
            [Float | Number, ..],
        )
        | (Operation::Variable, [Anything, ..])
        | (Operation::Element, [Anything, Float | Number, _]) => Float,
        (Operation::Copy, [given @ (Float | Number), ..])
        | (Operation::SetVariable, [Anything, given @ (Float | Number), _])
        | (Operation::SetElement, [Anything, Float | Number, given @ (Float | Number)]) => given,
        _ => return None,
    })
}

/// `constant` is the first operand, if that never changes.
fn action_of(operation: Operation, constant: Option<f32>, inlets: usize) -> Action {
    let back = constant.filter(|offset| *offset <= 0.0 && offset.fract() == 0.0);
    match (operation, back.map(|offset| -offset as usize)) {
        (Operation::Binary(Binary::Add), _) => Action::Add,
        (Operation::Binary(Binary::Subtract), _) => Action::Subtract,
        (Operation::Binary(Binary::Multiply), _) => Action::Multiply,
        (Operation::Binary(operator), _) => Action::Binary(operator),
        (Operation::Unary(operator), _) => Action::Unary(operator),
        (Operation::Copy, _) => Action::Copy,
        (Operation::Skip(steps), _) => Action::Skip(steps),
        (Operation::SkipIfZero(steps), _) => Action::SkipIfZero(steps),
        (Operation::PastInput(inlet), Some(back)) => Action::Past(inlet, back),
        (Operation::PastOutput(outlet), Some(back @ 1..)) => Action::Past(inlets + outlet, back),
        (Operation::PastInput(inlet), _) => Action::PastInput(inlet),
        (Operation::PastOutput(outlet), _) => Action::PastOutput(outlet),
        _ => Action::Call(operation),
    }
}
