//! A stereo look-ahead limiter that holds its ceiling in true peak.
//!
//! The sound is divided by the greater of two curves. An envelope follows the sample peaks, with a quick attack and a
//! slow release, and does most of the work. Around each true peak, a short bump makes up for what that leaves.

use super::true_peak::{Detector, MAX_REACH, Peaks};
use super::windowed_sinc::window;
use crate::{BLOCK, dispatch, flush};
use fearless_simd::{Level, Simd};
use std::f32::consts::TAU;

const DELAY_MS: f32 = 3.0;
const ATTACK_HZ: f32 = 300.0;
const RELEASE_HZ: f32 = 1.0;
/// Each side of a bump, as a share of the delay. A longer one would change the sound of released patches.
const BUMP_SHARE: f32 = 0.28;
/// The unresolved level is added to each peak. This much of it is left after a frame.
const UNRESOLVED_DECAY: f32 = 0.9995;
/// Keeps a rounded quotient from passing the ceiling.
const ROUNDING_MARGIN: f32 = 1.0 + 8.0 * f32::EPSILON;
/// Within these, no square or quotient overflows.
const MAX_SAMPLE: f32 = 1e9;
const MIN_CEILING: f32 = 1e-9;

/// All that the past leaves, apart from the buffers.
#[derive(Clone, Copy, Default)]
struct Followers {
    /// How far the held peak is over the ceiling, as a share of that, and the same after the attack.
    held_excess: f32,
    excess: f32,
    unresolved: f32,
    last_points: [f32; 2],
    /// For how many more frames `bumps` holds anything.
    bump_frames: usize,
    /// For how many more frames `inputs` holds a sample that is not 0, and one that is loud enough to look at.
    sounding_frames: usize,
    loud_frames: usize,
}

pub struct Limiter {
    rate: f32,
    delay: usize,
    detector: Detector,
    bump: Vec<f32>,
    /// The last `delay` frames, and room for a block.
    inputs: [Vec<f32>; 2],
    /// The least excess of each coming frame of output.
    bumps: Vec<f32>,
    followers: Followers,
}

impl Limiter {
    pub fn delay_at(rate: f32) -> usize {
        ((DELAY_MS * 0.001 * rate).round() as usize).max(4)
    }

    pub fn new(rate: f32) -> Self {
        let delay = Self::delay_at(rate);
        let length = (BUMP_SHARE * delay as f32) as usize;
        // Flat for the two frames that a peak lies between.
        let side = (0..=length).map(|at| window(at as f64 / (length + 1) as f64, 2) as f32);
        Self {
            rate,
            delay,
            detector: Detector::new(MAX_REACH.min(delay / 2)),
            bump: side.clone().rev().chain(side).collect(),
            inputs: [(); 2].map(|()| vec![0.0; delay + BLOCK]),
            bumps: vec![0.0; 2 * delay + BLOCK],
            followers: Followers::default(),
        }
    }

    pub fn rate(&self) -> f32 {
        self.rate
    }

    /// Whether silence in gives silence out, and changes nothing.
    pub fn is_at_rest(&self) -> bool {
        self.followers.sounding_frames == 0 && !self.is_limiting()
    }

    fn is_limiting(&self) -> bool {
        let Followers { held_excess, excess, bump_frames, .. } = self.followers;
        held_excess > 0.0 || excess > 0.0 || bump_frames > 0
    }

    pub fn clear(&mut self) {
        self.inputs.iter_mut().chain([&mut self.bumps]).for_each(|buffer| buffer.fill(0.0));
        self.followers = Followers::default();
    }

