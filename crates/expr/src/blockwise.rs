//! `[expr~]`, which does each step for a whole block. Steps on constants are done once.

use crate::arithmetic::{Binary, Unary};
use crate::bindings::Bindings;
use crate::compile::Dialect;
use crate::history::History;
use crate::machine::{Machine, number};
use crate::program::{Operation, Step};
use crate::random::RandomSeries;
use crate::value::Value;
use santoor_dsp::vector::{self, Select, Simd, SimdBase, SimdFloat, load, splat};
use santoor_dsp::{BLOCK, Chunk, LANES, fast_math};
use santoor_exec::pool::Ports;
use santoor_exec::recurrence::{Recurrence, Variables};
use santoor_runtime::class::table::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{
    Batch, Format, Formula, Kernel, PrepareContext, RunAhead, SampleCall, Sensitivity,
};

pub struct ExprSignal {
    machine: Machine,
    buffers: StateCell<Vec<Chunk>>,
    /// Those of its recurrence, once that has been asked for.
    bindings: StateCell<Bindings>,
}

class! {
    /// Computes `[expr]`'s expressions on signals. `$v1`, `$v2` and so on are signal inlets.
    ExprSignal as "expr~" {
        new(expressions: &[Atom]);
        inlets {
            /// A signal for `$v`, a number for `$f` and `$i`. The first is always a signal.
            input: Signal[inlets] {
                /// Sets a `$s` input.
                symbol(inlet: Nth, name: Atom) => set,
            }
        }
        outlets {
            /// The result of each expression.
            result: Signal[expressions],
        }
        state { machine.inlets }
        hooks { signal: Kernel, kinds: port_kinds }
    }
}

impl ExprSignal {
    fn new(cx: &mut BuildContext, words: &[Atom]) -> Result<Self, String> {
        let machine = Machine::new(cx, Dialect::Blockwise, words)?;
        Ok(Self { machine, buffers: StateCell::default(), bindings: StateCell::default() })
    }

    fn inlets(&self) -> usize {
        self.machine.inlets.len()
    }

    fn expressions(&self) -> usize {
        self.machine.program.expressions.len()
    }

    fn port_kinds(&self, shape: &mut Shape) {
        self.machine.set_port_kinds(shape);
    }

    fn set(&self, cx: &mut MessageContext, Nth(inlet): Nth, name: Atom) {
        self.machine.store(cx, inlet, name);
    }

    #[inline(always)]
    fn compute<S: Simd>(&self, simd: S, cx: &NodeContext, ports: &mut Ports, frames: usize) {
        let (machine, chunks) = (&self.machine, frames.div_ceil(LANES));
        let mut buffers = self.buffers.edit(cx);
        if buffers.len() < machine.program.buffers * chunks {
            return ports.silence();
        }
        machine.load_inputs(
            #[inline(always)]
            |port| ports.input(port).constant(),
        );
        for (outlet, expression) in machine.program.expressions.iter().enumerate() {
            let mut next = 0;
            while let Some(step) = expression.steps.get(next) {
                next += 1;
                let values = step.operands.map(|operand| machine.get(operand));
                let Some(buffer) = step.buffer.filter(|_| varies(step, values)) else {
                    next += machine.step(cx, step, None);
                    continue;
                };
                let (earlier, rest) = buffers.split_at_mut(buffer * chunks);
                let operand = |value| Operand::of(cx, value, ports, earlier, chunks);
                let operands = [operand(values[0]), operand(values[1]), operand(values[2])];
                let results = &mut rest[..chunks];
                if !on_vectors(simd, step.operation, &operands, results) {
                    on_samples(
                        cx,
                        step.operation,
                        &operands,
                        &mut results.as_flattened_mut()[..frames],
                    );
                }
                machine.set(step.result, Value::Buffer(buffer));
            }
            match Operand::of(cx, machine.get(expression.result), ports, &buffers, chunks) {
                Operand::Constant(value) => ports.output(outlet).set_constant(value),
                Operand::Block(samples) => {
                    vector::copy(simd, samples, ports.output(outlet).chunks())
                }
            }
        }
    }
}

impl Kernel for ExprSignal {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    fn recurrence(&self, cx: &NodeContext, _: usize, _: usize) -> Option<Recurrence> {
        let mut steps = self.machine.program.expressions.iter().flat_map(|it| &it.steps);
        // Other boxes of its loop would not see the variable change.
        steps.all(|step| !matches!(step.operation, Operation::SetVariable)).then_some(())?;
        let (recurrence, bindings) = crate::recurrence::lower(&self.machine.program)?;
        *self.bindings.edit(cx) = bindings;
        Some(recurrence)
    }

    fn load_variables(&self, cx: &NodeContext, _: &Format, to: Variables) {
        self.bindings.read(cx).load(cx, &self.machine, &History::default(), to);
    }

    fn store_variables(&self, cx: &NodeContext, from: Variables) {
        self.bindings.read(cx).store(cx, &self.machine, &mut History::default(), from);
    }

    fn sample(&self, cx: &NodeContext, call: &SampleCall) -> f32 {
        let own = self.bindings.read(cx).calls[call.index];
        own.answer(cx, &self.machine, &mut History::default(), call.operands)
    }

    fn formula(&self) -> Option<Formula> {
        crate::lower::formula(&self.machine.program)
    }

