//! Runs a program's steps on single values, and holds what the three classes have in common.

use crate::arithmetic::Binary;
use crate::compile::{Dialect, compile};
use crate::history::History;
use crate::program::{Expression, InletKind, Operation, Program, Register, Step};
use crate::random::RandomSeries;
use crate::value::Value;
use santoor_patch::atom::number::truncate_wide;
use santoor_runtime::class::table::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;
use santoor_runtime::shared::variable::Variable;
use santoor_runtime::signal::{PrepareContext, Resource};

pub struct Machine {
    pub program: Program,
    /// The last message to each inlet. The signal classes keep only symbols here.
    pub inlets: Box<[Cell<Atom>]>,
    registers: Box<[Cell<Value>]>,
    has_warned_of_zero: Cell<bool>,
}

impl Machine {
    pub fn new(cx: &NodeContext, dialect: Dialect, words: &[Atom]) -> Result<Self, String> {
        let program = compile(cx, dialect, words)?;
        cx.persistent_singleton::<RandomSeries>();
        let blank = |kind| match kind {
            InletKind::Symbol => Atom::Symbol(Symbol::EMPTY),
            _ => Atom::Float(0.0),
        };
        Ok(Self {
            inlets: program.inlets.iter().map(|inlet| Cell::new(blank(inlet.kind))).collect(),
            registers: program.registers.iter().copied().map(Cell::new).collect(),
            has_warned_of_zero: Cell::new(false),
            program,
        })
    }

    #[inline(always)]
    pub fn get(&self, register: Register) -> Value {
        self.registers[register].get()
    }

    #[inline(always)]
    pub fn set(&self, register: Register, value: Value) {
        self.registers[register].set(value);
    }

    #[inline]
    pub fn store(&self, cx: &NodeContext, inlet: usize, atom: Atom) {
        let Some(stored) = self.inlets.get(inlet) else { return };
        match (stored.get(), atom) {
            (Atom::Float(_), Atom::Float(_)) | (Atom::Symbol(_), Atom::Symbol(_)) => {
                stored.set(atom)
            }
            (Atom::Symbol(_), _) => cx.error(format_args!("$s{} takes only symbols", inlet + 1)),
            _ => cx
                .error(format_args!("inlet {0} takes numbers; write $s{0} for symbols", inlet + 1)),
        }
    }

    #[inline(always)]
    pub fn load_inlets(&self) {
        for (inlet, stored) in self.program.inlets.iter().zip(&self.inlets) {
            self.set(inlet.register, inlet_value(inlet.kind, stored.get()));
        }
    }

    /// Loads the inlets of a signal class. `constant_of` gives the value of each input of the kernel that
    /// is constant, which becomes a plain number.
    #[inline(always)]
    pub fn load_inputs(&self, constant_of: impl Fn(usize) -> Option<f32>) {
        self.load_inlets();
        for (port, index) in self.numeric_inlets().enumerate() {
            let inlet = self.program.inlets[index];
            let constant = constant_of(port).map(|value| inlet_value(inlet.kind, value.into()));
            self.set(inlet.register, constant.unwrap_or(Value::Input(port)));
        }
    }

    /// The index of the inlet behind each input of the kernel.
    #[inline(always)]
    pub fn numeric_inlets(&self) -> impl Iterator<Item = usize> {
        let inlets = self.program.inlets.iter().enumerate();
        inlets.filter(|(_, inlet)| inlet.kind != InletKind::Symbol).map(|(index, _)| index)
    }

    pub fn set_port_kinds(&self, shape: &mut Shape) {
        let kinds = self.program.inlets.iter().map(|inlet| match inlet.kind {
            InletKind::Signal => PortKind::Signal,
            InletKind::Symbol => PortKind::Control,
            InletKind::Float | InletKind::Integer => PortKind::Scalar,
        });
        shape.set_kinds(&kinds.collect::<Vec<_>>(), &[]);
    }

    /// Keeps the box in Pd's order among the others that use the same arrays or variables.
    pub fn declare_uses(&self, cx: &mut PrepareContext) {
        let whole_patch = Some(cx.world.host().node.id);
        for step in self.program.expressions.iter().flat_map(|expression| &expression.steps) {
            let array = match self.program.registers[step.operands[0]] {
                Value::Symbol(name) => cx.find::<Table>(name).map(|(node, _)| node.id),
                _ => None,
            };
            match step.operation {
                Operation::SetElement => cx.changes(Resource::Array, array),
                Operation::Element | Operation::Sum | Operation::Average => {
                    cx.shares(Resource::Array, array);
                }
                Operation::Variable => cx.shares(Resource::Variable, whole_patch),
                Operation::SetVariable | Operation::Random => {
                    cx.changes(Resource::Variable, whole_patch);
                }
                _ => {}
            }
        }
    }

    #[inline(always)]
    pub fn evaluate(
        &self,
        cx: &NodeContext,
        expression: &Expression,
        past: Option<&History>,
    ) -> Value {
        let mut next = 0;
        while let Some(step) = expression.steps.get(next) {
            next += 1 + self.step(cx, step, past);
        }
        self.get(expression.result)
    }

