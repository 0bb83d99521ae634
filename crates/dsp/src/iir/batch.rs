//! Runs up to sixteen filters of one class together.
//!
//! Three or more are transposed, so that each lane is one filter. If a few of them are modulated
//! and the rest are steady, those few are tuned apart. One or two filters take a prefix scan with
//! the running product of the pole, if they can. Any block that is not 64 frames long goes sample
//! by sample.

use super::filter::RecursiveFilter;
use super::sample_math::{SampleMath, Vectors};
use super::scan;
use super::task::{FilterTask, OCTETS, TransposedFilters};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES, Octet, transpose};
use arrayvec::ArrayVec;
use std::marker::PhantomData;

/// Fewer filters than this are faster one by one than transposed into lanes.
const MIN_LANES: usize = 3;
/// Up to this many modulated filters among steady ones are faster tuned each by itself.
const MAX_TUNED_APART: usize = 4;

/// Collects the filters of a batch, to run them together.
pub struct FilterBatch<'a, F, const I: usize, const O: usize, const C: usize, const M: usize> {
    lanes: Option<TransposedFilters<'a, I, O, C, M>>,
    count: usize,
    /// A bit for each lane whose task is not steady.
    modulated: u32,
    settling: u32,
    /// False for an output that nothing reads, which then need not be written.
    pub is_read: [bool; O],
    filter: PhantomData<F>,
}

impl<F, const I: usize, const O: usize, const C: usize, const M: usize> Default
    for FilterBatch<'_, F, I, O, C, M>
{
    #[inline(always)]
    fn default() -> Self {
        Self {
            lanes: None,
            count: 0,
            modulated: 0,
            settling: 0,
            is_read: [true; O],
            filter: PhantomData,
        }
    }
}

impl<
    'a,
    F: RecursiveFilter<I, O, C, M>,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
