//! Turns a program whose every step gives a float, as most do, into a recurrence.
//!
//! Both branches of an `if` are computed, and whatever has an effect gets to know whether its branch is taken.

use crate::arithmetic::{Binary, Unary};
use crate::bindings::{Binding, Bindings, Call};
use crate::program::{InletKind, Operation, Program, Register, Step};
use crate::value::Value as Content;
use santoor_exec::recurrence::{Operator, Recurrence, Value};
use santoor_patch::atom::Symbol;

/// Samples further back than this are read from the box's history, and not kept in variables.
const MAX_DEPTH: usize = 16;

/// Their list is searched at each use.
const MAX_NAMES: usize = 256;

/// What a register holds.
#[derive(Clone, Copy)]
enum Held {
    Float(Value),
    /// Or perhaps an integer, so it may not meet another.
    Number(Value),
    Other,
}

struct Lowering<'a> {
    program: &'a Program,
    recurrence: Recurrence,
    bindings: Bindings,
    held: Vec<Held>,
    /// For each inlet and outlet, its earlier samples, newest first.
    past: Vec<Vec<Value>>,
    /// Each named variable, and what it holds at this point of the frame.
    named: Vec<(Symbol, Value, Value)>,
    /// Becomes 1 at a division by zero.
    fault: Option<(Value, Value)>,
}

/// `None` if it needs integers, strings or random numbers.
pub fn lower(program: &Program) -> Option<(Recurrence, Bindings)> {
    let steps = || program.expressions.iter().flat_map(|expression| &expression.steps);
    let is_past =
        |step: &&Step| matches!(step.operation, Operation::PastInput(_) | Operation::PastOutput(_));
    let uses_history = steps().filter(is_past).any(|step| whole_offset(program, step).is_none());
    let mut lowering = Lowering {
        program,
        recurrence: Recurrence::default(),
        bindings: Bindings { uses_history, ..Bindings::default() },
        held: Vec::new(),
        past: vec![Vec::new(); program.inlets.len() + program.expressions.len()],
        named: Vec::new(),
        fault: None,
    };
    lowering.load_registers();
    lowering.expressions()?;
    Some((lowering.recurrence, lowering.bindings))
}

/// How many samples back a step looks, if that is constant, whole and near.
fn whole_offset(program: &Program, step: &Step) -> Option<usize> {
    let offset = program.registers[step.operands[0]].number()?;
    let back = match step.operation {
        Operation::PastOutput(_) if offset >= 0.0 => 1.0,
        _ => -offset.min(0.0),
    };
    (back.fract() == 0.0 && back <= MAX_DEPTH as f32).then_some(back as usize)
}

