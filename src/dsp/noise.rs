//! Pd's white noise: a linear congruential generator, stepped sixteen samples at a time.

use super::vector::*;
use super::{Chunk, LANES};

const MULTIPLIER: u32 = 435_898_247;
const INCREMENT: u32 = 382_842_987;

/// For each number of steps up to a vector's length, the multiplier and increment that take them at once.
const LEAPS: [(u32, u32); LANES + 1] = {
    let mut leaps = [(1_u32, 0_u32); LANES + 1];
    let mut steps = 0;
    while steps < LANES {
        let (multiplier, increment) = leaps[steps];
        leaps[steps + 1] = (
            multiplier.wrapping_mul(MULTIPLIER),
            increment.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT),
        );
        steps += 1;
    }
    leaps
};

/// Fills a block of `frames` samples, and returns the next state.
#[inline(always)]
pub fn fill<S: Simd>(simd: S, mut state: u32, out: &mut [Chunk], frames: usize) -> u32 {
    // A sample is the low 31 bits, centred. Doubling drops the top bit, and adding it again centres.
    let multipliers = Bits::load_array(simd, std::array::from_fn(|lane| LEAPS[lane].0 << 1));
    let increments =
        Bits::load_array(simd, std::array::from_fn(|lane| LEAPS[lane].1 << 1 ^ 1 << 31));
    let (multiplier, increment) = LEAPS[frames.min(LANES)];
    for chunk in out {
        let centered = (multipliers * state + increments).cast_signed();
        (centered.to_float::<Floats<S>>() * (1.0 / (1_u32 << 31) as f32)).store_array(chunk);
        state = state.wrapping_mul(multiplier).wrapping_add(increment);
    }
    state
}
