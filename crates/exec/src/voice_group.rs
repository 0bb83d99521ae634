//! Voice groups: up to eight like nodes that are computed across voices, and pass their signals on
//! as interleaved blocks.
//!
//! Whether they do is decided anew in each block, so a signal has both a plain buffer and a lane in
//! an interleaved block. It is copied from one to the other only when something needs it there.

use crate::constant_tags::{ConstantTag, TagRow, VARYING};
use crate::pool::{Pool, Slot};
use fearless_simd::{f32x8, u32x8};
use santoor_dsp::across_voices::coefficient_cache::CoefficientCache;
use santoor_dsp::across_voices::interleaved::LaneMask;
use santoor_dsp::across_voices::interleaved::{self, GROUP_VOICES, InterleavedBlock};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Chunk, LANES, Octet};
use std::cell::Cell;

/// Up to this many varying signals are faster interleaved one by one.
const MAX_INSERTED: u32 = 2;

/// The same port of each node of a voice group. Spare lanes repeat the first.
#[derive(Clone)]
pub struct Column {
    pub slots: [Slot; GROUP_VOICES],
    pub tags: TagRow<GROUP_VOICES>,
    pub role: Role,
    /// The index of its interleaved block, which later serves other signals.
    pub buffer: u32,
    /// The number of the group output that it is or, as an interleaved input, comes from. That of
    /// any other input is 0.
    pub outlet: u32,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub enum Role {
    /// An input that never changes within a block.
    Scalar,
    /// An input that comes in buffers.
    Gathered,
    /// An input that is the output of one group, lane for lane.
    Interleaved,
    /// With the lanes that something reads from their buffers.
    Output { is_interleaved: bool, scattered: LaneMask },
}

pub struct VoiceGroup {
    /// The place of its first node in their step.
    pub first: u8,
    pub lanes: LaneMask,
    pub inputs: Box<[Column]>,
    pub outputs: Box<[Column]>,
    pub cache: CoefficientCache,
}

impl VoiceGroup {
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.lanes.count_ones() as usize
    }

    /// Some of its lanes, as bits among those of the nodes of the step.
    #[inline(always)]
    pub fn nodes(&self, lanes: LaneMask) -> u32 {
        u32::from(lanes & self.lanes) << self.first
    }

    /// The inverse of [`VoiceGroup::nodes`].
    #[inline(always)]
    pub fn lanes_of(&self, nodes: u32) -> LaneMask {
        (nodes >> self.first) as LaneMask & self.lanes
    }

    #[inline(always)]
    pub fn has_half_in(&self, lanes: LaneMask) -> bool {
        2 * (lanes & self.lanes).count_ones() >= self.lanes.count_ones()
    }
}

#[derive(Clone, Copy, Default)]
struct State {
    /// Whether the group that produces it ran across voices in this block.
    is_written: bool,
    /// The lanes whose buffers have yet to be filled from it.
    stale_lanes: LaneMask,
}

/// The interleaved blocks of a program, and where the signals of each outlet are in this block.
pub struct InterleavedPool {
    /// With a vector to spare, so that the first block can start on a cache line.
    samples: Box<[f32]>,
    states: Box<[State]>,
}

impl InterleavedPool {
    pub fn new(count: usize, outlets: usize) -> Self {
        // Not zeros, which the system would map only once they are written.
        let samples = vec![-0.0; count * GROUP_VOICES * BLOCK + LANES].into();
        Self { samples, states: vec![State::default(); outlets].into() }
    }
}

/// The plain buffers and interleaved blocks of a program, for the length of one block.
pub struct PlanBuffers<'a> {
    pub pool: &'a mut Pool,
    blocks: &'a mut [InterleavedBlock],
    states: &'a mut [State],
}

