//! Oscillator phase in fixed point, where 2^32 is one turn. Its roundings are those of Pd, whose
//! oscillators would otherwise drift audibly apart from ours within seconds.

use super::pool::Input;
use super::vector::*;
use super::{Chunk, LANES};

const UNITS_PER_TURN: f64 = (1_u64 << 32) as f64;
pub const TURNS_PER_UNIT: f32 = 1.0 / UNITS_PER_TURN as f32;

/// Where a phase rounds to whole units.
#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    EachSample,
    EachBlock,
}

#[inline(always)]
pub fn from_turns(turns: f64) -> u32 {
    // Adding 1.5 * 2^20 leaves exactly 32 bits below the point, rounded to nearest.
    (turns + 1_572_864.0).to_bits() as u32
}

/// Turns each sample's phase into a sample.
pub trait Shape {
    fn at<S: Simd>(&self, phase: Bits<S>) -> Floats<S>;
}

pub struct Oscillator {
    pub phase: u32,
    pub turns_per_hz: f32,
    pub rounding: Rounding,
}

impl Oscillator {
    /// Fills a block of `frames` samples, and returns the phase of the next.
    #[inline(always)]
    pub fn run<S: Simd>(
        self,
        simd: S,
        hz: Input,
        shape: &impl Shape,
        out: &mut [Chunk],
        frames: usize,
    ) -> u32 {
        match hz.constant() {
            Some(hz) => self.steady(simd, hz, shape, out, frames),
            None => self.modulated(simd, hz.chunks(), shape, out, frames),
        }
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
        let mut phases = Bits::load_array(simd, INDICES) * step + self.phase;
        for chunk in out {
            shape.at(phases).store_array(chunk);
            phases += step.wrapping_mul(LANES as u32);
        }
        self.phase.wrapping_add(match self.rounding {
            Rounding::EachSample => step.wrapping_mul(frames as u32),
            Rounding::EachBlock => from_turns(turns * frames as f64),
        })
    }

    #[inline(always)]
    fn modulated<S: Simd>(
        self,
        simd: S,
        hz: &[Chunk],
        shape: &impl Shape,
        out: &mut [Chunk],
        frames: usize,
    ) -> u32 {
        let in_block = load(simd, &STEPS).simd_lt(frames as f32);
        let (mut phase, mut lost) = (self.phase, splat(simd, 0.0));
        for (chunk, hz) in out.iter_mut().zip(hz) {
            let turns = in_block.select(load(simd, hz) * self.turns_per_hz, splat(simd, 0.0));
            let exact = (turns - turns.round_ties_even()) * UNITS_PER_TURN as f32;
            let whole = exact.round_ties_even();
            lost += exact - whole;
            let steps = whole.to_int::<Ints<S>>().cast_unsigned();
            let sums = running_sum(steps);
            shape.at(sums - steps + phase).store_array(chunk);
            phase = phase.wrapping_add(sums[LANES - 1]);
        }
        match self.rounding {
            Rounding::EachSample => phase,
            Rounding::EachBlock => {
                phase.wrapping_add(from_turns(f64::from(lost.reduce_sum() * TURNS_PER_UNIT)))
            }
        }
    }
}

#[inline(always)]
fn running_sum<S: Simd>(mut values: Bits<S>) -> Bits<S> {
    let zero = Bits::splat(values.simd, 0);
    values += zero.slide::<15>(values);
    values += zero.slide::<14>(values);
    values += zero.slide::<12>(values);
    values + zero.slide::<8>(values)
}
