//! What the variables and calls of an expression's recurrence stand for.

use crate::arithmetic::{Binary, Unary};
use crate::history::History;
use crate::machine::{Machine, call};
use crate::program::{Operation, Register};
use crate::value::Value;
use santoor_exec::recurrence::Variables;
use santoor_patch::atom::number::truncate_wide;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::variable::Variable;

#[derive(Clone, Copy)]
pub enum Binding {
    Number(f32),
    /// The `$f` or `$i` of this inlet.
    Float(usize),
    Integer(usize),
    Past {
        track: usize,
        back: usize,
    },
    Named(Symbol),
    /// Whether there has been a division by zero.
    Fault,
}

/// The first four do nothing if their third operand is 0.
#[derive(Clone, Copy)]
pub enum Call {
    Unary(Unary),
    Binary(Binary),
    /// With the register that names the array.
    Element(Register),
    SetElement(Register),
    PastInput(usize),
    PastOutput(usize),
    /// Puts the result of an expression in the history.
    Output(usize),
}

#[derive(Default)]
pub struct Bindings {
    pub variables: Vec<Binding>,
    pub calls: Vec<Call>,
    /// The most samples that its variables reach back.
    pub depth: usize,
    /// Whether its calls read the history, which must then be whole.
    pub uses_history: bool,
}

impl Bindings {
    /// False if a name that it uses has no `[value]`.
    pub fn finds_its_names(&self, cx: &NodeContext) -> bool {
        let is_missing = |it: &Binding| matches!(*it, Binding::Named(name) if Variable::find(cx, name).is_none());
        !self.variables.iter().any(is_missing)
    }

    pub fn load(&self, cx: &NodeContext, machine: &Machine, past: &History, mut to: Variables) {
        if !self.calls.is_empty() {
            machine.load_inlets();
        }
        for (index, binding) in self.variables.iter().enumerate() {
            let value = match *binding {
                Binding::Number(value) => value,
                Binding::Float(inlet) => cx.scalar(inlet),
                Binding::Integer(inlet) => truncate_wide(cx.scalar(inlet)) as f32,
                Binding::Past { track, back } => past.before_block(track, back),
                Binding::Named(name) => {
                    let name = [Value::Symbol(name), Value::Nothing, Value::Nothing];
                    call(cx, Operation::Variable, name).number().unwrap_or(0.0)
                }
                Binding::Fault => 0.0,
            };
            to.set(index, value);
        }
    }

    pub fn store(&self, cx: &NodeContext, machine: &Machine, past: &mut History, from: Variables) {
        for (index, binding) in self.variables.iter().enumerate() {
            let value = from.get(index);
            match *binding {
                Binding::Past { track, back } => past.set_before_block(track, back, value),
                Binding::Named(name) => {
                    // One that has only been read keeps its double precision.
                    let changed =
                        Variable::find(cx, name).filter(|cell| cell.get() as f32 != value);
                    changed.inspect(|cell| cell.set(value.into()));
                }
                Binding::Fault if value != 0.0 => machine.by_zero(cx, ()),
                _ => {}
            }
        }
    }
}

impl Call {
    #[inline]
    pub fn answer(
        self,
        cx: &NodeContext,
        machine: &Machine,
        past: &mut History,
        [a, b, taken]: [f32; 3],
    ) -> f32 {
        let use_array = |operation, name| {
            call(cx, operation, [machine.get(name), Value::Float(a), Value::Float(b)]).number()
        };
        match self {
            Self::PastInput(inlet) => past.past_input(inlet, a),
            Self::PastOutput(outlet) => past.past_output(outlet, a),
            Self::Output(outlet) => past.set_output(outlet, a),
            _ if taken == 0.0 => 0.0,
            Self::Unary(operator) => operator.of_float(a),
            Self::Binary(operator) => {
                operator.of_floats(a, b).unwrap_or_else(|| machine.by_zero(cx, 0.0))
            }
            Self::Element(name) => use_array(Operation::Element, name).unwrap_or(0.0),
            Self::SetElement(name) => use_array(Operation::SetElement, name).unwrap_or(0.0),
        }
    }
}