/// All interleaved blocks as cells of `N` samples, so that a kernel can hold some to read and some
/// to write.
#[derive(Clone, Copy)]
pub struct InterleavedCells<'a, const N: usize, const COUNT: usize> {
    blocks: &'a [[Cell<[f32; N]>; COUNT]],
    tags: &'a [ConstantTag],
}

impl<'a, const N: usize, const COUNT: usize> InterleavedCells<'a, N, COUNT> {
    #[inline(always)]
    pub fn of(self, column: &Column) -> &'a [Cell<[f32; N]>; COUNT] {
        &self.blocks[column.buffer as usize]
    }

    /// [`PlanBuffers::scalars`], at both frames of a vector.
    #[inline(always)]
    pub fn scalars<S: Simd>(self, simd: S, input: &Column) -> Floats<S> {
        let tags = input.tags.read(simd, self.tags);
        tags.combine(tags).bitcast()
    }
}

impl<'a> PlanBuffers<'a> {
    #[inline(always)]
    pub fn new(
        pool: &'a mut Pool,
        InterleavedPool { samples, states }: &'a mut InterleavedPool,
    ) -> Self {
        let start = samples.as_ptr().addr().wrapping_neg() % size_of::<Chunk>() / size_of::<f32>();
        Self { pool, blocks: samples[start..].as_chunks_mut().0.as_chunks_mut().0, states }
    }

    #[inline(always)]
    pub fn is_written(&self, outlet: u32) -> bool {
        self.states[outlet as usize].is_written
    }

    /// Whether an input has come as an interleaved block. Its buffers then mean nothing.
    #[inline(always)]
    pub fn is_interleaved(&self, input: &Column) -> bool {
        self.is_written(input.outlet)
    }

    #[inline(always)]
    fn tags<S: Simd>(&self, simd: S, input: &Column) -> u32x8<S> {
        input.tags.read(simd, self.pool.tags())
    }

    /// The lanes that are not known to be constant, spare ones too.
    #[inline(always)]
    pub fn varying<S: Simd>(&self, simd: S, input: &Column) -> LaneMask {
        self.tags(simd, input).simd_eq(VARYING).to_bitmask() as LaneMask
    }

    /// The lanes that are known to be silent.
    #[inline(always)]
    pub fn silent<S: Simd>(&self, simd: S, input: &Column) -> LaneMask {
        (self.tags(simd, input) << 1).simd_eq(0).to_bitmask() as LaneMask
    }

    /// The values of the lanes that are not [varying](PlanBuffers::varying).
    #[inline(always)]
    pub fn scalars<S: Simd>(&self, simd: S, input: &Column) -> Octet {
        self.tags(simd, input).bitcast::<f32x8<S>>().to_array()
    }

    /// Interleaves the signals of an input, unless they have come that way.
    #[inline(always)]
    pub fn ensure_interleaved<S: Simd>(&mut self, simd: S, input: &Column) {
        if !self.is_interleaved(input) {
            self.gather(simd, input);
        }
    }

    #[inline(always)]
    pub fn interleaved(&self, column: &Column) -> &InterleavedBlock {
        &self.blocks[column.buffer as usize]
    }

    #[inline(always)]
    pub fn interleaved_mut(&mut self, column: &Column) -> &mut InterleavedBlock {
        &mut self.blocks[column.buffer as usize]
    }

