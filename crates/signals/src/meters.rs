//! Classes that listen to a signal: most answer with messages, a block later.

use crate::prelude::*;
use santoor_dsp::units;
use santoor_patch::atom::number::General;
use std::fmt::Write;

pub const CLASSES: &[&Class] = &[
    Snapshot::CLASS,
    TimedSnapshot::CLASS,
    SampleAndHold::CLASS,
    Envelope::CLASS,
    Threshold::CLASS,
    BlockBang::CLASS,
    SampleRate::CLASS,
    BlockPrinter::CLASS,
];

struct Snapshot {
    value: Cell<f32>,
}

class! {
    /// Turns a signal into a number on demand.
    Snapshot as "snapshot~" {
        new();
        inlets {
            /// The signal to sample.
            input: Signal {
                /// Sends the last sample of the block before.
                bang() => send,
                /// Sets the value until the next block.
                set(value: f32 = 0.0) => value.set,
            }
        }
        outlets {
            /// The sample.
            value,
        }
        state { value }
        hooks { signal: PlainKernel }
    }
}

impl Snapshot {
    fn new(_: &mut BuildContext) -> Self {
        Self { value: Cell::new(0.0) }
    }

    fn send(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.value.get());
    }
}

impl PlainKernel for Snapshot {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let last = buffers.format.frames - 1;
        self.value.set(buffers.constant_input(0).unwrap_or_else(|| buffers.input(0)[last]));
    }
}

struct TimedSnapshot {
    block: StateCell<Vec<f32>>,
    taken: Cell<Time>,
}

class! {
    /// Like `[snapshot~]`, but picks the sample by the exact time of the bang, one block late.
    TimedSnapshot as "vsnapshot~" {
        new();
        inlets {
            /// The signal to sample.
            input: Signal {
                /// Sends the sample.
                bang() => send,
            }
        }
        outlets {
            /// The sample.
            value,
        }
        state { block, taken }
        hooks { signal: PlainKernel }
    }
}

impl TimedSnapshot {
    fn new(_: &mut BuildContext) -> Self {
        Self { block: StateCell::default(), taken: Cell::default() }
    }

    fn send(&self, cx: &mut MessageContext) {
        let index =
            (cx.now().ms_since(self.taken.get()) * f64::from(cx.format().rate / 1000.0)) as usize;
        let block = self.block.read(cx);
        let value = block.get(index).or(block.last()).copied();
        drop(block);
        cx.send_float(0, value.unwrap_or(0.0));
    }
}

impl PlainKernel for TimedSnapshot {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn prepare(&self, cx: &mut PrepareContext) {
        self.block.edit(cx).resize(cx.format.frames, 0.0);
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        self.block.edit(cx).copy_from_slice(buffers.input(0));
        self.taken.set(cx.now());
    }
}

struct SampleAndHold {
    held: Cell<f32>,
    last_trigger: Cell<f32>,
}

class! {
    /// Takes a sample of one signal whenever another falls, and holds it.
    SampleAndHold as "samphold~" {
        new();
        inlets {
            /// The signal to sample.
            input: Signal {
                /// Sets the held value.
                set(value: f32 = 0.0) => held.set,
                /// Takes a sample at once, or if the trigger is below this value.
                reset(value: f32 = 1e20) => last_trigger.set,
            }
            /// A sample is taken each time that this decreases.
            trigger: Signal {}
        }
        outlets {
            /// The held value.
            out: Signal,
        }
        state { held, last_trigger }
        hooks { signal: PlainKernel }
    }
}

impl SampleAndHold {
    fn new(_: &mut BuildContext) -> Self {
        Self { held: Cell::new(0.0), last_trigger: Cell::new(0.0) }
    }
}

impl PlainKernel for SampleAndHold {
    const SENSITIVITY: Sensitivity = Sensitivity::Discontinuous;

    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        let triggers = buffers.input(1);
        let (mut held, mut last) =
            (self.held.get(), self.last_trigger.replace(triggers[triggers.len() - 1]));
        let falls = triggers
            .iter()
            .zip(&triggers[1..])
            .fold(triggers[0] < last, |any, (old, new)| any | (new < old));
        if !falls {
            buffers.set_constant(0, held);
            return;
        }
        let inputs = buffers.input(0);
        for ((out, &input), &trigger) in buffers.output(0).iter_mut().zip(inputs).zip(triggers) {
            held = if trigger < std::mem::replace(&mut last, trigger) { input } else { held };
            *out = held;
        }
        self.held.set(held);
    }
}

