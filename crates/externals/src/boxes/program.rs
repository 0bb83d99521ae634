//! Calls the `dsp` methods of a chain of boxes, and runs the routines that they add.
//!
//! An outlet takes over the buffer of an inlet wherever Pd's would. Some externals work only so: they write to an input, or
//! leave an output as they found it.

use super::lifetime::dsp_selector;
use crate::abi::{CObject, CSignal, Function, flag};
use crate::api::{inlets, signals};
use crate::chain::{Buffer, Chain, Channels, Conditions, DspCall, Routine};
use crate::epochs;
use crate::frame::{self, Frame, Phase};
use crate::instance::Instance;
use crate::lock::Locked;
use crate::patch_state::PatchState;
use rustc_hash::FxHashMap;
use santoor_dsp::{BLOCK, Samples};
use santoor_exec::pool::Ports;
use santoor_runtime::prelude::{NodeContext, NodeId};
use santoor_runtime::signal::{ChainInput, ChainMember, Format};
use santoor_runtime::{Node, World};
use std::collections::BTreeMap;
use std::mem::transmute;
use std::ops::Range;
use std::slice;
use std::sync::Arc;

type DspMethod = unsafe extern "C" fn(*mut CObject, *mut *mut CSignal);

/// The buffers that all chains share, by their lengths. Sharing keeps them in the processor's cache, and gives a box
/// the same addresses after a reload.
static SCRATCH: Locked<BTreeMap<usize, Vec<Buffer>>> = Locked::new(BTreeMap::new());

#[derive(Default)]
pub struct Program {
    chain: Chain,
    steps: Vec<Step>,
    /// Where each of the kernel's inputs goes, and where each of its outputs comes from.
    inputs: Vec<*mut f32>,
    outputs: Vec<*const f32>,
    frames: usize,
    epoch: u64,
    /// The value of [`epochs::WIRES`] at which none of its boxes had copies of arrays or values.
    plain_at: u64,
    /// The channels of each signal outlet of the last box.
    pub widths: Vec<usize>,
}

// SAFETY: it is used only under the lock, by the thread that has its patch.
unsafe impl Send for Program {}

/// One box.
struct Step {
    /// Deleting a box advances the epoch, so it is there while the program is current.
    node: *const Node,
    instance: Arc<Instance>,
    /// It owns what its routines point to.
    _call: Arc<DspCall>,
    inputs: Range<usize>,
    words: Range<usize>,
}

struct Builder {
    format: Format,
    program: Program,
    /// The scratch buffers that it has taken, and those of them that hold nothing.
    scratch: Vec<*mut f32>,
    free: Vec<*mut f32>,
    /// What each outlet of the boxes so far carries.
    signals: FxHashMap<(NodeId, usize), Channels>,
}

impl Program {
    /// The lock must be held.
    pub fn new(
        world: &World,
        patch: &PatchState,
        format: Format,
        members: &[ChainMember],
        instance_of: impl Fn(&Node) -> Option<Arc<Instance>>,
    ) -> Self {
        let (program, scratch, free, signals) = Default::default();
        let mut builder = Builder { format, program, scratch, free, signals };
        let mut outputs = Vec::new();
        for member in members {
            let found = world.node(member.node).and_then(|node| Some((node, instance_of(node)?)));
            let Some((node, instance)) = found else { continue };
            let frame = Frame {
                cx: NodeContext { world, node },
                patch,
                instance: &instance,
                phase: Phase::DspMethod,
            };
            // SAFETY: an instance's object is null or alive.
            outputs = frame.enter(|| unsafe { builder.add(&frame, &member.inputs) });
        }
        let mut program = builder.program;
        for (start, channels) in outputs {
            program.outputs.extend(
                (0..channels).map(|it| start.wrapping_add(it * format.frames).cast_const()),
            );
            program.widths.push(channels);
        }
        Self { frames: format.frames, epoch: epochs::CHAINS.get(), ..program }
    }

    #[inline(always)]
    pub fn is_current(&self) -> bool {
        self.epoch == epochs::CHAINS.get()
    }

    pub fn instances(&self) -> impl Iterator<Item = &Instance> {
        self.steps.iter().map(|step| &*step.instance)
    }

