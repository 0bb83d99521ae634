//! Runs recursive filters sample by sample. Each sample needs the one before, so the lanes of a
//! vector hold different filters at the same moment instead of different moments.
//!
//! A filter is written once, over [`Real`]. It uses no fused multiply-add: at low cutoffs the
//! rounding decides where a filter settles, and that must be where Pd's does.

use super::pool::Ports;
pub use super::real::Real;
use super::real::Vectors;
use super::transpose::{self, Quad};
use super::vector::*;
use super::{BLOCK, LANES};
use arrayvec::ArrayVec;
use std::cell::Cell;
use std::marker::PhantomData;

/// Fewer filters than this are faster one by one than transposed into lanes.
const MIN_LANES: usize = 3;
const QUADS: usize = BLOCK / 4;

/// A filter with `I` inputs, `O` outputs, `C` coefficients and `M` samples of memory.
pub trait Recursion<const I: usize, const O: usize, const C: usize, const M: usize> {
    /// Works out the coefficients of one moment from any input but the first. While those inputs
    /// are constant, it is called once a block.
    #[inline(always)]
    fn tune<R: Real>(_inputs: [R; I], settings: [R; C]) -> [R; C] {
        settings
    }

    fn step<R: Real>(inputs: [R; I], coefficients: &[R; C], memory: &mut [R; M]) -> [R; O];
}

/// One filter's part in a block.
struct Job<'a, const I: usize, const O: usize, const C: usize, const M: usize> {
    inputs: [&'a [f32]; I],
    outputs: [&'a [Cell<Quad>]; O],
    settings: [f32; C],
    memory: &'a Cell<[f32; M]>,
    /// Whether all inputs but the first are constant.
    is_steady: bool,
}

/// Collects the filters of a batch, to run them together.
pub struct Jobs<'a, F, const I: usize, const O: usize, const C: usize, const M: usize> {
    waiting: ArrayVec<Job<'a, I, O, C, M>, LANES>,
    is_read: [bool; O],
    filter: PhantomData<F>,
}

