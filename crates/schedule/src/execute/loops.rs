//! Runs the loops of canvases with small blocks. Each gets the fastest form that its feedback allows in this block.
//!
//! | The shortest feedback | Form |
//! |---|---|
//! | A delay line, of eight frames or more | Its steps run on as many frames as that, rounded down to a power of two |
//! | Up to four frames | Its recurrence runs frame by frame, with like loops in lanes |
//! | Any other, or a box has no recurrence | Its steps run once for each block of its canvas |

use super::per_frame::Objects;
use super::steps::Run;
use crate::graph::Loop;
use crate::plan::{Loops, Program};
use arrayvec::ArrayVec;
use santoor_dsp::LANES;
use santoor_exec::pool::{AllPorts, Input, Ports};
use santoor_runtime::prelude::NodeContext;

/// Steps are faster on more frames than this.
const MAX_BY_FRAME: usize = 4;

impl Loops {
    #[inline(never)]
    pub fn run(&mut self, run: &Run, count: u64, all_ports: AllPorts) {
        let (telemetry, mut lanes) = (&run.world.telemetry, ArrayVec::<_, LANES>::new());
        let mut voices = ArrayVec::<_, LANES>::new();
        for (lane, mut ports) in all_ports {
            let own = &mut self.all[lane];
            let frames = own.frames_at_once(run, &ports);
            // Only steps leave the signal of each wire where a tap can read it.
            if frames <= MAX_BY_FRAME
                && telemetry.tapped_signal.get().is_none()
                && own
                    .per_frame
                    .as_ref()
                    .is_some_and(|it| it.gates.iter().all(|&gate| run.open[gate]))
            {
                lanes.push(lane);
                voices.push(ports);
            } else {
                own.inside.run_in_parts(run, count, frames, &mut ports);
            }
        }
        let forms: ArrayVec<_, LANES> =
            lanes.iter().filter_map(|&lane| self.all[lane].per_frame.as_ref()).collect();
        let Some(first) = forms.first() else { return };
        let started = telemetry.start_timing();
        let mut objects = Objects::new(run.world, self.all[0].inside.format, &forms);
        objects.look_up();
        self.machine.run(run.world.simd(), &first.program, &mut voices, &mut objects);
        if let Some(started) = started {
            telemetry
                .charge(lanes.iter().map(|&lane| self.all[lane].inside.steps[0].nodes[0]), started);
        }
    }
}

impl Loop<Program> {
    #[inline]
    fn frames_at_once(&self, run: &Run, ports: &Ports) -> usize {
        let (world, format) = (run.world, &self.inside.format);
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

/// NaN and negative numbers count as 0.
#[inline]
fn least(input: Input) -> f32 {
    // Positive floats have the order of their bits, and integers are compared a vector at a time.
    let bits = |&sample: &f32| if sample > 0.0 { sample.to_bits() as i32 } else { 0 };
    let varying = || input.samples().iter().map(bits).fold(i32::MAX, i32::min);
    input.constant().unwrap_or_else(|| f32::from_bits(varying() as u32))
}

impl Program {
    /// Computes an outer block, `length` frames at a time.
    fn run_in_parts(&mut self, run: &Run, count: u64, length: usize, ports: &mut Ports) {
        self.pool.set_frames(length);
        let (frames, block_bits) = (ports.frames(), self.format.frames.ilog2());
        for part in (0..frames).step_by(length).map(|start| start..start + length) {
            for &(input, slot) in &self.inputs {
                match ports.input(input).constant() {
                    Some(value) => self.pool.set_constant(slot, value),
                    None => copy(
                        &ports.input(input).samples()[part.clone()],
                        self.pool.output(slot).samples(),
                    ),
                }
            }
            self.run(run, (count * frames as u64 + part.start as u64) >> block_bits);
            for (output, &slot) in self.results.iter().enumerate() {
                let (result, out) = (self.pool.input(slot), ports.output(output));
                match result.constant().filter(|_| length == frames) {
                    Some(value) => out.set_constant(value),
                    None => copy(result.samples(), &mut out.samples()[part.clone()]),
                }
            }
        }
    }
}

#[inline(always)]
fn copy(from: &[f32], to: &mut [f32]) {
    match (from, to) {
        ([from], [to]) => *to = *from,
        (from, to) => to.copy_from_slice(from),
    }
}
