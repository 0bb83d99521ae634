//! Runs recursive filters sample by sample. Each sample needs the one before, so the lanes of a
//! vector hold different filters at the same moment instead of different moments.
//!
//! A filter is written once, over [`Real`]. It uses no fused multiply-add: at low cutoffs the
//! rounding decides where a filter settles, and that must be where Pd's does.

use super::pool::Ports;
use super::vector::{self, *};
use super::{LANES, cosine};
use arrayvec::ArrayVec;
use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::{Add, Mul, Sub};

/// Fewer filters than this are faster one by one than transposed into lanes.
const MIN_LANES: usize = 3;

/// One sample, or one of each of sixteen filters.
pub trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Mul<f32, Output = Self>
{
    /// A constant of the same shape.
    fn like(self, value: f32) -> Self;
    fn at_least(self, floor: Self) -> Self;
    fn at_most(self, ceiling: Self) -> Self;
    fn flushed(self) -> Self;

    /// Cosine and sine of this many turns.
    fn rotation(self) -> (Self, Self);

    #[inline(always)]
    fn within_unit(self) -> Self {
        self.at_least(self.like(0.0)).at_most(self.like(1.0))
    }
}

impl Real for f32 {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        if self > floor { self } else { floor }
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        if self < ceiling { self } else { ceiling }
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        super::flush(self)
    }

    #[inline(always)]
    fn rotation(self) -> (Self, Self) {
        cosine::rotation_by_table(self)
    }
}

impl<S: Simd> Real for Floats<S> {
    #[inline(always)]
    fn like(self, value: f32) -> Self {
        splat(self.simd, value)
    }

    #[inline(always)]
    fn at_least(self, floor: Self) -> Self {
        self.max(floor)
    }

    #[inline(always)]
    fn at_most(self, ceiling: Self) -> Self {
        self.min(ceiling)
    }

    #[inline(always)]
    fn flushed(self) -> Self {
        vector::flush(self)
    }

    #[inline(always)]
    fn rotation(self) -> (Self, Self) {
        cosine::rotation(self)
    }
}

/// A filter with `I` inputs, `O` outputs, `C` coefficients and `M` samples of memory.
pub trait Recursion<const I: usize, const O: usize, const C: usize, const M: usize> {
    fn step<R: Real>(inputs: [R; I], coefficients: &[R; C], memory: &mut [R; M]) -> [R; O];
}

/// One filter's part in a block.
pub struct Job<'a, const C: usize, const M: usize> {
    pub ports: Ports<'a>,
    pub coefficients: [f32; C],
    pub memory: &'a Cell<[f32; M]>,
    /// Set where the vector form would not be accurate enough.
    pub runs_alone: bool,
}

/// Collects the filters of a batch, to run them together.
pub struct Jobs<'a, F, const I: usize, const O: usize, const C: usize, const M: usize> {
    waiting: ArrayVec<Job<'a, C, M>, LANES>,
    frames: usize,
    filter: PhantomData<F>,
}

impl<'a, F: Recursion<I, O, C, M>, const I: usize, const O: usize, const C: usize, const M: usize>
    Jobs<'a, F, I, O, C, M>
{
    #[inline(always)]
    pub fn new(frames: usize) -> Self {
        Self { waiting: ArrayVec::new(), frames, filter: PhantomData }
    }

    #[inline(always)]
    pub fn add(&mut self, mut job: Job<'a, C, M>) {
        if rests::<F, I, O, C, M>(&mut job) {
            return;
        }
        if job.runs_alone || self.frames < LANES {
            run_one::<F, I, O, C, M>(&mut job);
        } else {
            self.waiting.push(job);
        }
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S) {
        if self.waiting.len() >= MIN_LANES {
            run_in_lanes::<F, S, I, O, C, M>(simd, self.frames, &mut self.waiting);
        } else {
            self.waiting.iter_mut().for_each(run_one::<F, I, O, C, M>);
        }
    }
}

/// A filter sleeps when its inputs are constant and a step changes nothing, which is exact.
#[inline(always)]
fn rests<
    F: Recursion<I, O, C, M>,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