const MAX_OVERLAP: usize = 32;

/// The windows that are open, the first to finish first.
#[derive(Clone, Copy)]
struct Windows {
    sums: [f32; MAX_OVERLAP + 1],
    /// How many samples the first still needs after the coming block.
    remaining: usize,
    power: f32,
}

state_fields!(Windows { sums, remaining });

struct Envelope {
    /// Newest sample first.
    window: Box<[f32]>,
    period: usize,
    windows: Cell<Windows>,
}

class! {
    /// Measures loudness, over a window of samples and once in each period of samples. A period
    /// of 0 is half the window.
    Envelope as "env~" {
        new(window: f32 = 1024.0, period: f32 = 0.0);
        inlets {
            /// The signal to measure.
            input: Signal {}
        }
        outlets {
            /// The RMS level in decibels, where 100 is an amplitude of 1.
            level,
        }
        state { windows }
        hooks { signal: Kernel, tick: report }
    }
}

impl Envelope {
    fn new(cx: &mut BuildContext, window: f32, period: f32) -> Self {
        let size = Some(window as usize)
            .filter(|&size| size > 0 && cx.may_resize(0, size))
            .unwrap_or(1024);
        let period = if period >= 1.0 { period as u32 as usize } else { size / 2 };
        let hann = |index| {
            (1.0 - (std::f64::consts::TAU * index as f64 / size as f64).cos()) / size as f64
        };
        Self {
            window: (0..size).map(|index| hann(index) as f32).collect(),
            period: period.max(size / MAX_OVERLAP + 1),
            windows: Cell::new(Windows { sums: [0.0; _], remaining: 0, power: 0.0 }),
        }
    }

    fn report(&self, cx: &mut MessageContext) {
        cx.send_float(0, units::powtodb(self.windows.get().power));
    }
}

#[inline(always)]
fn weighted_power<S: Simd>(simd: S, block: &[f32], weights_newest_first: &[f32]) -> f32 {
    let ((oldest, chunks), (weights, last_weights)) =
        (block.as_rchunks(), weights_newest_first.as_chunks());
    let mut sums = splat(simd, 0.0);
    for (chunk, weights) in chunks.iter().rev().zip(weights) {
        let samples = load(simd, chunk).reverse();
        sums += samples * samples * load(simd, weights);
    }
    let done = chunks.len().min(weights.len()) * STEPS.len();
    let has_rest = !oldest.is_empty() || !last_weights.is_empty();
    let rest = block.iter().rev().zip(weights_newest_first).skip(done).take_while(|_| has_rest);
    sums.reduce_sum() + rest.map(|(sample, weight)| weight * sample * sample).sum::<f32>()
}

impl Kernel for Envelope {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, cx, lane) in batch.objects::<Self>() {
            let (mut windows, period) = (this.windows.get(), this.period.next_multiple_of(frames));
            if !lane.input(0).is_silent() {
                for (sum, offset) in windows
                    .sums
                    .iter_mut()
                    .zip((windows.remaining..this.window.len()).step_by(period))
                {
                    *sum += weighted_power(simd, lane.input(0).samples(), &this.window[offset..]);
                }
            }
            if windows.remaining < frames {
                windows.power = std::mem::take(&mut windows.sums[0]);
                windows.sums.rotate_left(1);
                windows.remaining = period;
                cx.defer_tick();
            }
            windows.remaining -= frames;
            this.windows.set(windows);
        }
    }
}

struct Threshold {
    /// The level and the dead time of the trigger, then of the rest.
    settings: Cell<[f32; 4]>,
    is_triggered: Cell<bool>,
    dead_ms: Cell<f32>,
}

class! {
    /// Bangs when a signal rises to one level, and again when it falls below another. After each it
    /// ignores the signal for some milliseconds.
    Threshold as "threshold~" {
        new(trigger: f32 = 0.0, trigger_wait: f32 = 0.0, rest: f32 = 0.0, rest_wait: f32 = 0.0);
        inlets {
            /// The signal to watch.
            input: Signal {
                /// Changes the arguments.
                set(trigger: f32, trigger_wait: f32, rest: f32, rest_wait: f32) => set,
            }
            /// Sets the state without a bang.
            state {
                /// 0 for at rest, anything else for triggered.
                float(state: f32) => force,
            }
        }
        outlets {
            /// Bangs on the rise.
            trigger,
            /// Bangs on the fall.
            rest,
        }
        state { settings, is_triggered, dead_ms }
        hooks { signal: PlainKernel, tick: announce }
    }
}

