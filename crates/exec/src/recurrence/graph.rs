//! What one frame computes, as a graph of operations on inputs and on variables.

use crate::fused::Operation;

/// The result of one term of a [`Recurrence`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Value(pub(super) usize);

/// Each takes up to three operands, here `a`, `b` and `c`. A comparison gives 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Copy,
    Add,
    Subtract,
    Multiply,
    /// `a + b * c`, rounded twice.
    AddProduct,
    /// `a - b * c`, rounded twice.
    SubtractProduct,
    /// Dividing by zero gives zero.
    Divide,
    Max,
    Min,
    Less,
    AtMost,
    Equal,
    /// `c` if `a` is zero, and otherwise `b`.
    Select,
    Flush,
    Absolute,
    Floor,
    Root,
    Tanh,
    Cosine,
    TableCosine,
    /// The parts of a filter's pole at `a` turns.
    PoleCosine,
    PoleSine,
    /// Has the [`Host`](super::Host) compute this. Unless it is pure, it is made in every frame, and in its order.
    Call {
        index: u16,
        is_pure: bool,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Term {
    Constant(f32),
    Input(usize),
    Variable(usize),
    Apply(Operator, [Value; 3]),
}

/// Each term comes after its operands.
#[derive(Clone, Default)]
pub struct Recurrence {
    pub(super) terms: Vec<Term>,
    /// What each variable holds in the next frame, unless that is the same.
    pub(super) updates: Vec<Option<Value>>,
    pub outputs: Vec<Value>,
    calls: usize,
}

impl Recurrence {
    /// One call on all inputs, whose result is the output if there is one.
    pub fn of_call(inputs: usize, has_output: bool) -> Self {
        let mut recurrence = Self::default();
        let inputs = Vec::from_iter((0..inputs).map(|input| recurrence.input(input)));
        let result = recurrence.call(&inputs, false);
        recurrence.outputs.extend(has_output.then_some(result));
        recurrence
    }

    fn push(&mut self, term: Term) -> Value {
        self.terms.push(term);
        Value(self.terms.len() - 1)
    }

    pub fn constant(&mut self, value: f32) -> Value {
        self.push(Term::Constant(value))
    }

    pub fn input(&mut self, index: usize) -> Value {
        self.push(Term::Input(index))
    }

    /// A number that the host sets before a block, and may read after it. They are counted from 0.
    pub fn variable(&mut self) -> Value {
        self.updates.push(None);
        self.push(Term::Variable(self.updates.len() - 1))
    }

    pub fn variables(&self) -> usize {
        self.updates.len()
    }

    pub fn calls(&self) -> usize {
        self.calls
    }

    /// Has a variable hold `next` in the next frame.
    pub fn update(&mut self, variable: Value, mut next: Value) {
        let Term::Variable(index) = self.terms[variable.0] else { return };
        // Variables are updated from the last to the first, so a later one has changed by then.
        if matches!(self.terms[next.0], Term::Variable(source) if source > index) {
            next = self.apply(Operator::Copy, &[next]);
        }
        self.updates[index] = Some(next).filter(|next| *next != variable);
    }

    pub fn apply(&mut self, operator: Operator, operands: &[Value]) -> Value {
        let first = operands.first().copied().unwrap_or_else(|| self.constant(0.0));
        let operands = std::array::from_fn(|index| operands.get(index).copied().unwrap_or(first));
        self.push(Term::Apply(operator, operands))
    }

    /// Calls are counted from 0. The result of a pure one depends on its operands alone.
    pub fn call(&mut self, operands: &[Value], is_pure: bool) -> Value {
        self.calls += 1;
        self.apply(Operator::Call { index: (self.calls - 1) as u16, is_pure }, operands)
    }

    /// One operation of a fused chain.
    pub fn operate(&mut self, operation: Operation, left: Value, right: Value) -> Value {
        let (operator, operands) = match operation {
            Operation::Add => (Operator::Add, [left, right]),
            Operation::Subtract => (Operator::Subtract, [left, right]),
            Operation::SubtractFrom => (Operator::Subtract, [right, left]),
            Operation::Multiply => (Operator::Multiply, [left, right]),
            Operation::Divide => (Operator::Divide, [left, right]),
            Operation::DivideInto => (Operator::Divide, [right, left]),
            Operation::Max => (Operator::Max, [left, right]),
            Operation::Min => (Operator::Min, [left, right]),
            Operation::Cosine => (Operator::Cosine, [left; 2]),
            Operation::TableCosine => (Operator::TableCosine, [left; 2]),
            Operation::Absolute => (Operator::Absolute, [left; 2]),
            Operation::Wrap => (Operator::Subtract, [left, self.apply(Operator::Floor, &[left])]),
            Operation::Root => {
                let zero = self.constant(0.0);
                (Operator::Root, [self.apply(Operator::Max, &[left, zero]); 2])
            }
            Operation::InverseRoot | Operation::ExactInverseRoot => {
                (Operator::Divide, [self.constant(1.0), self.operate(Operation::Root, left, left)])
            }
        };
        self.apply(operator, &operands)
    }

    /// Appends another recurrence, and gives its outputs. Its variables and calls are counted after those so far.
    pub fn inline(&mut self, other: &Self, inputs: &[Value]) -> Vec<Value> {
        let (mut values, mut variables) = (Vec::<Value>::new(), Vec::new());
        for &term in &other.terms {
            values.push(match term {
                Term::Constant(value) => self.constant(value),
                Term::Input(index) => inputs[index],
                Term::Variable(_) => {
                    variables.push(self.variable());
                    variables[variables.len() - 1]
                }
                Term::Apply(Operator::Call { is_pure, .. }, operands) => {
                    self.call(&operands.map(|operand| values[operand.0]), is_pure)
                }
                Term::Apply(operator, operands) => {
                    self.apply(operator, &operands.map(|operand| values[operand.0]))
                }
            });
        }
        for (variable, next) in variables.into_iter().zip(&other.updates) {
            next.inspect(|next| self.update(variable, values[next.0]));
        }
        other.outputs.iter().map(|output| values[output.0]).collect()
    }
}
