//! One oscillator: advances a fixed-point phase through a block, and turns it into a waveform.

use crate::phase::{Rounding, from_turns, steps_from, to_steps, walk};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES, Samples, cosine};

/// Turns each sample's phase into a sample.
pub trait Shape {
    fn at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K];

    /// A faster form, if there is one, that may be off in its last bit.
    #[inline(always)]
    fn approximately_at<S: Simd, const K: usize>(&self, phases: [Bits<S>; K]) -> [Floats<S>; K] {
        self.at(phases)
    }

    /// The state of a cosine's recurrence, which is faster at a steady pitch.
    #[inline(always)]
    fn recurrence(&self) -> Option<&cosine::Steady> {
        None
    }
}

pub struct Oscillator {
    pub phase: u32,
    pub turns_per_hz: f32,
    pub rounding: Rounding,
    /// True where nothing downstream magnifies rounding error, so that the faster forms may be
    /// used.
    pub may_approximate: bool,
}

impl Oscillator {
    /// Fills a block of `frames` samples, and returns the phase of the next.
    #[inline(always)]
    pub fn run<S: Simd>(
        self,
        simd: S,
        hz: Samples,
        shape: &impl Shape,
        out: &mut [Chunk],
        frames: usize,
    ) -> u32 {
        match hz {
            Samples::Constant(hz) => self.steady(simd, hz, shape, out, frames),
            Samples::Varying(hz) if frames >= BLOCK => {
                if const { fits_one_register::<S>() } {
                    self.modulated::<S, GROUP>(simd, hz, shape, out, frames)
                } else {
                    // More would not stay in narrower registers.
                    self.modulated::<S, 2>(simd, hz, shape, out, frames)
                }
            }
            Samples::Varying(hz) => self.modulated::<S, 1>(simd, hz, shape, out, frames),
        }
    }

    /// Whether the phase may run too far within this block for Pd's cosine to keep its pitch.
    #[inline(always)]
    pub fn overruns(&self, hz: &[f32]) -> bool {
        let frames = hz.len();
        let is_too_high =
            |hz: &f32| (hz * self.turns_per_hz * frames as f32).abs() > cosine::MAX_TURNS_PER_BLOCK;
        hz.iter().any(is_too_high)
    }

    /// Like [`Oscillator::run`] for a cosine, sample by sample from Pd's table.
    #[inline(never)]
    pub fn run_by_table(self, hz: &[f32], out: &mut [f32]) -> u32 {
        let start = (self.phase, cosine::TABLE_SIZE);
        walk(start, (hz, self.turns_per_hz), out, cosine::between_points)
    }

    #[inline(always)]
    fn steady<S: Simd>(
        self,
        simd: S,
        hz: f32,
        shape: &impl Shape,
        out: &mut [Chunk],
        frames: usize,
    ) -> u32 {
        let turns = f64::from(hz * self.turns_per_hz);
        let step = from_turns(turns);
        let (mut next, (groups, rest)) = (self.phase, out.as_chunks_mut::<GROUP>());
        for group in groups {
            if self.may_approximate
                && let Some(steady) = shape.recurrence()
            {
                store_group(cosine::steady_block(simd, next, step, steady.factor(step)), group);
            } else {
                let mut phases = [steps_from(simd, next, step); GROUP];
                for (index, phases) in phases.iter_mut().enumerate() {
                    *phases += step.wrapping_mul((index * LANES) as u32);
                }
                store_group(shape.at(phases), group);
            }
            next = next.wrapping_add(step.wrapping_mul(BLOCK as u32));
        }
        for chunk in rest {
            shape.at([steps_from(simd, next, step)])[0].store_array(chunk);
            next = next.wrapping_add(step.wrapping_mul(LANES as u32));
        }
        self.phase.wrapping_add(self.rounding.steady_advance(turns, frames))
    }

    #[inline(always)]
    fn modulated<S: Simd, const K: usize>(
        self,
        simd: S,
        hz: &[Chunk],
        shape: &impl Shape,
        out: &mut [Chunk],
        frames: usize,
    ) -> u32 {
        let (zero, no_steps) = (splat(simd, 0.0), Bits::splat(simd, 0));
        let in_block = load(simd, &STEPS).simd_lt(frames as f32);
        let (mut phase, mut rounding_error) = (Bits::splat(simd, self.phase), zero);
        for (out, hz) in out.as_chunks_mut::<K>().0.iter_mut().zip(hz.as_chunks::<K>().0) {
            let mut steps = [no_steps; K];
            for (steps, hz) in steps.iter_mut().zip(hz) {
                let turns = load(simd, hz) * self.turns_per_hz;
                let turns = if K == 1 { in_block.select(turns, zero) } else { turns };
                *steps = to_steps(turns, &mut rounding_error);
            }
            let mut sums = steps;
            add_shifted::<S, K, 15>(&mut sums);
            add_shifted::<S, K, 14>(&mut sums);
            add_shifted::<S, K, 12>(&mut sums);
            add_shifted::<S, K, 8>(&mut sums);
            for (sums, steps) in sums.iter_mut().zip(steps) {
                let ends = *sums + phase;
                (*sums, phase) = (ends - steps, broadcast::<S, 15>(ends.bitcast()).to_bits());
            }
            store_group(shape.at(sums), out);
        }
        phase[0].wrapping_add(self.rounding.correction(rounding_error.reduce_sum()))
    }
}

/// One round of a prefix sum: adds to each lane the one `LANES - KEPT` before it.
#[inline(always)]
fn add_shifted<S: Simd, const K: usize, const KEPT: usize>(group: &mut [Bits<S>; K]) {
    for sums in group {
        *sums += Bits::splat(sums.simd, 0).slide::<KEPT>(*sums);
    }
}