impl Threshold {
    fn new(_: &mut BuildContext, trigger: f32, trigger_ms: f32, rest: f32, rest_ms: f32) -> Self {
        let settings = Cell::new([trigger, trigger_ms, rest, rest_ms]);
        Self { settings, is_triggered: Cell::new(false), dead_ms: Cell::new(0.0) }
    }

    fn set(&self, _: &mut MessageContext, trigger: f32, trigger_ms: f32, rest: f32, rest_ms: f32) {
        self.settings.set([trigger, trigger_ms, rest, rest_ms]);
    }

    fn force(&self, _: &mut MessageContext, state: f32) {
        self.is_triggered.set(state != 0.0);
        self.dead_ms.set(0.0);
    }

    fn announce(&self, cx: &mut MessageContext) {
        cx.send_bang(usize::from(!self.is_triggered.get()));
    }
}

impl PlainKernel for Threshold {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        let block_ms = 1000.0 * buffers.format.frames as f32 / buffers.format.rate;
        let ([trigger, trigger_ms, rest, rest_ms], is_triggered) =
            (self.settings.get(), self.is_triggered.get());
        let crosses = |&sample: &f32| {
            if is_triggered { sample < rest.min(trigger) } else { sample >= trigger }
        };
        if self.dead_ms.get() > 0.0 {
            self.dead_ms.set(self.dead_ms.get() - block_ms);
        } else if buffers.input(0).iter().any(crosses) {
            self.is_triggered.set(!is_triggered);
            self.dead_ms.set(if is_triggered { rest_ms } else { trigger_ms });
            cx.defer_tick();
        }
    }
}

struct BlockBang;

class! {
    /// Bangs after each block of its canvas, but at most once in 64 samples.
    BlockBang as "bang~" {
        new();
        inlets {
            /// Takes nothing.
            unused {}
        }
        outlets {
            /// The bang.
            bang,
        }
        hooks { signal: PlainKernel, tick: fire }
    }
}

impl BlockBang {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn fire(&self, cx: &mut MessageContext) {
        cx.send_bang(0);
    }
}

impl PlainKernel for BlockBang {
    fn process(&self, cx: &NodeContext, _: &mut Buffers) {
        cx.defer_tick();
    }
}

struct SampleRate;

class! {
    /// Tells the sample rate of its canvas.
    SampleRate as "samplerate~" {
        new();
        inlets {
            /// Asks for it.
            ask {
                /// Sends the rate.
                bang() => send,
            }
        }
        outlets {
            /// In Hz.
            rate,
        }
    }
}

impl SampleRate {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn send(&self, cx: &mut MessageContext) {
        let Format { rate, overlap, .. } = cx.format();
        cx.send_float(0, rate / overlap as f32);
    }
}

struct BlockPrinter {
    label: Symbol,
    blocks_left: Cell<u32>,
}

class! {
    /// Prints the samples of a signal on demand.
    BlockPrinter as "print~" {
        new(label: Symbol = Symbol::EMPTY);
        inlets {
            /// The signal to print.
            input: Signal {
                /// Prints the next block.
                bang(blocks: f32 = 1.0) => ask,
                /// Prints this many blocks.
                float(blocks: f32) => ask,
            }
        }
        state { blocks_left }
        hooks { signal: PlainKernel }
    }
}

impl BlockPrinter {
    fn new(cx: &mut BuildContext, label: Symbol) -> Self {
        let label = if label == Symbol::EMPTY { cx.intern("print~") } else { label };
        Self { label, blocks_left: Cell::new(0) }
    }

    fn ask(&self, _: &mut MessageContext, blocks: f32) {
        self.blocks_left.set(blocks as u32);
    }

    fn print(&self, cx: &NodeContext, samples: &[f32]) {
        self.blocks_left.set(self.blocks_left.get() - 1);
        cx.print(format_args!("{}:", cx.text(self.label)));
        for row in samples.chunks(8) {
            let mut line = cx.string();
            for &sample in row {
                let _ = write!(line, "{}  ", General { value: sample.into(), digits: 4 });
            }
            cx.print(line);
        }
    }
}

impl PlainKernel for BlockPrinter {
    const SENSITIVITY: Sensitivity = Sensitivity::Nonlinear;

    fn prepare(&self, cx: &mut PrepareContext) {
        cx.changes(Resource::Console, Some(cx.world.host().node.id));
    }

    fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
        if self.blocks_left.get() > 0 {
            self.print(cx, buffers.input(0));
        }
    }
}
