//! Convolves with a stretch of a response that is cut into partitions of one size, by overlap-save.
//!
//! Each time that a partition's worth of input is complete, a job begins: the input's transforms, a product for each
//! partition and path, and the transforms back. The job is spread evenly over the blocks until the next one begins.

use super::response::{Path, Response};
use crate::fft_planner::{FftDirection, FftPlanner};
use crate::fourier::{FftScratch, RealTransform};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES};
use std::ops::Range;

/// A transform takes about as long as this many products.
const TRANSFORM_COST: usize = 6;

#[derive(Clone, Copy)]
enum Task {
    Forward { side: usize },
    Multiply { path: Path, partition: usize },
    Inverse { side: usize },
}

/// Spectra of one size, each with its real parts and then its imaginary parts.
struct Spectra {
    chunks: Vec<Chunk>,
    /// The chunks of one part.
    width: usize,
    /// Those that are silent hold stale numbers, and are passed over.
    is_silent: Vec<bool>,
}

impl Spectra {
    fn new(count: usize, size: usize) -> Self {
        let width = size / LANES + 1;
        // Zeros would leave the pages for the audio thread to fault in.
        Self { chunks: vec![[1.0; LANES]; 2 * width * count], width, is_silent: vec![true; count] }
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Option<(&[Chunk], &[Chunk])> {
        let both = &self.chunks[2 * self.width * index..][..2 * self.width];
        (!self.is_silent[index]).then(|| both.split_at(self.width))
    }

    #[inline(always)]
    fn edit(&mut self, index: usize) -> (&mut [Chunk], &mut [Chunk]) {
        self.chunks[2 * self.width * index..][..2 * self.width].split_at_mut(self.width)
    }

    #[inline(always)]
    fn analyze<S: Simd>(
        &mut self,
        simd: S,
        index: usize,
        (transform, scratch): (&RealTransform, &mut FftScratch),
        samples: &[f32],
    ) {
        self.is_silent[index] = samples.iter().all(|sample| *sample == 0.0);
        if !self.is_silent[index] {
            let (real, imaginary) = self.edit(index);
            let parts = [real.as_flattened_mut(), imaginary.as_flattened_mut()];
            transform.forward(simd, scratch, samples, parts);
        }
    }

    #[inline(always)]
    fn add_product<S: Simd>(&mut self, simd: S, index: usize, factors: [(&[Chunk], &[Chunk]); 2]) {
        let was_silent = std::mem::replace(&mut self.is_silent[index], false);
        let (real, imaginary) = self.edit(index);
        if was_silent {
            real.fill([0.0; LANES]);
            imaginary.fill([0.0; LANES]);
        }
        let [left, right] = factors;
        let factors = left.0.iter().zip(left.1).zip(right.0.iter().zip(right.1));
        for ((real, imaginary), ((a, b), (c, d))) in real.iter_mut().zip(imaginary).zip(factors) {
            let (a, b, c, d) = (load(simd, a), load(simd, b), load(simd, c), load(simd, d));
            (-b).mul_add(d, a.mul_add(c, load(simd, real))).store_array(real);
            b.mul_add(c, a.mul_add(d, load(simd, imaginary))).store_array(imaginary);
        }
    }

    fn copy_from(&mut self, other: &Self) {
        self.chunks.clone_from(&other.chunks);
        self.is_silent.clone_from(&other.is_silent);
    }
}

pub struct Partitions {
    size: usize,
    count: usize,
    forward: RealTransform,
    inverse: RealTransform,
    scratch: FftScratch,
    /// The tasks of each block of a job.
    schedule: Vec<Vec<Task>>,
    /// By channel, and then by partition.
    response: Spectra,
    /// A ring for each side.
    past: Spectra,
    sums: Spectra,
    /// For each side: the two lengths that the job transforms, and the one that is coming in.
    inputs: [Vec<f32>; 2],
    /// For each side: what the job has made, and what is playing. Only their second halves are sound.
    made: [Vec<f32>; 2],
    playing: [Vec<f32>; 2],
    /// The blocks since the start, by which all the rings turn.
    blocks: u64,
}

fn schedule(paths: &[Path], count: usize, blocks: usize) -> Vec<Vec<Task>> {
    let products =
        (0..count).flat_map(|partition| paths.iter().map(move |&path| (path, partition)));
    let tasks = ((0..2).map(|side| (Task::Forward { side }, TRANSFORM_COST)))
        .chain(products.map(|(path, partition)| (Task::Multiply { path, partition }, 1)))
        .chain((0..2).map(|side| (Task::Inverse { side }, TRANSFORM_COST)));
    let total = 4 * TRANSFORM_COST + count * paths.len();
    let (mut schedule, mut done) = (vec![Vec::new(); blocks], 0);
    for (task, cost) in tasks {
        schedule[(done + cost / 2) * blocks / total].push(task);
        done += cost;
    }
    schedule
}

impl Partitions {
    /// The first frame of a response that partitions of this size can be in time for.
    pub const fn latency(size: usize) -> usize {
        2 * size - BLOCK
    }