> FilterBatch<'a, F, I, O, C, M>
{
    /// A task that is not 64 frames long is computed at once.
    #[inline(always)]
    pub fn add(&mut self, task: FilterTask<'a, I, O, C, M>) {
        if task.inputs[0].len() != BLOCK {
            return Self::run_one(&task);
        }
        match &mut self.lanes {
            Some(lanes) => lanes.set(self.count % LANES, &task),
            empty => *empty = Some(TransposedFilters::all_like(&task)),
        }
        self.modulated |= u32::from(!task.is_steady) << self.count;
        self.settling |= u32::from(task.is_settling) << self.count;
        self.count += 1;
    }

    /// Computes all that has been added.
    #[inline(always)]
    pub fn finish<S: Simd>(&self, simd: S) {
        if let Some(lanes) = &self.lanes {
            self.run_collected(simd, lanes);
        }
    }

    /// Not inlined, so that a kernel's forms for 64 frames and for any size share this large code.
    #[inline(never)]
    fn run_collected<S: Simd>(&self, simd: S, lanes: &TransposedFilters<'a, I, O, C, M>) {
        simd.vectorize(
            #[inline(always)]
            || {
                align_stack();
                self.choose_form(simd, lanes);
            },
        );
    }

    #[inline(always)]
    fn choose_form<S: Simd>(&self, simd: S, lanes: &TransposedFilters<'a, I, O, C, M>) {
        if self.count < MIN_LANES {
            for lane in 0..self.count {
                let task = lanes.task(
                    lane,
                    self.modulated >> lane & 1 == 0,
                    self.settling >> lane & 1 == 1,
                );
                if task.is_settling || Self::scan_varying_pole(simd, &task).is_none() {
                    Self::run_one(&task);
                }
            }
        } else if const { I == 1 } || self.modulated == 0 {
            self.run_in_lanes::<S, true, 0>(simd, lanes)
        } else if F::IS_TUNED && self.modulated.count_ones() as usize <= MAX_TUNED_APART {
            self.run_in_lanes::<S, true, MAX_TUNED_APART>(simd, lanes)
        } else {
            self.run_in_lanes::<S, false, 0>(simd, lanes)
        }
    }

    /// Computes one filter sample by sample, at once.
    pub fn run_one(task: &FilterTask<I, O, C, M>) {
        if task.is_steady {
            Self::run_samples::<true>(task)
        } else {
            Self::run_samples::<false>(task)
        }
    }

    #[inline(always)]
    fn run_samples<const STEADY: bool>(task: &FilterTask<I, O, C, M>) {
        let (frames, mut input_frame) = (task.inputs[0].len(), [0.0; I]);
        // Or the compiler would carry the memory from frame to frame as integers, which is slow.
        let mut memory = task.memory.get().map(std::hint::black_box);
        input_frame.iter_mut().zip(task.inputs).for_each(|(value, input)| *value = input[0]);
        let (inputs, outputs, mut coefficients) =
            (task.inputs, task.outputs, F::tune(input_frame, task.settings));
        for frame in 0..frames {
            for (value, input) in
                input_frame.iter_mut().zip(inputs).take(if STEADY { 1 } else { I })
            {
                *value = input[frame];
            }
            if !STEADY {
                coefficients = F::tune(input_frame, task.settings);
            }
            for (output, value) in
                outputs.iter().zip(F::step(input_frame, &coefficients, &mut memory))
            {
                output[frame / 8].as_array_of_cells()[frame % 8].set(value);
            }
        }
        task.memory.set(memory.map(std::hint::black_box).map(crate::flush));
    }

    /// Computes 64 frames by a prefix scan. If it cannot, the memory stays as it was.
    #[inline(always)]
    fn scan_varying_pole<S: Simd>(simd: S, task: &FilterTask<I, O, C, M>) -> Option<()> {
        let zero = Vectors([splat(simd, 0.0)]);
        let mut last = [zero.0[0]; M];
        for (all, one) in last.iter_mut().zip(task.memory.get()) {
            *all = splat(simd, one);
        }
        let (mut samples, mut settings) = ([zero; I], [zero; C]);
        let given = if task.is_steady {
            F::tune(task.inputs.map(|input| input[0]), task.settings)
        } else {
            task.settings
        };
        for (all, setting) in settings.iter_mut().zip(given) {
            *all = zero.splat_like(setting);
        }
        for chunk in 0..GROUP {
            for (values, input) in samples.iter_mut().zip(task.inputs) {
                values.0 = [load(simd, &input.as_chunks().0[chunk])];
            }
            let tuned = if task.is_steady { settings } else { F::tune(samples, settings) };
            let (mut pole, mut drive, terms) =
                ([zero.0[0]; M], [zero.0[0]; M], F::pole(samples, &tuned)?);
            for part in 0..M {
                (pole[part], drive[part]) = (terms[0][part].0[0], terms[1][part].0[0]);
            }
            let results = scan::varying_pole(pole, drive, last)?;
            for ((output, last), results) in task.outputs.iter().zip(&mut last).zip(results) {
                output[2 * chunk].set(results.split().0.to_array());
                output[2 * chunk + 1].set(results.split().1.to_array());
                *last = broadcast::<S, 15>(results);
            }
        }
        for (one, all) in task.memory.as_array_of_cells().iter().zip(last) {
            one.set(crate::flush(all[0]));
        }
        Some(())
    }

    /// Computes 64 frames with a filter in each lane. With `STEADY`, up to `APART` filters may
    /// still be modulated.
    #[inline(always)]
    fn run_in_lanes<S: Simd, const STEADY: bool, const APART: usize>(
        &self,
        simd: S,
        lanes: &TransposedFilters<I, O, C, M>,
    ) {
        let zero = Vectors([splat(simd, 0.0)]);
        let (mut settings, mut memory) =
            (load_each(simd, &lanes.settings), load_each(simd, &lanes.stored_memory));
        let input_frame = load_each(simd, &lanes.scalars);
        if STEADY {
            settings = F::tune(input_frame, settings);
        }
        let (mut apart, mut left) = (ArrayVec::<_, APART>::new(), self.modulated);
        while APART > 0 && left != 0 {
            let (lane, numbers) = (left.trailing_zeros() as usize % LANES, load(simd, &STEPS));
            let first_copy = if lane == 0 { self.count } else { LANES };
            let own = numbers.simd_eq(lane as f32) | numbers.simd_ge(first_copy as f32);
            apart.push((own, Self::tune_block(simd, &lanes.task(lane, false, false))));
            left &= left - 1;
        }
        let varying = if STEADY { 1 } else { I };
        let (mut samples, mut filtered) = ([[[zero.0[0]; 4]; 2]; I], [[[zero.0[0]; 4]; 2]; O]);
        for octet in 0..OCTETS {
            for (eight, blocks) in samples.iter_mut().zip(&lanes.inputs).take(varying) {
                let mut runs: [&Octet; LANES] = [&[0.0; 8]; LANES];
                for (run, block) in runs.iter_mut().zip(blocks) {
                    *run = &block[octet];
                }
                *eight = transpose::gather(simd, runs);
            }
            for quad in 0..2 {
                let mut frames = spread(simd, input_frame);
                for (frames, eight) in frames.iter_mut().zip(&samples).take(varying) {
                    frames.0 = eight[quad];
                }
                let tuned = spread(simd, settings);
                let mut tuned = if STEADY { tuned } else { F::tune(frames, tuned) };
                for (lanes, own) in apart.iter().take(APART) {
                    for (all, own) in tuned.iter_mut().zip(own) {
                        for (all, &own) in
                            all.0.iter_mut().zip(&own.as_flattened()[8 * octet + 4 * quad..])
                        {
                            *all = lanes.select(splat(simd, own), *all);
                        }
                    }
                }
                let mut results = spread(simd, [zero; O]);
                // Unrolled, because as a loop it keeps its vectors in memory.
                Self::step_at::<S, 0>(frames, tuned, &mut memory, &mut results);
                Self::step_at::<S, 1>(frames, tuned, &mut memory, &mut results);
                Self::step_at::<S, 2>(frames, tuned, &mut memory, &mut results);
                Self::step_at::<S, 3>(frames, tuned, &mut memory, &mut results);
                for (eight, results) in filtered.iter_mut().zip(results) {
                    eight[quad] = results.0;
                }
            }
            for (index, (eight, blocks)) in filtered.iter().zip(&lanes.outputs).enumerate() {
                if index == 0 || self.is_read[index] {
                    let mut runs = [&blocks[0][octet]; LANES];
                    for (run, block) in runs.iter_mut().zip(blocks) {
                        *run = &block[octet];
                    }
                    transpose::scatter(*eight, runs);
                }
            }
        }
        let mut stored_memory = [[0.0; LANES]; M];
        for (stored, values) in stored_memory.iter_mut().zip(memory) {
            values.flushed().0[0].store_array(stored);
        }
        for (lane, memory) in lanes.memories.iter().enumerate() {
            memory.set(std::array::from_fn(|index| stored_memory[index][lane]));
        }
    }

    /// One filter's coefficients at each frame of a block of 64 frames.
    #[inline(always)]
    fn tune_block<S: Simd>(simd: S, task: &FilterTask<I, O, C, M>) -> [[Chunk; GROUP]; C] {
        let zero = Vectors([splat(simd, 0.0); GROUP]);
        let (mut inputs, mut settings) = ([zero; I], [zero; C]);
        for (all, input) in inputs.iter_mut().zip(task.inputs).skip(1) {
            all.0 = load_group(simd, &input.as_chunks().0.as_chunks().0[0]);
        }
        for (all, setting) in settings.iter_mut().zip(task.settings) {
            *all = zero.splat_like(setting);
        }
        let mut coefficients = [[[0.0; LANES]; GROUP]; C];
        for (stored, tuned) in coefficients.iter_mut().zip(F::tune(inputs, settings)) {
            store_group(tuned.0, stored);
        }
        coefficients
    }

    #[inline(always)]
    fn step_at<S: Simd, const FRAME: usize>(
        inputs: [Vectors<S, 4>; I],
        coefficients: [Vectors<S, 4>; C],
        memory: &mut [Vectors<S, 1>; M],
        results: &mut [Vectors<S, 4>; O],
    ) {
        let (mut samples, mut tuned) = ([memory[0]; I], [memory[0]; C]);
        for (one, all) in samples.iter_mut().zip(inputs) {
            one.0 = [all.0[FRAME]];
        }
        for (one, all) in tuned.iter_mut().zip(coefficients) {
            one.0 = [all.0[FRAME]];
        }
        for (all, one) in results.iter_mut().zip(F::step(samples, &tuned, memory)) {
            all.0[FRAME] = one.0[0];
        }
    }
}

/// Each value at `K` frames.
#[inline(always)]
fn spread<S: Simd, const N: usize, const K: usize>(
    simd: S,
    values: [Vectors<S, 1>; N],
) -> [Vectors<S, K>; N] {
    let mut frames = [Vectors([splat(simd, 0.0); K]); N];
    for (frames, Vectors([value])) in frames.iter_mut().zip(values) {
        frames.0 = [value; K];
    }
    frames
}

#[inline(always)]
fn load_each<S: Simd, const N: usize>(simd: S, chunks: &[Chunk; N]) -> [Vectors<S, 1>; N] {
    let mut vectors = [Vectors([splat(simd, 0.0)]); N];
    for (vector, chunk) in vectors.iter_mut().zip(chunks) {
        vector.0 = [load(simd, chunk)];
    }
    vectors
}
