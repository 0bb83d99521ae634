//! An interleaved block: 64 frames of eight signals, laid out frame by frame. A vector holds two
//! frames.

use crate::transpose::{self, Quad};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES, Octet};
use fearless_simd::f32x8;

/// The most voices in a group, and so the signals in an interleaved block.
pub const GROUP_VOICES: usize = 8;

/// A bit for each node of a voice group.
pub type LaneMask = u8;

/// The vectors in an interleaved block, each of which holds a pair of frames.
pub const PAIRS: usize = BLOCK / 2;

pub type InterleavedBlock = [Chunk; PAIRS];
/// 64 frames of one signal.
pub type Block = [Chunk; GROUP];

/// The same value for each signal at both frames.
#[inline(always)]
pub fn twice<S: Simd>(simd: S, values: &Octet) -> Floats<S> {
    let half = f32x8::load_array_ref(simd, values);
    half.combine(half)
}

/// Exchanges the second half of one vector with the first half of the other.
#[inline(always)]
fn cross<S: Simd>([first, second]: [Floats<S>; 2]) -> [Floats<S>; 2] {
    let (first, second) = (first.split(), second.split());
    [first.0.combine(second.0), first.1.combine(second.1)]
}

/// Interleaves eight signals.
#[inline(always)]
pub fn gather<S: Simd>(
    simd: S,
    blocks: [&Block; GROUP_VOICES],
    interleaved: &mut InterleavedBlock,
) {
    for (octet, pairs) in interleaved.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
        for (lane, block) in blocks.iter().enumerate() {
            let quads = &block.as_flattened().as_chunks().0[2 * octet..];
            (runs[lane], runs[GROUP_VOICES + lane]) = (&quads[0], &quads[1]);
        }
        let [a, b, c, d] = transpose::to_lanes(simd, runs);
        let ([first, third], [second, fourth]) = (cross([a, b]), cross([c, d]));
        store_group([first, second, third, fourth], pairs);
    }
}

/// Deinterleaves one chunk of the first or the last four signals.
#[inline(always)]
pub fn four_signals<S: Simd>(
    simd: S,
    interleaved: &InterleavedBlock,
    half: usize,
    chunk: usize,
) -> [Floats<S>; 4] {
    let frames = &frames_of(interleaved).as_chunks::<LANES>().0[chunk];
    let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
    for (run, frame) in runs.iter_mut().zip(frames) {
        *run = &frame.as_chunks().0[half];
    }
    transpose::to_lanes(simd, runs)
}

#[inline(always)]
fn frames_of(interleaved: &InterleavedBlock) -> &[Octet] {
    interleaved.as_flattened().as_chunks().0
}

/// Copies one signal out.
#[inline(always)]
pub fn extract<S: Simd>(simd: S, interleaved: &InterleavedBlock, lane: usize, block: &mut Block) {
    for (chunk, frames) in block.iter_mut().zip(frames_of(interleaved).as_chunks::<LANES>().0) {
        let mut samples = [0.0; LANES];
        samples.iter_mut().zip(frames).for_each(|(one, all)| *one = all[lane % GROUP_VOICES]);
        load(simd, &samples).store_array(chunk);
    }
}

/// Copies one signal in.
pub fn insert(block: &Block, lane: usize, interleaved: &mut InterleavedBlock) {
    let frames = interleaved.as_flattened_mut().as_chunks_mut::<GROUP_VOICES>().0;
    frames
        .iter_mut()
        .zip(block.as_flattened())
        .for_each(|(all, &one)| all[lane % GROUP_VOICES] = one);
}

/// The weighted sum of all signals of two interleaved blocks.
#[inline(always)]
pub fn mix<S: Simd>(simd: S, [one, other]: [(&InterleavedBlock, Octet); 2]) -> Block {
    let (first, second) = (twice(simd, &one.1), twice(simd, &other.1));
    let mut block = [[0.0; LANES]; GROUP];
    let groups = one.0.as_chunks::<GROUP>().0.iter().zip(other.0.as_chunks::<GROUP>().0);
    for (octet, (ours, theirs)) in block.as_flattened_mut().as_chunks_mut().0.iter_mut().zip(groups)
    {
        let mut pairs = load_group(simd, ours);
        for (pair, theirs) in pairs.iter_mut().zip(theirs) {
            *pair = pair.mul_add(first, load(simd, theirs) * second);
        }
        let (early, late) =
            (sum_quads(pairs[0], pairs[1]).split(), sum_quads(pairs[2], pairs[3]).split());
        (early.0.combine(late.0) + early.1.combine(late.1)).store_array(octet);
    }
    block
}

/// For each of four frames, the sum of its first four signals, and then that of its last four.
#[inline(always)]
fn sum_quads<S: Simd>(early: Floats<S>, late: Floats<S>) -> f32x8<S> {
    let ((a, b), (c, d)) = (early.split(), late.split());
    let (ac, bd) = (transpose::zip_quads(a, c), transpose::zip_quads(b, d));
    let all = transpose::zip_quads(ac.0 + ac.1, bd.0 + bd.1);
    all.0 + all.1
}
