//! Pd's white noise: a linear congruential generator, stepped sixteen samples at a time.

use crate::across_voices::interleaved::{GROUP_VOICES, InterleavedBlock};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES};
use fearless_simd::u32x8;

const MULTIPLIER: u32 = 435_898_247;
const INCREMENT: u32 = 382_842_987;

/// For each number of steps up to a block, the multiplier and increment that take them at once.
const JUMP_AHEAD: [(u32, u32); BLOCK + 1] = {
    let mut table = [(1_u32, 0_u32); BLOCK + 1];
    let mut steps = 0;
    while steps < BLOCK {
        let (multiplier, increment) = table[steps];
        table[steps + 1] = (
            multiplier.wrapping_mul(MULTIPLIER),
            increment.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT),
        );
        steps += 1;
    }
    table
};

/// Fills a block of `frames` samples, and returns the next state.
#[inline(always)]
pub fn fill<S: Simd>(simd: S, mut state: u32, out: &mut [Chunk], frames: usize) -> u32 {
    // A sample is the low 31 bits, centred. Doubling drops the top bit, and adding it again centres.
    let multipliers = Bits::load_array(simd, std::array::from_fn(|lane| JUMP_AHEAD[lane].0 << 1));
    let increments =
        Bits::load_array(simd, std::array::from_fn(|lane| JUMP_AHEAD[lane].1 << 1 ^ 1 << 31));
    let (multiplier, increment) = JUMP_AHEAD[frames.min(LANES)];
    for chunk in out {
        to_samples(multipliers * state + increments).store_array(chunk);
        state = state.wrapping_mul(multiplier).wrapping_add(increment);
    }
    state
}

/// The same for a voice group.
#[inline(always)]
pub fn fill_across_voices<S: Simd>(
    simd: S,
    states: [u32; GROUP_VOICES],
    out: &mut InterleavedBlock,
) -> [u32; GROUP_VOICES] {
    let states = u32x8::load_array(simd, states);
    let first_pair = states.combine(states * MULTIPLIER + INCREMENT);
    let mut centered = [first_pair; GROUP];
    for (values, [(multiplier, increment), _]) in centered.iter_mut().zip(JUMP_AHEAD.as_chunks().0)
    {
        *values = first_pair * (multiplier << 1) + (increment << 1 ^ 1 << 31);
    }
    // An odd multiplier keeps the top bit that centres.
    let (multiplier, increment) = JUMP_AHEAD[2 * GROUP];
    for out in out.as_chunks_mut::<GROUP>().0 {
        for (chunk, values) in out.iter_mut().zip(&mut centered) {
            to_samples(*values).store_array(chunk);
            *values = *values * multiplier + (increment << 1);
        }
    }
    (states * JUMP_AHEAD[BLOCK].0 + JUMP_AHEAD[BLOCK].1).to_array()
}

#[inline(always)]
fn to_samples<S: Simd>(centered: Bits<S>) -> Floats<S> {
    centered.cast_signed().to_float::<Floats<S>>() * (1.0 / (1_u32 << 31) as f32)
}