    /// It must be current, and its patch shown. The last plan plays until a new one is ready, so `ports` may not fit.
    #[inline(always)]
    pub unsafe fn run(&mut self, world: &World, patch: &PatchState, ports: &mut Ports) {
        let frames = ports.frames();
        if (self.frames, self.inputs.len(), self.outputs.len())
            != (frames, ports.input_count(), ports.output_count())
        {
            return ports.silence();
        }
        // Asking each box in each block would bring its instance into the cache.
        let wires = epochs::WIRES.get();
        if self.plain_at != wires && !self.instances().any(|it| it.has_copies.get()) {
            self.plain_at = wires;
        }
        let (words, is_plain) = (self.chain.words.as_mut_ptr(), self.plain_at == wires);
        for Step { node, instance, inputs, words: own, .. } in &self.steps {
            for index in inputs.clone() {
                let buffer = slice::from_raw_parts_mut(self.inputs[index], frames);
                match ports.input(index).read() {
                    Samples::Constant(value) => buffer.fill(value),
                    Samples::Varying(chunks) => {
                        buffer.copy_from_slice(&chunks.as_flattened()[..frames])
                    }
                }
            }
            let frame = Frame {
                cx: NodeContext { world, node: &**node },
                patch,
                instance,
                phase: Phase::Perform,
            };
            let perform = || run_routines(words.add(own.start), words.add(own.end));
            if is_plain { frame::run_as(Some(&frame), perform) } else { frame.enter_shown(perform) }
        }
        for (index, &buffer) in self.outputs.iter().enumerate() {
            ports.output(index).samples().copy_from_slice(slice::from_raw_parts(buffer, frames));
        }
    }
}

#[inline(always)]
unsafe fn run_routines(mut next: *mut isize, end: *mut isize) {
    while next < end && !next.is_null() {
        next = transmute::<isize, Routine>(*next)(next);
    }
}

impl Builder {
    fn buffer(&mut self, channels: usize) -> *mut f32 {
        let (frames, chain) = (self.format.frames, &mut self.program.chain);
        if channels > 1 {
            return chain.add_buffer(Buffer::new(frames * channels));
        }
        self.free.pop().unwrap_or_else(|| {
            let index = self.scratch.len();
            self.scratch.push(SCRATCH.with(|all| {
                let all = all.entry(frames).or_default();
                all.resize_with(all.len().max(index + 1), || Buffer::new(frames));
                chain.add_buffer(all[index].clone())
            }));
            self.scratch[index]
        })
    }

    fn release(&mut self, buffer: *mut f32) {
        if self.scratch.contains(&buffer) && !self.free.contains(&buffer) {
            self.free.push(buffer);
        }
    }

    fn signal(&self, samples: *mut f32, channels: usize) -> CSignal {
        CSignal::new(samples, self.format.frames, channels, self.format.rate, self.format.overlap)
    }

    /// Gives what each of the box's signal outlets carries. A box with no object is silent.
    unsafe fn add(&mut self, frame: &Frame, inputs: &[ChainInput]) -> Vec<Channels> {
        let (node, object) = (frame.cx.node, frame.instance.object.get());
        let first = (self.program.inputs.len(), self.program.chain.words.len());
        let mut signals = self.input_signals(object, inputs);
        let mut shared = Vec::new();
        for (signal, input) in signals.iter().zip(inputs) {
            if let ChainInput::Outside { is_shared: true, .. } = input {
                shared.push(signal.samples);
            } else {
                self.release(signal.samples);
            }
        }
        let outlets =
            node.shape().outlets.iter().enumerate().filter(|(_, port)| port.0.is_signal());
        let outlets = Vec::from_iter(outlets.map(|(outlet, _)| outlet));
        // An object with no signal port still looks at the first signal for the block size.
        for _ in 0..outlets.len().max(inputs.is_empty().into()) {
            let buffer = self.buffer(1);
            signals.push(self.signal(buffer, 1));
        }
        shared.into_iter().for_each(|buffer| self.release(buffer));
        let conditions = Conditions {
            format: self.format,
            signals: signals.iter().map(|it| (it.samples, it.channels as usize)).collect(),
            is_wired: inputs.iter().map(|it| *it != ChainInput::Unwired).collect(),
            rebuilds: frame.cx.world.rebuilds(),
            epoch: None,
        };
        let call = dsp_call(frame, signals, conditions);
        let outputs = call.outputs[..outlets.len()].to_vec();
        self.signals.extend(outlets.into_iter().map(|it| (node.id, it)).zip(outputs.clone()));
        let Program { inputs, chain, steps, .. } = &mut self.program;
        chain.words.extend(&call.chain.words);
        let (inputs, words) = (first.0..inputs.len(), first.1..chain.words.len());
        steps.push(Step { node, instance: frame.instance.clone(), _call: call, inputs, words });
        outputs
    }

