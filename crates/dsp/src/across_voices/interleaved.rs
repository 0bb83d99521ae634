//! One block of eight signals, laid out moment by moment. A vector holds two moments.

use crate::transpose::{self, Quad};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES, Octet};
use fearless_simd::f32x8;

/// The signals of a sheet.
pub const GROUP_VOICES: usize = 8;

/// A bit for each node of a crew.
pub type LaneMask = u8;

/// The vectors of a sheet.
pub const PAIRS: usize = BLOCK / 2;

pub type InterleavedBlock = [Chunk; PAIRS];
pub type Block = [Chunk; GROUP];

/// The same value for each signal at both moments.
#[inline(always)]
pub fn twice<S: Simd>(simd: S, values: &Octet) -> Floats<S> {
    let half = f32x8::load_array_ref(simd, values);
    half.combine(half)
}

/// Turns two moments of each of two sheets into both sheets at each moment, and back.
#[inline(always)]
fn cross<S: Simd>([first, second]: [Floats<S>; 2]) -> [Floats<S>; 2] {
    let (first, second) = (first.split(), second.split());
    [first.0.combine(second.0), first.1.combine(second.1)]
}

#[inline(always)]
pub fn gather<S: Simd>(simd: S, blocks: [&Block; GROUP_VOICES], sheet: &mut InterleavedBlock) {
    for (octet, pairs) in sheet.as_chunks_mut::<4>().0.iter_mut().enumerate() {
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

/// The first or the last four signals.
#[inline(always)]
pub fn four_signals<S: Simd>(simd: S, sheet: &InterleavedBlock, half: usize) -> [Block; 4] {
    let mut blocks = [[[0.0; LANES]; GROUP]; 4];
    for (chunk, moments) in moments(sheet).as_chunks::<LANES>().0.iter().enumerate() {
        let mut runs: [&Quad; LANES] = [&[0.0; 4]; LANES];
        for (run, moment) in runs.iter_mut().zip(moments) {
            *run = &moment.as_chunks().0[half];
        }
        for (block, part) in blocks.iter_mut().zip(transpose::to_lanes(simd, runs)) {
            part.store_array(&mut block[chunk]);
        }
    }
    blocks
}

#[inline(always)]
fn moments(sheet: &InterleavedBlock) -> &[Octet] {
    sheet.as_flattened().as_chunks().0
}

#[inline(always)]
pub fn extract<S: Simd>(simd: S, sheet: &InterleavedBlock, lane: usize, block: &mut Block) {
    for (chunk, moments) in block.iter_mut().zip(moments(sheet).as_chunks::<LANES>().0) {
        let mut samples = [0.0; LANES];
        samples.iter_mut().zip(moments).for_each(|(one, all)| *one = all[lane % GROUP_VOICES]);
        load(simd, &samples).store_array(chunk);
    }
}

pub fn insert(block: &Block, lane: usize, sheet: &mut InterleavedBlock) {
    let moments = sheet.as_flattened_mut().as_chunks_mut::<GROUP_VOICES>().0;
    moments
        .iter_mut()
        .zip(block.as_flattened())
        .for_each(|(all, &one)| all[lane % GROUP_VOICES] = one);
}

/// The sum of all signals of two sheets, each times its weight.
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

/// For each of four moments, the sum of its first four signals, and then that of its last four.
#[inline(always)]
fn sum_quads<S: Simd>(early: Floats<S>, late: Floats<S>) -> f32x8<S> {
    let ((a, b), (c, d)) = (early.split(), late.split());
    let (ac, bd) = (transpose::zip_quads(a, c), transpose::zip_quads(b, d));
    let all = transpose::zip_quads(ac.0 + ac.1, bd.0 + bd.1);
    all.0 + all.1
}
