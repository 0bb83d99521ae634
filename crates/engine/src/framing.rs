//! Cuts a host's buffers of any size into blocks.

use crate::buffers::{HostBuffers, Output};
use santoor_dsp::BLOCK;
use santoor_runtime::World;
use std::ops::Range;

pub trait BlockSource {
    /// It may be another after each block.
    fn world(&self) -> &World;

    fn run_block(&mut self);
}

#[derive(Clone, Copy)]
pub struct Framing {
    /// The frames of the last block that have been handed out.
    position: usize,
    /// Set once a buffer ends inside a block. From then on input is a block late.
    input_lags: bool,
}

impl Default for Framing {
    fn default() -> Self {
        Self { position: BLOCK, input_lags: false }
    }
}

impl Framing {
    /// How many blocks a buffer of this many frames would begin.
    pub fn blocks_in(&self, frames: usize) -> usize {
        frames.saturating_sub(BLOCK - self.position).div_ceil(BLOCK)
    }

    #[inline]
    pub fn process(&mut self, buffers: &mut impl HostBuffers, source: &mut impl BlockSource) {
        self.input_lags |= !buffers.frames().is_multiple_of(BLOCK);
        if self.input_lags {
            return self.process_in_parts(buffers, source);
        }
        for first in (0..buffers.frames() / BLOCK).map(|block| block * BLOCK) {
            read_input(source.world(), buffers, first, 0..BLOCK);
            source.run_block();
            write_output(source.world(), buffers, first, 0..BLOCK);
        }
    }

    #[inline(never)]
    fn process_in_parts(&mut self, buffers: &mut impl HostBuffers, source: &mut impl BlockSource) {
        let (total, mut done) = (buffers.frames(), 0);
        while done < total {
            let start = self.position % BLOCK;
            let part = start..BLOCK.min(start + total - done);
            if start == 0 {
                source.run_block();
            }
            read_input(source.world(), buffers, done, part.clone());
            write_output(source.world(), buffers, done, part.clone());
            (self.position, done) = (part.end, done + part.len());
        }
    }
}

#[inline(always)]
fn write_output(world: &World, buffers: &mut impl HostBuffers, first: usize, part: Range<usize>) {
    buffers.write(first, Output { channels: &world.io.output.borrow(), part, level: world.simd() });
}

#[inline(always)]
fn read_input(world: &World, buffers: &impl HostBuffers, first: usize, part: Range<usize>) {
    for (channel, block) in world.io.input.borrow_mut().iter_mut().enumerate() {
        buffers.read(channel, first, &mut block[part.clone()]);
    }
}