    /// Returns how many steps to leave out after this one.
    #[inline(always)]
    pub fn step(&self, cx: &NodeContext, step: &Step, past: Option<&History>) -> usize {
        let first = self.get(step.operands[0]);
        let result = match (step.operation, past) {
            (Operation::Binary(operator), _) => {
                self.combine(cx, operator, first, self.get(step.operands[1]))
            }
            (Operation::Unary(operator), _) => match first {
                Value::Float(value) => Value::Float(operator.of_float(value)),
                Value::Integer(value) => operator.of_integer(value),
                _ => not_a_number(cx),
            },
            (Operation::Copy, _) => first,
            (Operation::Skip(steps), _) => return steps,
            (Operation::SkipIfZero(steps), _) => {
                return if number(cx, first) == 0.0 { steps } else { 0 };
            }
            (Operation::PastInput(inlet), Some(past)) => {
                Value::Float(past.past_input(inlet, number(cx, first)))
            }
            (Operation::PastOutput(outlet), Some(past)) => {
                Value::Float(past.past_output(outlet, number(cx, first)))
            }
            _ => call(cx, step.operation, step.operands.map(|operand| self.get(operand))),
        };
        self.set(step.result, result);
        0
    }

    #[inline(always)]
    fn combine(&self, cx: &NodeContext, operator: Binary, left: Value, right: Value) -> Value {
        if let (Value::Integer(left), Value::Integer(right)) = (left, right) {
            return operator
                .of_integers(left, right)
                .unwrap_or_else(|| self.by_zero(cx, Value::Integer(0)));
        }
        let (Some(left), Some(right)) = (left.number(), right.number()) else {
            return not_a_number(cx);
        };
        let result = operator.of_floats(left, right).map(Value::Float);
        result.unwrap_or_else(|| self.by_zero(cx, Value::Float(0.0)))
    }

    #[cold]
    pub fn by_zero<T>(&self, cx: &NodeContext, zero: T) -> T {
        if !self.has_warned_of_zero.replace(true) {
            cx.warn("a division by zero gives 0");
        }
        zero
    }
}

#[inline(always)]
fn inlet_value(kind: InletKind, atom: Atom) -> Value {
    match atom {
        Atom::Float(value) if kind == InletKind::Integer => {
            Value::Integer(truncate_wide(value as f32))
        }
        Atom::Float(value) => Value::Float(value as f32),
        _ => atom.symbol().map_or(Value::Nothing, Value::Symbol),
    }
}

#[cold]
fn not_a_number(cx: &NodeContext) -> Value {
    cx.error("a symbol is used where a number is needed");
    Value::Nothing
}

/// A symbol is reported, and counts as 0.
#[inline(always)]
pub fn number(cx: &NodeContext, value: Value) -> f32 {
    value.number().unwrap_or_else(|| {
        not_a_number(cx);
        0.0
    })
}

/// The operations that reach beyond the registers, or are too rare to inline.
pub fn call(
    cx: &NodeContext,
    operation: Operation,
    operands @ [first, second, third]: [Value; 3],
) -> Value {
    let found = match (operation, first) {
        (Operation::String(function), _) => Some(function.apply(cx, operands)),
        (Operation::Select, _) => {
            let chosen = if number(cx, first) == 0.0 { third } else { second };
            Some(chosen.number().map_or(chosen, Value::Float))
        }
        (Operation::Random, _) => {
            let mut series = cx.persistent_singleton::<RandomSeries>().edit(cx);
            let drawn = series.between(number(cx, first), number(cx, second));
            Some(match (first, second) {
                (Value::Integer(_), Value::Integer(_)) => Value::Integer(drawn.into()),
                _ => Value::Float(drawn as f32),
            })
        }
        (Operation::Variable, Value::Symbol(name)) => {
            find_variable(cx, name).map(|cell| Value::Float(cell.get() as f32))
        }
        (Operation::SetVariable, Value::Symbol(name)) => find_variable(cx, name).map(|cell| {
            cell.set(number(cx, second).into());
            second
        }),
        (_, Value::Symbol(name)) => {
            Table::find(cx, name).map(|(_, table)| use_array(cx, operation, table, second, third))
        }
        _ => {
            cx.error("an array or variable is named by a number; put its name in double quotes");
            None
        }
    };
    found.unwrap_or(Value::Integer(0))
}

fn find_variable<'a>(cx: &NodeContext<'a>, name: Symbol) -> Option<&'a Cell<f64>> {
    let found = Variable::find(cx, name);
    if found.is_none() {
        cx.error(format_args!("there is no variable {0}; add a [value {0}]", cx.text(name)));
    }
    found
}

/// Indices are truncated and kept inside the array.
fn use_array(
    cx: &NodeContext,
    operation: Operation,
    table: &Table,
    second: Value,
    third: Value,
) -> Value {
    let length = table.samples.length(cx);
    let last = length.saturating_sub(1);
    let index = |value| (number(cx, value) as usize).min(last);
    match operation {
        Operation::Size => Value::Integer(length as i64),
        Operation::Element => {
            let index = index(second);
            Value::Float(table.samples.read_range(cx, index, 1)[index])
        }
        Operation::SetElement => {
            let (value, index) = (number(cx, third), index(second));
            table.samples.edit_range(cx, index, 1)[index] = value;
            third
        }
        _ => {
            let start = second.number().map_or(0, |start| start as usize);
            let end =
                third.number().map_or(last + 1, |end| (end.trunc() + 1.0) as usize).min(last + 1);
            let range = Some(start..end)
                .filter(|range| start <= end && cx.spend(range.len()))
                .unwrap_or_default();
            let mut sum = 0.0;
            table.samples.read_in_parts(cx, range.clone(), |_, part| {
                sum = part.iter().fold(sum, |sum, sample| sum + sample)
            });
            Value::Float(if matches!(operation, Operation::Sum) {
                sum
            } else {
                sum / range.len() as f32
            })
        }
    }
}
