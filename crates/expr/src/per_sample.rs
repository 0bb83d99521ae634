//! `[fexpr~]`, which runs its program once for each sample and can look back.

use crate::compile::Dialect;
use crate::float_program::FloatProgram;
use crate::history::History;
use crate::machine::{Machine, number};
use crate::program::InletKind;
use santoor_dsp::BLOCK;
use santoor_runtime::class::table::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel, PrepareContext, Sensitivity};

pub struct Fexpr {
    machine: Machine,
    float_program: Option<FloatProgram>,
    history: StateCell<History>,
    running: Cell<bool>,
}

class! {
    /// Computes `[expr]`'s expressions sample by sample. `$x1[-2]` is the first signal inlet two
    /// samples ago and `$y1[-1]` the last result, as far back as one block.
    Fexpr as "fexpr~" {
        new(expressions: &[Atom]);
        inlets {
            /// The signal `$x1`.
            first: Signal {
                /// Sets past samples, newest first: `set x1 ...` of an inlet, `set y1 ...` of an
                /// outlet. Numbers alone set the last result of each outlet.
                set(values: &[Atom]) => set_past,
                /// Zeroes the past of one port, such as `x1` or `y2`, or of all.
                clear(port: Option<Symbol>) => clear,
                /// Stops computing and gives silence.
                stop() => stop,
                /// Computes again.
                start() => start,
            }
            /// A signal for `$x`, a number for `$f` and `$i`.
            input: Signal[further_inlets] {
                /// Sets a `$s` input.
                symbol(inlet: Nth, name: Atom) => set_name,
            }
        }
        outlets {
            /// The result of each expression.
            result: Signal[expressions],
        }
        state { machine.inlets, history, running }
        hooks { signal: PlainKernel, kinds: port_kinds }
    }
}

impl Fexpr {
    fn new(cx: &mut BuildContext, words: &[Atom]) -> Result<Self, String> {
        let machine = Machine::new(cx, Dialect::PerSample, words)?;
        let float_program = FloatProgram::of(&machine.program);
        let object = Self {
            machine,
            float_program,
            history: StateCell::default(),
            running: Cell::new(true),
        };
        object.fit(cx, BLOCK).then_some(object).ok_or("there is no room for its samples".into())
    }

    fn fit(&self, cx: &NodeContext, frames: usize) -> bool {
        self.history.edit(cx).shape(cx, self.machine.inlets.len(), self.expressions(), frames)
    }

    fn further_inlets(&self) -> usize {
        self.machine.inlets.len() - 1
    }

    fn expressions(&self) -> usize {
        self.machine.program.expressions.len()
    }

    fn port_kinds(&self, shape: &mut Shape) {
        self.machine.set_port_kinds(shape);
    }

    fn set_name(&self, cx: &mut MessageContext, Nth(further): Nth, name: Atom) {
        self.machine.store(cx, further + 1, name);
    }

    fn stop(&self, _: &mut MessageContext) {
        self.running.set(false);
    }

    fn start(&self, _: &mut MessageContext) {
        self.running.set(true);
    }

    /// The track that `x2` or `y` names. If there is none, that is reported.
    fn track(&self, cx: &NodeContext, history: &History, port: Symbol) -> Option<usize> {
        let name = cx.text(port);
        let track = name.split_at_checked(1).and_then(|(letter, digits)| {
            let index =
                if digits.is_empty() { 0 } else { digits.parse::<usize>().ok()?.checked_sub(1)? };
            match letter {
                "x" => (self.machine.program.inlets.get(index)?.kind == InletKind::Signal)
                    .then_some(index),
                "y" => (index < self.expressions()).then(|| history.outlet_track(index)),
                _ => None,
            }
        });
        if track.is_none() {
            cx.error(format_args!("it has no signal port {name}; name one such as x1 or y1"));
        }
        track
    }

    fn set_past(&self, cx: &mut MessageContext, values: &[Atom]) {
        let mut history = self.history.edit(cx);
        let write = |last_block: &mut [f32], values: &[Atom]| {
            for (sample, value) in last_block.iter_mut().rev().zip(values) {
                *sample = value.float().unwrap_or(0.0);
            }
        };
        if let [Atom::Symbol(port), values @ ..] = values {
            if let Some(track) = self.track(cx, &history, *port) {
                write(history.blocks(track).0, values);
            }
        } else {
            for (outlet, value) in values.chunks(1).take(self.expressions()).enumerate() {
                let track = history.outlet_track(outlet);
                write(history.blocks(track).0, value);
            }
        }
    }

    fn clear(&self, cx: &mut MessageContext, port: Option<Symbol>) {
        let mut history = self.history.edit(cx);
        let Some(port) = port else { return history.clear() };
        if let Some(track) = self.track(cx, &history, port) {
            history.blocks(track).0.fill(0.0);
        }
    }
}

impl PlainKernel for Fexpr {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn prepare(&self, cx: &mut PrepareContext<'_>) {
        self.machine.declare_uses(cx);
        self.fit(cx, cx.format.frames);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let frames = buffers.format.frames;
        let (machine, mut history) = (&self.machine, self.history.edit(cx));
        if !self.running.get() || history.frames() != frames {
            return buffers.silence();
        }
        machine.load_inputs(|port| buffers.constant_input(port));
        for (port, inlet) in machine.numeric_inlets().enumerate() {
            history.blocks(inlet).1.copy_from_slice(buffers.input(port));
        }
        let first_outlet = history.outlet_track(0);
        if let Some(float_program) = &self.float_program {
            float_program.run(cx, machine, &mut history);
        } else {
            for frame in 0..frames {
                history.now = frame;
                for (track, expression) in (first_outlet..).zip(&machine.program.expressions) {
                    let result = machine.evaluate(cx, expression, Some(&history));
                    history.blocks(track).1[frame] = number(cx, result);
                }
            }
        }
        for outlet in 0..self.expressions() {
            buffers.output(outlet).copy_from_slice(history.blocks(first_outlet + outlet).1);
        }
        history.end_block();
    }
}