    /// Takes the state of one that has the same rate, without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        if self.rate == other.rate {
            self.inputs.iter_mut().zip(&other.inputs).for_each(|(own, it)| own.clone_from(it));
            self.bumps.clone_from(&other.bumps);
            self.followers = other.followers;
        }
    }

    pub fn process(
        &mut self,
        level: Level,
        ceiling: f32,
        input: [&[f32]; 2],
        [left, right]: [&mut [f32]; 2],
    ) {
        let scale = ROUNDING_MARGIN / ceiling.max(MIN_CEILING);
        let inputs = input[0].chunks(BLOCK).zip(input[1].chunks(BLOCK));
        for (input, output) in inputs.zip(left.chunks_mut(BLOCK).zip(right.chunks_mut(BLOCK))) {
            dispatch!(level, simd => self.process_block(simd, scale, input.into(), output.into()));
        }
    }

    /// `scale` brings the ceiling to 1.
    #[inline(always)]
    fn process_block<S: Simd>(
        &mut self,
        simd: S,
        scale: f32,
        input: [&[f32]; 2],
        output: [&mut [f32]; 2],
    ) {
        let (frames, delay) = (input[0].len(), self.delay);
        // The bits of numbers with no sign are in their order, and a maximum of integers is computed on vectors.
        let mut peak_bits = 0;
        for side in 0..2 {
            for (kept, sample) in self.inputs[side][delay..].iter_mut().zip(input[side]) {
                *kept = flush(*sample).clamp(-MAX_SAMPLE, MAX_SAMPLE);
                peak_bits = peak_bits.max(kept.abs().to_bits());
            }
            output[side].copy_from_slice(&self.inputs[side][..frames]);
        }
        if peak_bits > 0 {
            self.followers.sounding_frames = frames + delay;
        }
        if f32::from_bits(peak_bits) * scale * self.detector.max_gain > 1.0 {
            self.followers.loud_frames = frames + delay;
        }
        if self.followers.loud_frames > 0 {
            self.add_bumps(simd, scale, frames);
        } else {
            self.followers.unresolved = 0.0;
        }
        if self.is_limiting() || f32::from_bits(peak_bits) * scale > 1.0 {
            self.divide(scale, output);
        }
        self.inputs.iter_mut().for_each(|input| input.copy_within(frames..frames + delay, 0));
        let Followers { sounding_frames, loud_frames, bump_frames, .. } = &mut self.followers;
        for left in [sounding_frames, loud_frames, bump_frames] {
            *left = left.saturating_sub(frames);
        }
    }

    #[inline(always)]
    fn add_bumps<S: Simd>(&mut self, simd: S, scale: f32, frames: usize) {
        let (reach, followers) = (self.detector.reach(), &mut self.followers);
        let mut found = Peaks { peaks: [0.0; BLOCK], unresolved: [0.0; BLOCK] };
        for (input, last) in self.inputs.iter().zip(&mut followers.last_points) {
            let samples = &input[self.delay + 1 - 2 * reach..];
            self.detector.detect(simd, samples, frames, last, &mut found);
        }
        // The peak that is found at a frame came `reach` frames before it.
        let first_start = self.delay - reach + 1 - self.bump.len() / 2;
        let mut unresolved = followers.unresolved;
        for frame in 0..frames {
            unresolved = found.unresolved[frame].max(unresolved * UNRESOLVED_DECAY);
            let excess = (found.peaks[frame] + unresolved) * scale - 1.0;
            if excess > 0.0 {
                let start = first_start + frame;
                for (least, share) in self.bumps[start..].iter_mut().zip(&self.bump) {
                    *least = least.max(excess * share);
                }
                followers.bump_frames = start + self.bump.len();
            }
        }
        followers.unresolved = flush(unresolved);
    }

    #[inline(always)]
    fn divide(&mut self, scale: f32, output: [&mut [f32]; 2]) {
        let [attack, release] = [ATTACK_HZ, RELEASE_HZ].map(|hz| (TAU * hz / self.rate).min(1.0));
        let (frames, mut divisors) = (output[0].len(), [1.0; BLOCK]);
        let Followers { mut held_excess, mut excess, .. } = self.followers;
        let newest = self.inputs[0][self.delay..].iter().zip(&self.inputs[1][self.delay..]);
        for (divisor, (left, right)) in divisors[..frames].iter_mut().zip(newest) {
            let over = left.abs().max(right.abs()) * scale - 1.0;
            held_excess = (held_excess + (over - held_excess) * release).max(over.max(0.0));
            excess += (held_excess - excess) * attack;
            *divisor = excess;
        }
        for side in output {
            for ((sample, excess), least) in side.iter_mut().zip(&divisors).zip(&self.bumps) {
                *sample /= 1.0 + excess.max(*least);
            }
        }
        self.followers.held_excess = held_excess;
        self.followers.excess = if excess > f32::EPSILON / 4.0 { excess } else { 0.0 };
        let length = self.bumps.len();
        self.bumps.copy_within(frames.., 0);
        self.bumps[length - frames..].fill(0.0);
    }
}