impl Lowering<'_> {
    fn variable(&mut self, binding: Binding) -> Value {
        self.bindings.variables.push(binding);
        self.recurrence.variable()
    }

    fn apply(&mut self, operator: Operator, operands: &[Value]) -> Value {
        self.recurrence.apply(operator, operands)
    }

    fn call(&mut self, call: Call, operands: &[Value]) -> Value {
        self.bindings.calls.push(call);
        self.recurrence.call(operands, matches!(call, Call::Unary(_) | Call::Binary(_)))
    }

    /// Numbers are variables too, so that boxes that differ only in them share a program.
    fn load_registers(&mut self) {
        let steps = self.program.expressions.iter().flat_map(|expression| &expression.steps);
        let mut is_operand = vec![false; self.program.registers.len()];
        for step in steps {
            let is_past =
                matches!(step.operation, Operation::PastInput(_) | Operation::PastOutput(_));
            if !is_past || self.bindings.uses_history {
                step.operands.iter().for_each(|&operand| is_operand[operand] = true);
            }
        }
        self.program.expressions.iter().for_each(|it| is_operand[it.result] = true);
        for (content, is_operand) in self.program.registers.iter().zip(is_operand) {
            let number = content.number().filter(|_| is_operand);
            let held = match (number.map(|it| self.variable(Binding::Number(it))), content) {
                (Some(value), Content::Float(_)) => Held::Float(value),
                (Some(value), _) => Held::Number(value),
                (None, _) => Held::Other,
            };
            self.held.push(held);
        }
        let inlets = self.program.inlets.iter().enumerate();
        for (port, (index, inlet)) in
            inlets.filter(|(_, it)| it.kind != InletKind::Symbol).enumerate()
        {
            self.held[inlet.register] = match inlet.kind {
                InletKind::Signal => Held::Float(self.recurrence.input(port)),
                InletKind::Integer => Held::Number(self.variable(Binding::Integer(index))),
                _ => Held::Float(self.variable(Binding::Float(index))),
            };
        }
    }

    fn expressions(&mut self) -> Option<()> {
        let (program, always) = (self.program, self.recurrence.constant(1.0));
        for (outlet, expression) in program.expressions.iter().enumerate() {
            self.steps(&expression.steps, always)?;
            let result = self.number(expression.result)?;
            self.recurrence.outputs.push(result);
            if self.bindings.uses_history {
                self.call(Call::Output(outlet), &[result]);
            }
        }
        for (track, past) in std::mem::take(&mut self.past).into_iter().enumerate() {
            let mut newer = match track.checked_sub(program.inlets.len()) {
                _ if past.is_empty() => continue,
                Some(outlet) => self.recurrence.outputs[outlet],
                None => self.number(program.inlets[track].register)?,
            };
            for variable in past {
                self.recurrence.update(variable, std::mem::replace(&mut newer, variable));
            }
        }
        for (variable, next) in self.named.iter().map(|it| (it.1, it.2)).chain(self.fault) {
            self.recurrence.update(variable, next);
        }
        Some(())
    }

    fn number(&self, register: Register) -> Option<Value> {
        match self.held[register] {
            Held::Float(value) | Held::Number(value) => Some(value),
            Held::Other => None,
        }
    }

    /// `taken` is 0 in the frames in which these steps would be left out.
    fn steps(&mut self, mut steps: &[Step], taken: Value) -> Option<()> {
        while let Some((step, rest)) = steps.split_first() {
            steps = rest;
            let Operation::SkipIfZero(length) = step.operation else {
                self.held[step.result] = self.step(step, taken)?;
                continue;
            };
            let (skip, first) = rest[..length].split_last()?;
            let Operation::Skip(second_length) = skip.operation else { return None };
            let second;
            (second, steps) = rest[length..].split_at(second_length);
            let (condition, never) =
                (self.number(step.operands[0])?, self.recurrence.constant(0.0));
            let (mut values, mut is_float) = (vec![condition], true);
            for (branch, [yes, no]) in [(first, [taken, never]), (second, [never, taken])] {
                let taken = self.apply(Operator::Select, &[condition, yes, no]);
                self.steps(branch, taken)?;
                values.push(self.number(step.result)?);
                is_float &= matches!(self.held[step.result], Held::Float(_));
            }
            let chosen = self.apply(Operator::Select, &values);
            self.held[step.result] =
                if is_float { Held::Float(chosen) } else { Held::Number(chosen) };
        }
        Some(())
    }

    fn step(&mut self, step: &Step, taken: Value) -> Option<Held> {
        use Held::{Float, Number, Other};
        let [first, second, third] = step.operands;
        Some(Float(match (step.operation, step.operands.map(|operand| self.held[operand])) {
            (Operation::Copy, [held, ..]) => return Some(held),
            (Operation::Unary(operator), [Float(value), ..]) => self.unary(operator, value, taken),
            (
                Operation::Binary(operator),
                [Float(a), Float(b) | Number(b), _] | [Number(a), Float(b), _],
            ) => {
                let may_be_zero =
                    self.program.registers[second].number().is_none_or(|it| it == 0.0);
                if matches!(operator, Binary::Divide) && may_be_zero && step.buffer.is_none() {
                    self.check_divisor(b, taken);
                }
                self.binary(operator, a, b, taken)
            }
            (Operation::Select, _) => {
                let operands = [self.number(first)?, self.number(second)?, self.number(third)?];
                self.apply(Operator::Select, &operands)
            }
            (Operation::PastInput(inlet), _) if self.bindings.uses_history => {
                self.call(Call::PastInput(inlet), &[self.number(first)?])
            }
            (Operation::PastOutput(outlet), _) if self.bindings.uses_history => {
                self.call(Call::PastOutput(outlet), &[self.number(first)?])
            }
            (Operation::PastInput(inlet), _) => match whole_offset(self.program, step)? {
                0 => self.number(self.program.inlets[inlet].register)?,
                back => self.earlier(inlet, back),
            },
            (Operation::PastOutput(outlet), _) => {
                self.earlier(self.program.inlets.len() + outlet, whole_offset(self.program, step)?)
            }
            (Operation::Variable, _) => {
                let index = self.named(first)?;
                self.named[index].2
            }
            (Operation::SetVariable, [_, held, _]) => {
                let (index, value) = (self.named(first)?, self.number(second)?);
                self.named[index].2 =
                    self.apply(Operator::Select, &[taken, value, self.named[index].2]);
                return Some(held);
            }
            (Operation::Element, [Other, ..]) => {
                self.call(Call::Element(first), &[self.number(second)?, taken, taken])
            }
            (Operation::SetElement, [Other, _, held]) => {
                self.call(
                    Call::SetElement(first),
                    &[self.number(second)?, self.number(third)?, taken],
                );
                return Some(held);
            }
            _ => return None,
        }))
    }

    fn unary(&mut self, operator: Unary, value: Value, taken: Value) -> Value {
        let (operator, other) = match operator {
            Unary::Negate => (Operator::Multiply, self.recurrence.constant(-1.0)),
            Unary::Not => (Operator::Equal, self.recurrence.constant(0.0)),
            Unary::Abs => (Operator::Absolute, value),
            Unary::Floor => (Operator::Floor, value),
            Unary::Sqrt => (Operator::Root, value),
            Unary::Tanh => (Operator::Tanh, value),
            _ => return self.call(Call::Unary(operator), &[value, value, taken]),
        };
        self.apply(operator, &[value, other])
    }

    fn binary(&mut self, operator: Binary, a: Value, b: Value, taken: Value) -> Value {
        let (operator, operands) = match operator {
            Binary::Add => (Operator::Add, [a, b]),
            Binary::Subtract => (Operator::Subtract, [a, b]),
            Binary::Multiply => (Operator::Multiply, [a, b]),
            Binary::Divide => (Operator::Divide, [a, b]),
            Binary::Less => (Operator::Less, [a, b]),
            Binary::AtMost => (Operator::AtMost, [a, b]),
            Binary::Greater => (Operator::Less, [b, a]),
            Binary::AtLeast => (Operator::AtMost, [b, a]),
            Binary::Equal => (Operator::Equal, [a, b]),
            Binary::Unequal => (
                Operator::Subtract,
                [self.recurrence.constant(1.0), self.apply(Operator::Equal, &[a, b])],
            ),
            Binary::Min => (Operator::Min, [b, a]),
            Binary::Max => (Operator::Max, [a, b]),
            _ => return self.call(Call::Binary(operator), &[a, b, taken]),
        };
        self.apply(operator, &operands)
    }

    fn check_divisor(&mut self, divisor: Value, taken: Value) {
        let (variable, so_far) =
            self.fault.unwrap_or_else(|| [self.variable(Binding::Fault); 2].into());
        let raised = self.apply(Operator::Max, &[so_far, taken]);
        self.fault = Some((variable, self.apply(Operator::Select, &[divisor, so_far, raised])));
    }

    fn earlier(&mut self, track: usize, back: usize) -> Value {
        for back in self.past[track].len() + 1..=back {
            let variable = self.variable(Binding::Past { track, back });
            self.past[track].push(variable);
        }
        self.bindings.depth = self.bindings.depth.max(back);
        self.past[track][back - 1]
    }

    /// `None` unless the name is written out.
    fn named(&mut self, register: Register) -> Option<usize> {
        let Content::Symbol(name) = self.program.registers[register] else { return None };
        (self.named.len() < MAX_NAMES).then_some(())?;
        Some(self.named.iter().position(|known| known.0 == name).unwrap_or_else(|| {
            let variable = self.variable(Binding::Named(name));
            self.named.push((name, variable, variable));
            self.named.len() - 1
        }))
    }
}