    fn prepare(&self, cx: &mut PrepareContext<'_>) {
        self.machine.declare_uses(cx);
        let wanted = self.machine.program.buffers * cx.format.frames.max(BLOCK).div_ceil(LANES);
        let mut buffers = self.buffers.edit(cx);
        if buffers.len() < wanted && cx.may_resize(buffers.len() * LANES, wanted * LANES) {
            buffers.resize(wanted, [0.0; LANES]);
        }
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch<'_>) {
        let frames = batch.format.frames;
        for (object, cx, mut lane) in batch.objects::<Self>() {
            object.compute(simd, &cx, &mut lane, frames);
        }
    }
}

/// Whether the result of a step on signals can change within this block.
#[inline(always)]
fn varies(step: &Step, [first, second, _]: [Value; 3]) -> bool {
    let is_block = |value| matches!(value, Value::Input(_) | Value::Buffer(_));
    is_block(first) || is_block(second) || matches!(step.operation, Operation::Random)
}

enum Operand<'a> {
    Constant(f32),
    Block(&'a [Chunk]),
}

impl<'a> Operand<'a> {
    #[inline(always)]
    fn of<'p: 'a>(
        cx: &NodeContext,
        value: Value,
        ports: &Ports<'p>,
        buffers: &'a [Chunk],
        chunks: usize,
    ) -> Self {
        match value {
            Value::Input(port) => Self::Block(ports.input(port).chunks()),
            Value::Buffer(index) => Self::Block(&buffers[index * chunks..][..chunks]),
            Value::Nothing => Self::Constant(0.0),
            _ => Self::Constant(number(cx, value)),
        }
    }

    #[inline(always)]
    fn vector<S: Simd>(&self, simd: S, chunk: usize) -> vector::Floats<S> {
        match self {
            Self::Constant(value) => splat(simd, *value),
            Self::Block(chunks) => load(simd, &chunks[chunk]),
        }
    }

    fn sample(&self, frame: usize) -> f32 {
        match self {
            Self::Constant(value) => *value,
            Self::Block(chunks) => chunks.as_flattened()[frame],
        }
    }
}

/// False if the operation has no vector form.
#[inline(always)]
fn on_vectors<S: Simd>(
    simd: S,
    operation: Operation,
    operands: &[Operand; 3],
    results: &mut [Chunk],
) -> bool {
    // A closure would not be compiled for the instruction set of its caller.
    macro_rules! each {
        ($($name:ident),+ => $result:expr) => {
            for (chunk, result) in results.iter_mut().enumerate() {
                let [$($name,)+ ..] = operands;
                $(let $name = $name.vector(simd, chunk);)+
                $result.store_array(result);
            }
        };
    }
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    match operation {
        Operation::Select => each!(test, yes, no => test.simd_eq(zero).select(no, yes)),
        Operation::Unary(operator) => match operator {
            Unary::Negate => each!(value => -value),
            Unary::Not => each!(value => value.simd_eq(zero).select(one, zero)),
            Unary::Abs => each!(value => value.abs()),
            Unary::Sqrt => each!(value => value.sqrt()),
            Unary::Floor => each!(value => value.floor()),
            Unary::Truncate => each!(value => {
                let lowest = splat(simd, i32::MIN as f32);
                value.abs().simd_lt(-lowest).select(value.trunc() + zero, lowest)
            }),
            Unary::Sin => each!(value => fast_math::sin(value)),
            Unary::Cos => each!(value => fast_math::cos(value)),
            Unary::Tanh => each!(value => fast_math::tanh(value)),
            Unary::Exp => each!(value => fast_math::exp(value)),
            Unary::Log => each!(value => fast_math::log(value)),
            _ => return false,
        },
        Operation::Binary(operator) => match operator {
            Binary::Add => each!(left, right => left + right),
            Binary::Subtract => each!(left, right => left - right),
            Binary::Multiply => each!(left, right => left * right),
            Binary::Divide => each!(left, right => right.simd_eq(zero).select(zero, left / right)),
            Binary::Less => each!(left, right => left.simd_lt(right).select(one, zero)),
            Binary::AtMost => each!(left, right => left.simd_le(right).select(one, zero)),
            Binary::Greater => each!(left, right => left.simd_gt(right).select(one, zero)),
            Binary::AtLeast => each!(left, right => left.simd_ge(right).select(one, zero)),
            Binary::Equal => each!(left, right => left.simd_eq(right).select(one, zero)),
            Binary::Unequal => each!(left, right => left.simd_eq(right).select(zero, one)),
            Binary::Min => each!(left, right => left.simd_gt(right).select(right, left)),
            Binary::Max => each!(left, right => left.simd_gt(right).select(left, right)),
            Binary::Power => each!(left, right => fast_math::pow(left, right)),
            _ => return false,
        },
        _ => return false,
    }
    true
}

fn on_samples(
    cx: &NodeContext,
    operation: Operation,
    [first, second, _]: &[Operand; 3],
    results: &mut [f32],
) {
    let mut series = cx.persistent_singleton::<RandomSeries>().edit(cx);
    for (frame, result) in results.iter_mut().enumerate() {
        let (first, second) = (first.sample(frame), second.sample(frame));
        *result = match operation {
            Operation::Unary(operator) => operator.of_float(first),
            Operation::Binary(operator) => operator.of_floats(first, second).unwrap_or(0.0),
            _ => series.between(first, second) as f32,
        };
    }
}
