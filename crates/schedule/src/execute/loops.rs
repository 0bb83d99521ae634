//! Runs the loops of canvases with small blocks. Each gets the fastest form that its feedback allows in this block,
//! and like loops that get the same one run together.
//!
//! | The shortest feedback | Form |
//! |---|---|
//! | A delay line, of eight frames or more | Its steps run on as many frames as that, rounded down to a power of two |
//! | Up to four frames | Its recurrence runs frame by frame, with a loop in each lane |
//! | Any other, or a box has no recurrence | Its steps run once for each block of its canvas |

use super::steps::Run;
use super::{per_frame, taps};
use crate::graph::Feedback;
use crate::plan::{Loops, Program};
use santoor_dsp::BLOCK;
use santoor_exec::pool::{Input, Pool, Ports, Wiring};
use santoor_runtime::World;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::Format;

/// Steps are faster on more frames than this.
const MAX_BY_FRAME: usize = 4;

impl Loops {
    #[inline(never)]
    pub fn run(&mut self, run: &Run, count: u64, pool: &mut Pool, wiring: &Wiring, on: u32) {
        let format = self.in_parts.format;
        // Only steps leave the signal of each wire where a tap can read it.
        let tapped = if run.world.telemetry.taps_signals() {
            taps::tapped_lanes(&self.in_parts.taps, run.world)
        } else {
            0
        };
        // A bit for each loop. Those that run in steps are sorted by the logarithm of their frames.
        let (mut by_frame, mut in_steps) = (0, [0; BLOCK.ilog2() as usize + 1]);
        for (lane, ports) in pool.open::<false>(wiring, on) {
            let feedback = &self.feedback[lane];
            let frames = feedback.frames_at_once(run.world, &format, &ports);
            if frames <= MAX_BY_FRAME
                && tapped >> lane & 1 == 0
                && let Some(form) = &feedback.per_frame
                && form.gates.iter().all(|&gate| run.open[gate])
            {
                by_frame |= 1 << lane;
            } else {
                in_steps[frames.ilog2() as usize] |= 1 << lane;
            }
        }
        if by_frame != 0 {
            per_frame::run(self, run.world, pool.open::<false>(wiring, by_frame));
        }
        for (bits, lanes) in in_steps.into_iter().enumerate().filter(|(_, lanes)| *lanes != 0) {
            let whole = self.at_once.as_mut().filter(|_| 1 << bits == BLOCK);
            let program = whole.unwrap_or(&mut self.in_parts);
            program.pool.set_frames(1 << bits);
            program.lanes = lanes;
            program.run_in_parts(run, count, pool, wiring);
        }
    }
}

impl Feedback {
    #[inline]
    fn frames_at_once(&self, world: &World, format: &Format, ports: &Ports) -> usize {
        let Some(readers) = &self.delay_readers else { return format.frames };
        let limit = |&(id, input): &(_, usize)| {
            let node = world.node(id)?;
            let cx = NodeContext { world, node };
            Some(node.object()?.signal()?.max_run_ahead(&cx, format, least(ports.input(input))))
        };
        let frames = readers.iter().filter_map(limit).fold(ports.frames(), usize::min);
        1 << frames.max(format.frames).ilog2()
    }
}

/// Of a signal that varies, NaN and negative numbers count as 0.
#[inline]
fn least(input: Input) -> f32 {
    let lesser = |one: f32, other: f32| if one < other { one } else { other };
    input.constant().unwrap_or_else(|| {
        // Four at a time, which the compiler makes a vector.
        let (quads, rest) = input.samples().as_chunks::<4>();
        let positive = |sample: f32| if sample > 0.0 { sample } else { 0.0 };
        let lows = quads.iter().fold([f32::MAX; 4], |lows, quad| {
            std::array::from_fn(|lane| lesser(lows[lane], positive(quad[lane])))
        });
        lows.into_iter().chain(rest.iter().copied().map(positive)).fold(f32::MAX, lesser)
    })
}

impl Program {
    /// Computes a block of the program around it, as many frames at a time as its pool is set to.
    fn run_in_parts(&mut self, run: &Run, count: u64, outer: &mut Pool, wiring: &Wiring) {
        let (frames, length, (inputs, outputs)) =
            (outer.frames(), self.pool.frames(), wiring.shape());
        let mut start = 0;
        while start < frames {
            for (lane, ports) in outer.open::<false>(wiring, self.lanes) {
                for (input, &slot) in ports.inputs().zip(&self.inputs[lane * inputs..]) {
                    match input.constant() {
                        Some(value) => self.pool.set_constant(slot, value),
                        None => copy(
                            &input.samples()[start..][..length],
                            self.pool.output(slot).samples(),
                        ),
                    }
                }
            }
            self.run(run, (count * frames as u64 + start as u64) >> self.format.frames.ilog2());
            for (lane, mut ports) in outer.open::<false>(wiring, self.lanes) {
                for (output, &slot) in self.results[lane * outputs..][..outputs].iter().enumerate()
                {
                    let (result, out) = (self.pool.input(slot), ports.output(output));
                    match result.constant().filter(|_| length == frames) {
                        Some(value) => out.set_constant(value),
                        None => copy(result.samples(), &mut out.samples()[start..][..length]),
                    }
                }
            }
            start += length;
        }
    }
}

/// The call of `memcpy` would cost more than a short copy.
#[inline(always)]
fn copy(from: &[f32], to: &mut [f32]) {
    match from.len() {
        1 => to[..1].copy_from_slice(from),
        8 => to[..8].copy_from_slice(from),
        16 => to[..16].copy_from_slice(from),
        _ => to.copy_from_slice(from),
    }
}