    unsafe fn input_signals(
        &mut self,
        object: *mut CObject,
        inputs: &[ChainInput],
    ) -> Vec<CSignal> {
        static ZERO: f32 = 0.0;
        let (frames, flags) =
            (self.format.frames, object.as_ref().map_or(0, |it| (*it.class).flags));
        let inlets = (!object.is_null()).then(|| inlets::all_of(object)).into_iter().flatten();
        let mut scalars = inlets.filter(|it| it.is_signal).map(|it| it.scalar.cast_const());
        let signal = |(index, input): (usize, &ChainInput)| {
            let scalar = scalars.next().filter(|it| !it.is_null()).unwrap_or(&ZERO).cast_mut();
            let as_scalar = if index == 0 { flag::SCALAR_FIRST_INLET } else { flag::SCALAR_INLETS };
            let (samples, channels) = match *input {
                ChainInput::Member { node, outlet }
                    if self.signals.contains_key(&(node, outlet)) =>
                {
                    self.signals[&(node, outlet)]
                }
                ChainInput::Outside { channels, .. } => {
                    let start = self.buffer(channels);
                    self.program
                        .inputs
                        .extend((0..channels).map(|channel| start.add(channel * frames)));
                    (start, channels)
                }
                _ if flags & as_scalar != 0 => {
                    return CSignal { frames: 1, is_scalar: 1, ..self.signal(scalar, 1) };
                }
                _ => {
                    let start = self.buffer(1);
                    let words = [filler(frames) as usize, scalar as usize, start as usize, frames];
                    self.program.chain.words.extend(words.map(|word| word as isize));
                    (start, 1)
                }
            };
            self.signal(samples, channels)
        };
        inputs.iter().enumerate().map(signal).collect()
    }
}

/// Calls the box's `dsp` method, or reuses the last call if its conditions are the same.
unsafe fn dsp_call(frame: &Frame, signals: Vec<CSignal>, conditions: Conditions) -> Arc<DspCall> {
    let (instance, object) = (frame.instance, frame.instance.object.get());
    let epoch = || instance.has_names.get().then(|| epochs::CHAINS.get());
    let conditions = Conditions { epoch: epoch(), ..conditions };
    let last = instance.dsp_call.borrow().clone();
    if let Some(call) = last.filter(|it| it.conditions == conditions) {
        return call;
    }
    let (mut chain, frames) = (Chain::default(), conditions.format.frames);
    let mut signals = Vec::from_iter(signals.into_iter().map(|it| chain.add_signal(it)));
    let method = object.as_ref().and_then(|it| (*it.class).method(dsp_selector()));
    if let Some(method) = method {
        let outer = frame.patch.chain.replace(Some(chain));
        transmute::<Function, DspMethod>(method.function)(object, signals.as_mut_ptr());
        chain = frame.patch.chain.replace(outer).unwrap_or_default();
    }
    let output = |signal: &*mut CSignal| {
        let CSignal { samples, frames: length, channels, .. } = **signal;
        if method.is_some() && !samples.is_null() && channels > 0 && length as usize == frames {
            (samples, channels as usize)
        } else {
            (chain.add_buffer(Buffer::new(frames)), 1)
        }
    };
    let outputs = signals[conditions.is_wired.len()..].iter().map(output).collect();
    let call = Arc::new(DspCall {
        conditions: Conditions { epoch: epoch(), ..conditions },
        chain,
        outputs,
    });
    instance.dsp_call.replace(method.map(|_| call.clone()));
    call
}

/// The routine that fills a buffer with an inlet's scalar.
fn filler(frames: usize) -> Routine {
    #[inline(always)]
    unsafe extern "C" fn fill_block(words: *mut isize) -> *mut isize {
        (*words.add(2) as *mut [f32; BLOCK]).write([*(*words.add(1) as *const f32); BLOCK]);
        words.add(4)
    }
    #[cfg(target_arch = "x86_64")]
    if frames == BLOCK && is_x86_feature_detected!("avx") {
        #[target_feature(enable = "avx")]
        unsafe extern "C" fn fill_block_with_avx(words: *mut isize) -> *mut isize {
            fill_block(words)
        }
        return fill_block_with_avx;
    }
    if frames == BLOCK { fill_block } else { signals::scalarcopy_perform }
}
