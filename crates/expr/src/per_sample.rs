//! `[fexpr~]`, which runs its program once for each sample and can look back.

use crate::bindings::Bindings;
use crate::compile::Dialect;
use crate::history::History;
use crate::machine::{Machine, number};
use crate::program::InletKind;
use arrayvec::ArrayVec;
use santoor_dsp::vector::Simd;
use santoor_dsp::{BLOCK, LANES};
use santoor_exec::pool::Ports;
use santoor_exec::recurrence::{self, Host, Program, Variables};
use santoor_runtime::class::table::Shape;
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Batch, Kernel, PrepareContext, Sensitivity};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

pub struct Fexpr {
    machine: Machine,
    compiled: Option<Compiled>,
    history: StateCell<History>,
    running: Cell<bool>,
}

struct Compiled {
    program: Program,
    /// Boxes with the same one run together.
    fingerprint: u64,
    bindings: Bindings,
}

/// One serves all boxes, since nothing in it lasts.
type SharedMachine = StateCell<recurrence::Machine>;

impl Compiled {
    fn new(cx: &NodeContext, machine: &Machine) -> Option<Self> {
        let (recurrence, bindings) = crate::recurrence::lower(&machine.program)?;
        let program = Program::new(&recurrence, &vec![false; machine.numeric_inlets().count()])?;
        cx.singleton::<SharedMachine>().edit(cx).reserve(&program, LANES);
        let fingerprint = BuildHasherDefault::<DefaultHasher>::new().hash_one(&program);
        Some(Self { program, fingerprint, bindings })
    }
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
        hooks { signal: Kernel, kinds: port_kinds }
    }
}

impl Fexpr {
    fn new(cx: &mut BuildContext, words: &[Atom]) -> Result<Self, String> {
        let machine = Machine::new(cx, Dialect::PerSample, words)?;
        let compiled = Compiled::new(cx, &machine);
        let object =
            Self { machine, compiled, history: StateCell::default(), running: Cell::new(true) };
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

    fn keep_inputs(&self, history: &mut History, ports: &Ports) {
        for (port, inlet) in self.machine.numeric_inlets().enumerate() {
            history.blocks(inlet).1.copy_from_slice(ports.input(port).samples());
        }
    }

    fn interpret(&self, cx: &NodeContext, history: &mut History, ports: &mut Ports) {
        let machine = &self.machine;
        machine.load_inputs(|port| ports.input(port).constant());
        self.keep_inputs(history, ports);
        for frame in 0..ports.frames() {
            history.now = frame;
            for (outlet, expression) in machine.program.expressions.iter().enumerate() {
                let result = number(cx, machine.evaluate(cx, expression, Some(history)));
                ports.output(outlet).samples()[frame] = history.set_output(outlet, result);
            }
        }
        history.end_block();
    }

    #[inline(never)]
    fn run_batch(batch: Batch) {
        let (host, frames) = (batch.world.host(), batch.format.frames);
        let mut waiting = ArrayVec::<_, LANES>::new();
        for (this, cx, mut lane) in batch.objects::<Self>() {
            let mut history = this.history.edit(&cx);
            match &this.compiled {
                _ if !this.running.get() || history.frames() != frames => lane.silence(),
                Some(compiled @ Compiled { bindings, .. })
                    if bindings.depth <= frames && bindings.finds_its_names(&cx) =>
                {
                    if bindings.uses_history {
                        this.keep_inputs(&mut history, &lane);
                    }
                    waiting.push(Some((Voice { object: this, compiled, cx }, lane.ports)));
                }
                _ => this.interpret(&cx, &mut history, &mut lane),
            }
        }
        while let Some(first) = waiting.iter().flatten().next().map(|(voice, _)| voice.compiled) {
            let is_alike =
                |(voice, _): &mut (Voice, _)| voice.compiled.fingerprint == first.fingerprint;
            let (voices, mut ports): (_, ArrayVec<_, LANES>) =
                waiting.iter_mut().filter_map(|slot| slot.take_if(is_alike)).unzip();
            let mut machine = host.singleton::<SharedMachine>().edit(&host);
            machine.run(host.world.simd(), &first.program, &mut ports, &mut Voices(voices));
        }
    }
}

impl Kernel for Fexpr {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn prepare(&self, cx: &mut PrepareContext<'_>) {
        self.machine.declare_uses(cx);
        self.fit(cx, cx.format.frames);
    }

    #[inline(always)]
    fn run<S: Simd>(_: S, batch: Batch) {
        Self::run_batch(batch);
    }
}

struct Voice<'a> {
    object: &'a Fexpr,
    compiled: &'a Compiled,
    cx: NodeContext<'a>,
}

struct Voices<'a>(ArrayVec<Voice<'a>, LANES>);

impl Host for Voices<'_> {
    fn load(&mut self, voice: usize, variables: Variables) {
        let Voice { object, compiled, cx } = &self.0[voice];
        compiled.bindings.load(cx, &object.machine, &object.history.read(cx), variables);
    }

    #[inline]
    fn call(&mut self, voice: usize, call: usize, frame: usize, operands: [f32; 3]) -> f32 {
        let Voice { object, compiled, cx } = &self.0[voice];
        let mut history = object.history.edit(cx);
        history.now = frame;
        compiled.bindings.calls[call].answer(cx, &object.machine, &mut history, operands)
    }

    fn store(&mut self, voice: usize, variables: Variables) {
        let Voice { object, compiled, cx } = &self.0[voice];
        let mut history = object.history.edit(cx);
        compiled.bindings.store(cx, &object.machine, &mut history, variables);
        if compiled.bindings.uses_history {
            history.end_block();
        }
    }
}
