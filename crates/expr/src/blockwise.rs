//! `[expr~]`, which does each step for a whole block. Steps on constants are done once.

use crate::bindings::Bindings;
use crate::block_steps::{Operand, on_samples, on_vectors};
use crate::compile::Dialect;
use crate::history::History;
use crate::machine::{Machine, number};
use crate::program::{Operation, Register, Step};
use crate::value::Value;
use santoor_dsp::block_math::MAX_SCALAR_FRAMES;
use santoor_dsp::vector::{self, Simd};
use santoor_dsp::{BLOCK, Chunk, LANES, Samples, cache};
use santoor_exec::pool::Ports;
use santoor_exec::recurrence::{Recurrence, Variables};
use santoor_runtime::class::table::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{
    Batch, Format, Formula, Kernel, PrepareContext, RunAhead, SampleCall, Sensitivity,
};

pub struct ExprSignal {
    machine: Machine,
    /// With a vector to spare, for aligning them.
    buffers: StateCell<Vec<f32>>,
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
        let buffers = cache::aligned(&mut buffers).as_chunks_mut().0;
        if buffers.len() < machine.program.buffers * chunks {
            return ports.silence();
        }
        machine.load_inputs(
            #[inline(always)]
            |port| ports.input(port).constant(),
        );
        'outlets: for (outlet, expression) in machine.program.expressions.iter().enumerate() {
            let mut next = 0;
            while let Some(step) = expression.steps.get(next) {
                next += 1;
                let Some(buffer) = step.buffer.filter(|_| self.varies(step)) else {
                    next += machine.step(cx, step, None);
                    continue;
                };
                let (earlier, rest) = buffers.split_at_mut(buffer * chunks);
                let [first, second, third] = step.operands;
                let operands @ [first, second, third] = [
                    self.operand(cx, first, ports, earlier),
                    self.operand(cx, second, ports, earlier),
                    self.operand(cx, third, ports, earlier),
                ];
                let is_last = step.result == expression.result;
                let results =
                    if is_last { ports.output(outlet).chunks() } else { &mut rest[..chunks] };
                if frames <= MAX_SCALAR_FRAMES
                    || !on_vectors(simd, step.operation, operands, results)
                {
                    let operands = [first.samples(), second.samples(), third.samples()];
                    on_samples(
                        cx,
                        step.operation,
                        &operands,
                        &mut results.as_flattened_mut()[..frames],
                    );
                }
                if is_last {
                    continue 'outlets;
                }
                machine.set(step.result, Value::Buffer(buffer));
            }
            match self.operand(cx, expression.result, ports, buffers).samples() {
                Samples::Constant(value) => ports.output(outlet).set_constant(value),
                Samples::Varying(samples) => {
                    vector::copy(simd, samples, ports.output(outlet).chunks())
                }
            }
        }
    }

    /// Whether the result of a step on signals can change within this block.
    #[inline(always)]
    fn varies(&self, step: &Step) -> bool {
        let is_block = |at: usize| {
            matches!(self.machine.get(step.operands[at]), Value::Input(_) | Value::Buffer(_))
        };
        is_block(0) || is_block(1) || matches!(step.operation, Operation::Random)
    }

    #[inline(always)]
    fn operand<'a, 'p: 'a>(
        &self,
        cx: &NodeContext,
        register: Register,
        ports: &Ports<'p>,
        buffers: &'a [Chunk],
    ) -> Operand<'a> {
        let count = ports.chunk_count();
        let (chunks, constant) = match self.machine.get(register) {
            Value::Input(port) => (ports.input(port).chunks(), 0.0),
            Value::Buffer(index) => (&buffers[index * count..][..count], 0.0),
            Value::Nothing => (&[][..], 0.0),
            value => (&[][..], number(cx, value)),
        };
        Operand { chunks, constant }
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
        let chunks = cx.format.frames.max(BLOCK).div_ceil(LANES);
        let wanted = (self.machine.program.buffers * chunks + 1) * LANES;
        let mut buffers = self.buffers.edit(cx);
        if buffers.len() < wanted && cx.may_resize(buffers.len(), wanted) {
            buffers.resize(wanted, 0.0);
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