impl<'a, F: Recursion<I, O, C, M>, const I: usize, const O: usize, const C: usize, const M: usize>
    Jobs<'a, F, I, O, C, M>
{
    #[inline(always)]
    pub fn new() -> Self {
        Self { waiting: ArrayVec::new(), is_read: [true; O], filter: PhantomData }
    }

    #[inline(always)]
    pub fn add(&mut self, ports: Ports<'a>, settings: [f32; C], memory: &'a Cell<[f32; M]>) {
        for (output, is_read) in self.is_read.iter_mut().enumerate() {
            *is_read = ports.is_read(output);
        }
        match Self::awake(ports, settings, memory) {
            Some(job) if job.inputs[0].len() < BLOCK => Self::run_one(&job),
            Some(job) => self.waiting.push(job),
            None => {}
        }
    }

    /// For a filter whose vector form would not be accurate enough.
    #[inline(always)]
    pub fn run_alone(&self, ports: Ports<'a>, settings: [f32; C], memory: &'a Cell<[f32; M]>) {
        Self::awake(ports, settings, memory).inspect(Self::run_one);
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S) {
        if self.waiting.len() < MIN_LANES {
            self.waiting.iter().for_each(Self::run_one);
        } else if self.waiting.iter().all(|job| job.is_steady) {
            self.run_in_lanes::<S, true>(simd);
        } else {
            self.run_in_lanes::<S, false>(simd);
        }
    }

    /// A filter sleeps when its inputs are constant and a step changes nothing, which is exact.
    #[inline(always)]
    fn awake(
        mut ports: Ports<'a>,
        settings: [f32; C],
        memory: &'a Cell<[f32; M]>,
    ) -> Option<Job<'a, I, O, C, M>> {
        let (mut moment, mut is_steady) = ([0.0; I], true);
        for (index, value) in moment.iter_mut().enumerate().skip(1) {
            let constant = ports.input(index).constant();
            *value = constant.unwrap_or(0.0);
            is_steady &= constant.is_some();
        }
        if is_steady && let Some(value) = ports.input(0).constant() {
            moment[0] = value;
            let mut next = memory.get();
            let results = F::step(moment, &F::tune(moment, settings), &mut next);
            if next == memory.get() {
                for (output, value) in results.into_iter().enumerate() {
                    ports.output(output).set_constant(value);
                }
                return None;
            }
        }
        let mut inputs = [&[][..]; I];
        for (index, input) in inputs.iter_mut().enumerate() {
            *input = ports.input(index).samples();
        }
        Some(Job { inputs, outputs: ports.into_cells(), settings, memory, is_steady })
    }

    fn run_one(job: &Job<I, O, C, M>) {
        let moment = |frame: usize| job.inputs.map(|input| input[frame]);
        let (mut memory, mut coefficients) = (job.memory.get(), job.settings);
        for frame in 0..job.inputs[0].len() {
            if frame == 0 || !job.is_steady {
                coefficients = F::tune(moment(frame), job.settings);
            }
            let results = F::step(moment(frame), &coefficients, &mut memory);
            for (output, value) in job.outputs.iter().zip(results) {
                output[frame / 4].as_array_of_cells()[frame % 4].set(value);
            }
        }
        job.memory.set(memory.map(super::flush));
    }

    /// Spare lanes repeat the last filter, and so write the same samples to the same place.
    #[inline(always)]
    fn run_in_lanes<S: Simd, const STEADY: bool>(&self, simd: S) {
        let Some(last) = self.waiting.last() else { return };
        let mut jobs = [last; LANES];
        jobs.iter_mut().zip(&self.waiting).for_each(|(lane, job)| *lane = job);
        let zero = Vectors([splat(simd, 0.0)]);
        let (mut settings, mut memory, mut moment) = ([zero; C], [zero; M], [zero; I]);
        for (lane, job) in jobs.iter().enumerate() {
            for (all, value) in settings.iter_mut().zip(job.settings) {
                all.0[0][lane] = value;
            }
            for (all, value) in memory.iter_mut().zip(job.memory.get()) {
                all.0[0][lane] = value;
            }
            for (all, input) in moment.iter_mut().zip(job.inputs).skip(1).filter(|_| STEADY) {
                all.0[0][lane] = input[0];
            }
        }
        if STEADY {
            settings = F::tune(moment, settings);
        }
        let varying = if STEADY { 1 } else { I };
        for block in 0..last.inputs[0].len() / BLOCK {
            let mut inputs = [[&last.inputs[0].as_chunks::<BLOCK>().0[block]; LANES]; I];
            let mut outputs = [[&last.outputs[0].as_chunks::<QUADS>().0[block]; LANES]; O];
            for (lane, job) in jobs.iter().enumerate() {
                for (all, input) in inputs.iter_mut().zip(job.inputs).take(varying) {
                    all[lane] = &input.as_chunks().0[block];
                }
                for (all, output) in outputs.iter_mut().zip(job.outputs) {
                    all[lane] = &output.as_chunks().0[block];
                }
            }
            for quad in 0..QUADS {
                let mut heard = spread(simd, moment);
                for index in 0..varying {
                    heard[index] = gather(simd, &inputs[index], quad);
                }
                let tuned = spread(simd, settings);
                let tuned = if STEADY { tuned } else { F::tune(heard, tuned) };
                let mut results = spread(simd, [zero; O]);
                // Written out, because as a loop it keeps its vectors in memory.
                Self::step_at::<S, 0>(heard, tuned, &mut memory, &mut results);
                Self::step_at::<S, 1>(heard, tuned, &mut memory, &mut results);
                Self::step_at::<S, 2>(heard, tuned, &mut memory, &mut results);
                Self::step_at::<S, 3>(heard, tuned, &mut memory, &mut results);
                for (index, results) in results.into_iter().enumerate() {
                    if index == 0 || self.is_read[index] {
                        scatter(results, &outputs[index], quad);
                    }
                }
            }
        }
        for values in &mut memory {
            *values = values.flushed();
        }
        for (lane, job) in self.waiting.iter().enumerate().take(LANES) {
            job.memory.set(std::array::from_fn(|index| memory[index].0[0][lane]));
        }
    }

    #[inline(always)]
    fn step_at<S: Simd, const MOMENT: usize>(
        inputs: [Moments<S>; I],
        coefficients: [Moments<S>; C],
        memory: &mut [Vectors<S, 1>; M],
        results: &mut [Moments<S>; O],
    ) {
        let (mut heard, mut tuned) = ([memory[0]; I], [memory[0]; C]);
        for (one, all) in heard.iter_mut().zip(inputs) {
            one.0 = [all.0[MOMENT]];
        }
        for (one, all) in tuned.iter_mut().zip(coefficients) {
            one.0 = [all.0[MOMENT]];
        }
        for (all, one) in results.iter_mut().zip(F::step(heard, &tuned, memory)) {
            all.0[MOMENT] = one.0[0];
        }
    }
}

/// Four moments of sixteen filters.
type Moments<S> = Vectors<S, 4>;

#[inline(always)]
fn spread<S: Simd, const N: usize>(simd: S, values: [Vectors<S, 1>; N]) -> [Moments<S>; N] {
    let mut moments = [Vectors([splat(simd, 0.0); 4]); N];
    for (moments, Vectors([value])) in moments.iter_mut().zip(values) {
        moments.0 = [value; 4];
    }
    moments
}

#[inline(always)]
fn gather<S: Simd>(simd: S, blocks: &[&[f32; BLOCK]; LANES], quad: usize) -> Moments<S> {
    let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
    for (run, block) in runs.iter_mut().zip(blocks) {
        *run = &block.as_chunks().0[quad];
    }
    Vectors(transpose::to_lanes(simd, runs))
}

#[inline(always)]
fn scatter<S: Simd>(moments: Moments<S>, blocks: &[&[Cell<Quad>; QUADS]; LANES], quad: usize) {
    for (run, block) in transpose::to_runs(moments.0).iter().zip(blocks) {
        block[quad].set(run.to_array());
    }
}