    /// It covers the response from its latency up to `end`.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, response: &Response, size: usize, end: usize) -> Self {
        let (start, channels) = (Self::latency(size), response.channels());
        let count = (end - start).div_ceil(size);
        let (mut planner, mut scratch) = (FftPlanner::default(), FftScratch::default());
        let [forward, inverse] = [FftDirection::Forward, FftDirection::Inverse]
            .map(|direction| RealTransform::new(&mut planner, &mut scratch, 2 * size, direction));
        let mut spectra = Spectra::new(channels.len() * count, size);
        let partitions = channels.iter().flat_map(|samples| samples[start..end].chunks(size));
        for (index, partition) in partitions.enumerate() {
            // A transform there and back multiplies by its length.
            let mut padded = Vec::from_iter(partition.iter().map(|it| it / (2 * size) as f32));
            padded.resize(2 * size, 0.0);
            spectra.analyze(simd, index, (&forward, &mut scratch), &padded);
        }
        let buffers = |lengths: usize| [(); 2].map(|()| vec![0.0; lengths * size]);
        Self {
            size,
            count,
            forward,
            inverse,
            scratch,
            schedule: schedule(&response.paths(), count, size / BLOCK),
            response: spectra,
            past: Spectra::new(2 * count, size),
            sums: Spectra::new(2, size),
            inputs: buffers(3),
            made: buffers(2),
            playing: buffers(2),
            blocks: 0,
        }
    }

    pub fn clear(&mut self) {
        self.past.is_silent.fill(true);
        self.sums.is_silent.fill(true);
        let buffers = self.inputs.iter_mut().chain(&mut self.made).chain(&mut self.playing);
        buffers.for_each(|buffer| buffer.fill(0.0));
    }

    /// Takes the state of one that has the same response, without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.past.copy_from(&other.past);
        self.sums.copy_from(&other.sums);
        self.inputs.clone_from(&other.inputs);
        self.made.clone_from(&other.made);
        self.playing.clone_from(&other.playing);
        self.blocks = other.blocks;
    }

    /// Where the block after so many lies in a partition.
    #[inline(always)]
    fn place(&self, blocks: u64) -> Range<usize> {
        let start = (blocks % self.schedule.len() as u64) as usize * BLOCK;
        start..start + BLOCK
    }

    /// Takes a block of input, and adds its share of the next block of output.
    #[inline(always)]
    pub fn advance<S: Simd>(
        &mut self,
        simd: S,
        input: [&[f32]; 2],
        output: &mut [[f32; BLOCK]; 2],
    ) {
        let (size, place) = (self.size, self.place(self.blocks));
        self.blocks += 1;
        let step = self.place(self.blocks).start / BLOCK;
        for (kept, input) in self.inputs.iter_mut().zip(input) {
            kept[2 * size..][place.clone()].copy_from_slice(input);
            if step == 0 {
                kept.copy_within(size.., 0);
            }
        }
        let newest = (self.blocks / self.schedule.len() as u64 % self.count as u64) as usize;
        for index in 0..self.schedule[step].len() {
            self.run(simd, self.schedule[step][index], newest);
        }
        if step + 1 == self.schedule.len() {
            std::mem::swap(&mut self.made, &mut self.playing);
        }
        let place = self.place(self.blocks + 1);
        for (output, playing) in output.iter_mut().zip(&self.playing) {
            for (sum, sample) in output.iter_mut().zip(&playing[size..][place.clone()]) {
                *sum += sample;
            }
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, task: Task, newest: usize) {
        let count = self.count;
        match task {
            Task::Forward { side } => {
                let transform = (&self.forward, &mut self.scratch);
                let samples = &self.inputs[side][..2 * self.size];
                self.past.analyze(simd, side * count + newest, transform, samples);
            }
            Task::Multiply { path, partition } => {
                let past = self.past.get(path.input * count + (newest + count - partition) % count);
                if let Some(pair) = past.zip(self.response.get(path.channel * count + partition)) {
                    self.sums.add_product(simd, path.output, pair.into());
                }
            }
            Task::Inverse { side } => {
                if let Some((real, imaginary)) = self.sums.get(side) {
                    let parts = [real.as_flattened(), imaginary.as_flattened()];
                    self.inverse.inverse(simd, &mut self.scratch, parts, &mut self.made[side]);
                } else {
                    self.made[side].fill(0.0);
                }
                self.sums.is_silent[side] = true;
            }
        }
    }
}
