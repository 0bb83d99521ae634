//! What a recursive filter needs for one block, alone and side by side with others.

use crate::{BLOCK, Chunk, LANES, Octet};
use std::cell::Cell;

pub const OCTETS: usize = BLOCK / 8;

/// One filter's part in a block.
#[derive(Clone, Copy)]
pub struct FilterTask<'a, const I: usize, const O: usize, const C: usize, const M: usize> {
    pub inputs: [&'a [f32]; I],
    pub outputs: [&'a [Cell<Octet>]; O],
    pub settings: [f32; C],
    pub memory: &'a Cell<[f32; M]>,
    /// Whether all inputs but the first are constant.
    pub is_steady: bool,
    /// Whether the first is a constant other than silence, on which it must come to rest as Pd's does.
    pub is_settling: bool,
}

/// Tasks of 64 frames, each in a lane. Spare lanes repeat the first, and so write the same samples
/// to the same place.
pub struct TransposedFilters<'a, const I: usize, const O: usize, const C: usize, const M: usize> {
    pub inputs: [[&'a [Octet; OCTETS]; LANES]; I],
    pub outputs: [[&'a [Cell<Octet>; OCTETS]; LANES]; O],
    pub memories: [&'a Cell<[f32; M]>; LANES],
    pub settings: [Chunk; C],
    pub stored_memory: [Chunk; M],
    /// The first sample of each input but the first.
    pub scalars: [Chunk; I],
}

impl<'a, const I: usize, const O: usize, const C: usize, const M: usize>
    TransposedFilters<'a, I, O, C, M>
{
    #[inline(always)]
    pub fn all_like(task: &FilterTask<'a, I, O, C, M>) -> Self {
        Self {
            inputs: task.inputs.map(|input| [&input.as_chunks().0.as_chunks().0[0]; LANES]),
            outputs: task.outputs.map(|output| [&output.as_chunks().0[0]; LANES]),
            memories: [task.memory; LANES],
            settings: task.settings.map(|setting| [setting; LANES]),
            stored_memory: task.memory.get().map(|value| [value; LANES]),
            scalars: task.inputs.map(|input| [input[0]; LANES]),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, task: &FilterTask<'a, I, O, C, M>) {
        for index in 0..I {
            self.inputs[index][lane] = &task.inputs[index].as_chunks().0.as_chunks().0[0];
        }
        for index in 1..I {
            self.scalars[index][lane] = task.inputs[index][0];
        }
        for (all, output) in self.outputs.iter_mut().zip(task.outputs) {
            all[lane] = &output.as_chunks().0[0];
        }
        for (all, setting) in self.settings.iter_mut().zip(task.settings) {
            all[lane] = setting;
        }
        for (all, value) in self.stored_memory.iter_mut().zip(task.memory.get()) {
            all[lane] = value;
        }
        self.memories[lane] = task.memory;
    }

    #[inline(always)]
    pub fn task(
        &self,
        lane: usize,
        is_steady: bool,
        is_settling: bool,
    ) -> FilterTask<'a, I, O, C, M> {
        FilterTask {
            inputs: std::array::from_fn(|index| self.inputs[index][lane].as_flattened()),
            outputs: std::array::from_fn(|index| &self.outputs[index][lane][..]),
            settings: std::array::from_fn(|index| self.settings[index][lane]),
            memory: self.memories[lane],
            is_steady,
            is_settling,
        }
    }
}
