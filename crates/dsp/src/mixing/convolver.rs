//! Stereo convolution with no latency and an even cost.
//!
//! The first block of the response is summed directly. The rest is cut into ever larger partitions, each size as soon
//! as it can be in time.

use super::partitions::Partitions;
use super::response::{Path, Response, audible};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES, dispatch};
use fearless_simd::Level;

/// A transform for a larger size would be most of its block's work.
const SIZES: [usize; 3] = [BLOCK, 256, 2048];

pub struct Convolver {
    /// The first block of the response on each path, last sample first.
    heads: Vec<(Path, [f32; BLOCK])>,
    stages: Vec<Partitions>,
    /// The last block and the present one, and room to read a block from any frame of that.
    recent: [[f32; 3 * BLOCK]; 2],
    /// What the stages give to the present block.
    tail: [[f32; BLOCK]; 2],
    /// The frames of the present block that are done.
    filled: usize,
    /// After this many frames of silence, nothing is left inside.
    memory_frames: usize,
    sounding_frames: usize,
}

impl Convolver {
    /// About how many samples' worth of memory it takes.
    pub fn size_for(response: &Response, rate: f64) -> usize {
        2 * (response.channels().len() + 2) * response.frames_at(rate) + 32 * SIZES[2]
    }

    pub fn new(level: Level, response: &Response, rate: f64) -> Self {
        let resampled = (response.rate() != rate).then(|| response.resampled(rate));
        let response = resampled.as_ref().unwrap_or(response);
        let frames = response.channels()[0].len();
        let head = |path: Path| {
            let samples = &response.channels()[path.channel];
            (path, std::array::from_fn(|at| samples.get(BLOCK - 1 - at).copied().unwrap_or(0.0)))
        };
        let ends = SIZES[1..].iter().map(|&size| Partitions::latency(size)).chain([frames]);
        let needed = SIZES.into_iter().zip(ends).filter(|it| Partitions::latency(it.0) < frames);
        let stage = |(size, end): (usize, usize)| dispatch!(level, simd => Partitions::new(simd, response, size, end.min(frames)));
        Self {
            heads: response.paths().into_iter().map(head).collect(),
            stages: needed.clone().map(stage).collect(),
            recent: [[0.0; 3 * BLOCK]; 2],
            tail: [[0.0; BLOCK]; 2],
            filled: 0,
            memory_frames: frames + 4 * needed.last().map_or(BLOCK, |(size, _)| size),
            sounding_frames: 0,
        }
    }

    /// Whether silence in gives silence out, so that it need not run.
    pub fn is_at_rest(&self) -> bool {
        self.sounding_frames == 0
    }

    pub fn clear(&mut self) {
        if std::mem::take(&mut self.sounding_frames) > 0 {
            self.stages.iter_mut().for_each(Partitions::clear);
            (self.recent, self.tail) = ([[0.0; 3 * BLOCK]; 2], [[0.0; BLOCK]; 2]);
        }
    }

    /// Takes the state of one that has the same response and rate, without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.stages.iter_mut().zip(&other.stages).for_each(|(own, other)| own.copy_from(other));
        (self.recent, self.tail) = (other.recent, other.tail);
        (self.filled, self.sounding_frames) = (other.filled, other.sounding_frames);
    }

    /// Replaces any number of frames by their convolution.
    pub fn process(&mut self, level: Level, [mut left, mut right]: [&mut [f32]; 2]) {
        while !left.is_empty() {
            let frames = left.len().min(BLOCK - self.filled);
            let part;
            (part, left, right) = {
                let (left, right) = (left.split_at_mut(frames), right.split_at_mut(frames));
                ([left.0, right.0], left.1, right.1)
            };
            dispatch!(level, simd => self.process_part(simd, part));
        }
    }

    /// The frames do not pass the end of the present block.
    #[inline(always)]
    fn process_part<S: Simd>(&mut self, simd: S, mut sound: [&mut [f32]; 2]) {
        let (start, frames, mut has_sound) = (self.filled, sound[0].len(), false);
        for (recent, sound) in self.recent.iter_mut().zip(&mut sound) {
            for (kept, sample) in recent[BLOCK + start..].iter_mut().zip(&**sound) {
                *kept = audible(*sample);
                has_sound |= *kept != 0.0;
            }
            sound.fill(0.0);
        }
        if has_sound {
            self.sounding_frames = self.memory_frames + frames;
        } else if self.is_at_rest() {
            return;
        }
        self.sounding_frames = self.sounding_frames.saturating_sub(frames);
        for (sound, tail) in sound.iter_mut().zip(&self.tail) {
            sound.copy_from_slice(&tail[start..start + frames]);
        }
        for (path, taps) in &self.heads {
            let sums = direct_sums(simd, taps, &self.recent[path.input][start + 1..]);
            for (sample, sum) in sound[path.output].iter_mut().zip(sums.as_flattened()) {
                *sample += sum;
            }
        }
        self.filled = (start + frames) % BLOCK;
        if self.filled == 0 {
            self.recent.iter_mut().for_each(|recent| recent.copy_within(BLOCK..2 * BLOCK, 0));
            self.tail = [[0.0; BLOCK]; 2];
            let input = [&self.recent[0][..BLOCK], &self.recent[1][..BLOCK]];
            for stage in &mut self.stages {
                stage.advance(simd, input, &mut self.tail);
            }
        }
    }
}

/// A block of the output of a filter whose first tap meets `samples[0]`.
#[inline(always)]
fn direct_sums<S: Simd>(simd: S, taps: &[f32; BLOCK], samples: &[f32]) -> [Chunk; GROUP] {
    let (mut sums, mut output) = ([splat(simd, 0.0); GROUP], [[0.0; LANES]; GROUP]);
    for (tap, samples) in taps.iter().zip(samples.windows(BLOCK)) {
        for (sum, chunk) in sums.iter_mut().zip(samples.as_chunks().0) {
            *sum = load(simd, chunk).mul_add(*tap, *sum);
        }
    }
    store_group(sums, &mut output);
    output
}
