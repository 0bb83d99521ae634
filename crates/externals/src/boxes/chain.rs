//! Calls an object's `dsp` method, and runs the routines that it has added.

use super::layout::{InletBuffer, Layout};
use super::lifetime::{SIGNAL_FREES, dsp_selector};
use crate::abi::{CObject, CSignal, Function};
use crate::api::inlets;
use crate::api::signals::Routine;
use crate::buffer::Buffer;
use crate::frame::Frame;
use crate::instance::Chain;
use santoor_dsp::{BLOCK, Samples};
use santoor_exec::pool::Ports;
use santoor_runtime::signal::Format;
use std::mem::transmute;
use std::slice;
use std::sync::atomic::Ordering::Relaxed;

/// Gives the channels of each signal outlet, or `None` if the box has no object.
pub fn rebuild(frame: &Frame, layout: &Layout) -> Option<Vec<usize>> {
    type Dsp = unsafe extern "C" fn(*mut CObject, *mut *mut CSignal);
    // SAFETY: the object is alive, and its `dsp` method takes a signal for each signal inlet and then each outlet.
    frame.enter(|| unsafe {
        let (instance, object) = (frame.instance, frame.instance.object.get());
        instance.is_chain_stale.set(false);
        let frees_seen = SIGNAL_FREES.load(Relaxed);
        let _last = instance.chain.replace(Chain { frees_seen, ..Chain::default() });
        let method = object.as_ref().and_then(|it| (*it.class).method(dsp_selector()))?;
        let mut signals = instance.chain.borrow_mut().add_signals(object, layout);
        transmute::<Function, Dsp>(method.function)(object, signals.as_mut_ptr());
        instance.is_chain_stale.set(false);
        let (mut chain, outlets) = (instance.chain.borrow_mut(), &signals[layout.inlets.len()..]);
        let add = |(signal, outlet): (&*mut CSignal, &super::layout::OutletBuffer)| {
            chain.add_output(&**signal, outlet.is_direct.then(|| outlet.buffer.start()))
        };
        Some(outlets.iter().zip(&layout.outlets).map(add).collect())
    })
}

impl Chain {
    unsafe fn add_signals(&mut self, object: *mut CObject, layout: &Layout) -> Vec<*mut CSignal> {
        static ZERO: f32 = 0.0;
        let Format { frames, rate, overlap } = layout.format;
        self.frames = frames;
        let signal = |samples, channels| CSignal::new(samples, frames, channels, rate, overlap);
        let mut scalars =
            inlets::all_of(object).filter(|it| it.is_signal).map(|it| it.scalar.cast_const());
        let mut signals = Vec::new();
        for &InletBuffer { channels, ref buffer, is_direct } in &layout.inlets {
            let scalar = scalars.next().filter(|it| !it.is_null()).unwrap_or(&ZERO);
            let Some(start) = buffer.clone().map(|buffer| self.add_buffer(buffer)) else {
                signals.push(CSignal { frames: 1, is_scalar: 1, ..signal(scalar.cast_mut(), 1) });
                continue;
            };
            if channels == 0 {
                self.words.extend(
                    [filler(frames) as usize, scalar as usize, start as usize, frames]
                        .map(|it| it as isize),
                );
            }
            let copied = (0..channels).filter(|_| !is_direct);
            self.inputs.extend(
                copied.map(|channel| (self.port_counts.0 + channel, start.add(channel * frames))),
            );
            self.port_counts.0 += channels;
            signals.push(signal(start, channels.max(1)));
        }
        // An object with no signal port still looks at the first signal for the block size.
        let spare = (layout.inlets.len() + layout.outlets.len() == 0).then(|| Buffer::new(frames));
        for buffer in layout.outlets.iter().map(|it| it.buffer.clone()).chain(spare) {
            signals.push(signal(self.add_buffer(buffer), 1));
        }
        signals.into_iter().map(|signal| self.add_signal(signal)).collect()
    }

    /// Gives its channels. One that the object has not set up is silent. `direct` is where the next box reads it.
    unsafe fn add_output(&mut self, signal: &CSignal, direct: Option<*mut f32>) -> usize {
        let (stride, mut start, mut channels) =
            (signal.frames as usize, signal.samples, signal.channels as usize);
        if start.is_null() || channels == 0 || stride < self.frames {
            (start, channels) = (self.add_buffer(Buffer::new(self.frames)), 1);
        }
        let copied = (0..channels).filter(|_| direct != Some(start));
        self.outputs.extend(
            copied.map(|it| (self.port_counts.1 + it, start.add(it * stride).cast_const())),
        );
        self.port_counts.1 += channels;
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
        let frames = ports.frames();
        if (self.frames, self.port_counts) != (frames, (ports.input_count(), ports.output_count()))
        {
            return ports.silence();
        }
        for &(index, buffer) in &self.inputs {
            let buffer = slice::from_raw_parts_mut(buffer, frames);
            match ports.input(index).read() {
                Samples::Constant(value) => buffer.fill(value),
                Samples::Varying(chunks) => {
                    buffer.copy_from_slice(&chunks.as_flattened()[..frames])
                }
            }
        }
        let words = self.words.as_mut_ptr_range();
        let mut next = words.start;
        while words.contains(&next) {
            next = transmute::<isize, Routine>(*next)(next);
        }
        for &(index, buffer) in &self.outputs {
            ports.output(index).samples().copy_from_slice(slice::from_raw_parts(buffer, frames));
        }
    }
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
    if frames == BLOCK { fill_block } else { crate::api::signals::scalarcopy_perform }
}