    #[inline(always)]
    pub fn cells<const N: usize, const COUNT: usize>(&mut self) -> InterleavedCells<'_, N, COUNT> {
        const { assert!(N * COUNT == GROUP_VOICES * BLOCK) };
        let parts = self.blocks.as_flattened_mut().as_flattened_mut().as_chunks_mut().0;
        InterleavedCells {
            blocks: Cell::from_mut(parts).as_slice_of_cells().as_chunks().0,
            tags: self.pool.tags(),
        }
    }

    #[inline(never)]
    fn gather<S: Simd>(&mut self, simd: S, input: &Column) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (varying, scalars) = (self.varying(simd, input), self.scalars(simd, input));
                let block = &mut self.blocks[input.buffer as usize];
                if varying.count_ones() > MAX_INSERTED {
                    return interleaved::gather(simd, self.pool.blocks(input.slots), block);
                }
                block.fill(interleaved::twice(simd, &scalars).to_array());
                self.insert(input, varying);
            },
        );
    }

    /// Fills the buffers of these lanes, if they are only in an interleaved block.
    #[inline(always)]
    pub fn scatter<S: Simd>(&mut self, simd: S, column: &Column, lanes: LaneMask) {
        let stale_lanes = &mut self.states[column.outlet as usize].stale_lanes;
        let due = *stale_lanes & lanes;
        if due != 0 {
            *stale_lanes &= !due;
            self.fill_buffers(simd, column, due);
        }
    }

    #[inline(never)]
    fn fill_buffers<S: Simd>(&mut self, simd: S, column: &Column, lanes: LaneMask) {
        let (block, pool) = (&self.blocks[column.buffer as usize], &mut *self.pool);
        simd.vectorize(
            #[inline(always)]
            || {
                for (half, slots) in column.slots.as_chunks::<4>().0.iter().enumerate() {
                    let wanted = lanes >> (4 * half) & 0xf;
                    if wanted.is_power_of_two() {
                        let lane = wanted.ilog2() as usize % 4;
                        interleaved::extract(
                            simd,
                            block,
                            4 * half + lane,
                            pool.block_to_write(slots[lane]),
                        );
                    } else if wanted != 0 {
                        let chunks: [_; GROUP] = [
                            interleaved::four_signals(simd, block, half, 0),
                            interleaved::four_signals(simd, block, half, 1),
                            interleaved::four_signals(simd, block, half, 2),
                            interleaved::four_signals(simd, block, half, 3),
                        ];
                        for lane in each(wanted) {
                            let out = pool.block_to_write(slots[lane % 4]);
                            for (out, signals) in out.iter_mut().zip(&chunks) {
                                signals[lane % 4].store_array(out);
                            }
                        }
                    }
                }
            },
        );
    }

    /// Ends a group's step, in which the lanes in `done` ran across voices.
    #[inline(always)]
    pub fn publish_outputs<S: Simd>(&mut self, simd: S, group: &VoiceGroup, done: LaneMask) {
        if done != group.lanes {
            group.cache.invalidate();
        }
        for output in &group.outputs {
            self.states[output.outlet as usize] =
                State { is_written: done != 0, stale_lanes: done };
            let (1.., Role::Output { is_interleaved, scattered }) = (done, output.role) else {
                continue;
            };
            // The tags of a step's outputs are adjacent.
            let first = output.slots[0].tag as usize;
            let tags = &mut self.pool.tags_mut()[first..first + GROUP_VOICES];
            if done == LaneMask::MAX {
                tags.fill(VARYING);
            } else {
                each(done).for_each(|lane| tags[lane] = VARYING);
                if is_interleaved && done != group.lanes {
                    self.insert(output, group.lanes & !done);
                }
            }
            if done & scattered != 0 {
                self.scatter(simd, output, scattered);
            }
        }
    }

    #[inline(never)]
    fn insert(&mut self, column: &Column, lanes: LaneMask) {
        let block = &mut self.blocks[column.buffer as usize];
        for lane in each(lanes) {
            interleaved::insert(self.pool.blocks([column.slots[lane]])[0], lane, block);
        }
    }
}

#[inline(always)]
fn each(mut lanes: LaneMask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = std::num::NonZero::new(lanes)?.trailing_zeros();
        lanes &= lanes - 1;
        Some(lane as usize)
    })
}

/// One for each lane. Spare lanes repeat the first.
pub fn per_lane<T: Copy>(group: &[T]) -> [T; GROUP_VOICES] {
    std::array::from_fn(|lane| *group.get(lane).unwrap_or(&group[0]))
}
