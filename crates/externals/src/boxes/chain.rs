//! Calls an object's `dsp` method, and runs the routines that it has added.
//!
//! The object gets buffers of its own, which are shared between inlets and outlets as Pd would share them. Some externals
//! work only so: they write to an input, or leave an output as they found it.

use super::lifetime::{SIGNAL_FREES, dsp_selector};
use crate::abi::{CObject, CSignal, Function, flag};
use crate::api::signals::Routine;
use crate::api::{inlets, outlets};
use crate::frame::{Frame, Phase};
use crate::instance::Chain;
use santoor_dsp::Samples;
use santoor_exec::pool::Ports;
use santoor_runtime::signal::{Format, InletWire};
use std::mem::transmute;
use std::ptr::null_mut;
use std::slice;
use std::sync::atomic::Ordering::Relaxed;

/// What the planner has found at a box.
pub struct Layout {
    pub format: Format,
    pub wires: Vec<InletWire>,
}

/// Gives the channels of each signal outlet, or `None` if the box has no object.
pub fn rebuild(frame: &Frame, layout: &Layout) -> Option<Vec<usize>> {
    let frame = Frame { phase: Phase::DspMethod, ..*frame };
    // SAFETY: the object is alive, and its `dsp` method takes a signal for each signal inlet and then each outlet.
    frame.enter(|| unsafe {
        let (instance, object) = (frame.instance, frame.instance.object.get());
        let method = object.as_ref().and_then(|it| (*it.class).method(dsp_selector()))?;
        let mut chain = Chain { frames: layout.format.frames, ..Chain::default() };
        let (mut signals, outlets) = add_signals(&mut chain, object, layout);
        let _old = instance.chain.replace(chain);
        type Dsp = unsafe extern "C" fn(*mut CObject, *mut *mut CSignal);
        transmute::<Function, Dsp>(method.function)(object, signals.as_mut_ptr());
        instance.is_chain_stale.set(false);
        let mut chain = instance.chain.borrow_mut();
        chain.frees_seen = SIGNAL_FREES.load(Relaxed);
        Some(signals[outlets].iter().map(|signal| chain.add_output(&**signal)).collect())
    })
}

/// Also says which of them are the outlets'.
unsafe fn add_signals(
    chain: &mut Chain,
    object: *mut CObject,
    layout: &Layout,
) -> (Vec<*mut CSignal>, std::ops::Range<usize>) {
    static ZERO: f32 = 0.0;
    let (Format { frames, rate, overlap }, class) = (layout.format, &*(*object).class);
    let signal = |samples, channels| CSignal::new(samples, frames, channels, rate, overlap);
    let (mut signals, mut reusable) = (Vec::new(), Vec::new());
    for (inlet, wire) in inlets::all_of(object).filter(|it| it.is_signal).zip(&layout.wires) {
        let scalar = if inlet.scalar.is_null() { &raw const ZERO } else { inlet.scalar };
        let stays_scalar =
            if signals.is_empty() { flag::SCALAR_FIRST_INLET } else { flag::SCALAR_INLETS };
        if wire.channels == 0 && class.has(stays_scalar) {
            signals.push(chain.add_signal(CSignal {
                frames: 1,
                is_scalar: 1,
                ..signal(scalar.cast_mut(), 1)
            }));
            continue;
        }
        let buffer = chain.add_buffer(frames * wire.channels.max(1));
        chain.inputs.extend((0..wire.channels).map(|channel| buffer.add(channel * frames)));
        chain.scalars.extend((wire.channels == 0).then_some((scalar, buffer)));
        reusable.extend((wire.channels <= 1 && !wire.is_shared).then_some(buffer));
        signals.push(chain.add_signal(signal(buffer, wire.channels.max(1))));
    }
    let first = signals.len();
    for _ in outlets::kinds_of(object).filter(|is_signal| *is_signal) {
        let new = if class.has(flag::MULTICHANNEL) {
            signal(null_mut(), 0)
        } else {
            signal(reusable.pop().unwrap_or_else(|| chain.add_buffer(frames)), 1)
        };
        signals.push(chain.add_signal(new));
    }
    let outlets = first..signals.len();
    // An object with no signal port still looks here for the block size.
    let spare = chain.add_buffer(frames);
    signals.push(chain.add_signal(signal(spare, 1)));
    (signals, outlets)
}

impl Chain {
    /// Gives its channels. One that the object has not set up is silent.
    unsafe fn add_output(&mut self, signal: &CSignal) -> usize {
        let (stride, channels) = (signal.frames as usize, signal.channels as usize);
        if signal.samples.is_null() || channels == 0 || stride < self.frames {
            let silence = self.add_buffer(self.frames);
            self.outputs.push(silence);
            return 1;
        }
        self.outputs
            .extend((0..channels).map(|channel| signal.samples.add(channel * stride).cast_const()));
        channels
    }

    /// As in Pd, freeing a signal object renews every chain, since any may point into it.
    #[inline(always)]
    pub fn is_current(&self) -> bool {
        self.frees_seen == SIGNAL_FREES.load(Relaxed)
    }

    /// The last plan plays until a new one is ready, so `ports` may not fit.
    #[inline(always)]
    pub unsafe fn run(&mut self, ports: &mut Ports) {
        let frames = self.frames;
        if frames != ports.frames() || self.outputs.len() != ports.output_count() {
            return ports.silence();
        }
        for (&buffer, input) in self.inputs.iter().zip(ports.inputs()) {
            let buffer = slice::from_raw_parts_mut(buffer, frames);
            match input.read() {
                Samples::Constant(value) => buffer.fill(value),
                Samples::Varying(chunks) => {
                    buffer.copy_from_slice(&chunks.as_flattened()[..frames])
                }
            }
        }
        for &(scalar, buffer) in &self.scalars {
            slice::from_raw_parts_mut(buffer, frames).fill(*scalar);
        }
        let words = self.words.as_mut_ptr_range();
        let mut next = words.start;
        while words.contains(&next) {
            next = transmute::<isize, Routine>(*next)(next);
        }
        for (index, &buffer) in self.outputs.iter().enumerate() {
            ports.output(index).samples().copy_from_slice(slice::from_raw_parts(buffer, frames));
        }
    }
}
