//! Oscillator phase in fixed point, where 2^32 is one turn. Its roundings are those of Pd, whose
//! oscillators would otherwise drift audibly apart from ours within seconds.

use crate::vector::*;

pub(crate) const UNITS_PER_TURN: f64 = (1_u64 << 32) as f64;
pub const TURNS_PER_UNIT: f32 = 1.0 / UNITS_PER_TURN as f32;

/// Where a phase rounds to whole units.
#[derive(Clone, Copy, PartialEq)]
pub enum Rounding {
    EachSample,
    /// After this many frames, which is a power of two.
    EachBlock(usize),
}

impl Rounding {
    /// After each block of a canvas, though a call may compute several.
    #[inline(always)]
    pub fn for_block(frames: usize) -> Self {
        if frames == 1 { Self::EachSample } else { Self::EachBlock(frames) }
    }

    /// How far a phase advances in a block, at `turns` for each sample.
    #[inline(always)]
    pub(super) fn steady_advance(self, turns: f64, frames: usize) -> u32 {
        match self {
            Self::EachSample => from_turns(turns).wrapping_mul(frames as u32),
            Self::EachBlock(block) if block >= frames => from_turns(turns * frames as f64),
            Self::EachBlock(block) => from_turns(turns * block as f64)
                .wrapping_mul(frames as u32 >> block.trailing_zeros()),
        }
    }

    /// What is added to a phase after a block, to make up for the rounding of its steps.
    #[inline(always)]
    pub(super) fn correction(self, rounding_error: f32) -> u32 {
        if self != Self::EachSample {
            from_turns(f64::from(rounding_error * TURNS_PER_UNIT))
        } else {
            0
        }
    }
}

/// Adding 1.5 * 2^20 to an f64 leaves exactly 32 bits below the point, rounded to nearest.
const BIAS: f64 = 1_572_864.0;

#[inline(always)]
pub fn from_turns(turns: f64) -> u32 {
    (turns + BIAS).to_bits() as u32
}

/// A place in a table, in the form that Pd keeps it in. As there, a place beyond 2^19 points loses a bit, and so
/// an octave, each time that its biased form doubles.
#[derive(Clone, Copy)]
pub struct Place(f64);

impl Place {
    #[inline(always)]
    pub fn new(points: f64) -> Self {
        Self(points + BIAS)
    }

    /// The index, of which only the low 19 bits are right, and the fraction.
    #[inline(always)]
    pub fn split(self) -> (usize, f32) {
        let bits = self.0.to_bits();
        ((bits >> 32) as usize, bits as u32 as f32 * TURNS_PER_UNIT)
    }
}

/// Fills a block with Pd's rounding of each step, and returns the phase of the next. A cycle has `points`, a
/// power of two, and `sample` gets the parts of each [`Place`].
#[inline]
pub fn walk(
    (phase, points): (u32, usize),
    (hz, turns_per_hz): (&[f32], f32),
    out: &mut [f32],
    sample: impl Fn(usize, f32) -> f32,
) -> u32 {
    let (points_per_hz, points) = (turns_per_hz * points as f32, points as f64);
    let mut place = Place::new(f64::from(phase) / UNITS_PER_TURN * points);
    for (out, hz) in out.iter_mut().zip(hz) {
        let (index, between) = place.split();
        *out = sample(index, between);
        place.0 += f64::from(hz * points_per_hz);
    }
    from_turns(((place.0 - BIAS) / points).fract())
}

/// The phases of sixteen successive frames.
#[inline(always)]
pub fn steps_from<S: Simd>(simd: S, phase: u32, step: u32) -> Bits<S> {
    Bits::load_array(simd, INDICES) * step + phase
}

/// Phase increments in whole units. Their rounding error is added to `rounding_error`.
#[inline(always)]
pub(super) fn to_steps<S: Simd>(turns: Floats<S>, rounding_error: &mut Floats<S>) -> Bits<S> {
    let exact = (turns - turns.round_ties_even()) * UNITS_PER_TURN as f32;
    let whole = exact.round_ties_even();
    *rounding_error += exact - whole;
    whole.to_int::<Ints<S>>().cast_unsigned()
}