>(
    job: &mut Job<C, M>,
) -> bool {
    let mut inputs = [0.0; I];
    for (index, input) in inputs.iter_mut().enumerate() {
        let Some(value) = job.ports.input(index).constant() else { return false };
        *input = value;
    }
    let mut memory = job.memory.get();
    let outputs = F::step(inputs, &job.coefficients, &mut memory);
    let is_settled = memory == job.memory.get();
    if is_settled {
        job.ports
            .outputs::<O>()
            .into_iter()
            .zip(outputs)
            .for_each(|(output, value)| output.set_constant(value));
    }
    is_settled
}

fn run_one<
    F: Recursion<I, O, C, M>,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
>(
    job: &mut Job<C, M>,
) {
    let (coefficients, mut memory) = (job.coefficients, job.memory.get());
    let inputs: [&[f32]; I] = std::array::from_fn(|index| job.ports.input(index).samples());
    let mut outputs = job.ports.outputs::<O>().map(|output| output.samples());
    for frame in 0..inputs[0].len() {
        let mut moment = [0.0; I];
        moment.iter_mut().zip(inputs).for_each(|(sample, input)| *sample = input[frame]);
        let results = F::step(moment, &coefficients, &mut memory);
        outputs.iter_mut().zip(results).for_each(|(output, result)| output[frame] = result);
    }
    job.memory.set(memory.map(super::flush));
}

#[inline(always)]
fn run_in_lanes<
    F: Recursion<I, O, C, M>,
    S: Simd,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
>(
    simd: S,
    frames: usize,
    jobs: &mut [Job<C, M>],
) {
    let zero = splat(simd, 0.0);
    let (mut coefficients, mut memory, mut steady) = ([zero; C], [zero; M], [zero; I]);
    let mut varies = [false; I];
    for (lane, job) in jobs.iter().enumerate().take(LANES) {
        (0..C).for_each(|index| coefficients[index][lane] = job.coefficients[index]);
        (0..M).for_each(|index| memory[index][lane] = job.memory.get()[index]);
        for index in 0..I {
            match job.ports.input(index).constant() {
                Some(value) => steady[index][lane] = value,
                None => varies[index] = true,
            }
        }
    }
    let mut sides = [[zero; LANES]; I];
    for index in 1..I {
        sides[index] = [steady[index]; LANES];
    }
    for chunk in 0..frames / LANES {
        for index in 1..I {
            if varies[index] {
                sides[index] = columns(simd, jobs, index, chunk);
            }
        }
        let main = columns(simd, jobs, 0, chunk);
        let mut results = [[zero; LANES]; O];
        for moment in 0..LANES {
            let mut inputs = [main[moment]; I];
            for index in 1..I {
                inputs[index] = sides[index][moment];
            }
            let outputs = F::step(inputs, &coefficients, &mut memory);
            for index in 0..O {
                results[index][moment] = outputs[index];
            }
        }
        for (index, columns) in results.iter().enumerate() {
            for (lane, row) in transpose(*columns).iter().enumerate() {
                if let Some(job) = jobs.get_mut(lane) {
                    row.store_array(&mut job.ports.output(index).chunks()[chunk]);
                }
            }
        }
    }
    for values in &mut memory {
        *values = values.flushed();
    }
    for (lane, job) in jobs.iter().enumerate().take(LANES) {
        job.memory.set(std::array::from_fn(|index| memory[index][lane]));
    }
}

/// Sixteen moments of one input of all the filters.
#[inline(always)]
fn columns<S: Simd, const C: usize, const M: usize>(
    simd: S,
    jobs: &[Job<C, M>],
    input: usize,
    chunk: usize,
) -> [Floats<S>; LANES] {
    let mut rows = [splat(simd, 0.0); LANES];
    for (lane, row) in rows.iter_mut().enumerate() {
        if let Some(job) = jobs.get(lane) {
            *row = load(simd, &job.ports.input(input).chunks()[chunk]);
        }
    }
    transpose(rows)
}
