//! Keeps the coefficients of a voice group from block to block, for as long as their parameters
//! stay the same.

use super::interleaved::GROUP_VOICES;
use crate::Octet;
use crate::vector::*;
use fearless_simd::{f32x8, u32x8};
use std::cell::Cell;

/// The coefficients of each lane. They are kept for as long as the whole group runs across voices.
#[derive(Default)]
#[repr(C, align(32))]
pub struct CoefficientCache {
    keys: [Cell<Octet>; 2],
    values: [Cell<Octet>; 5],
    generation: Cell<Option<u64>>,
}

impl CoefficientCache {
    /// Calls `compute` for each lane, unless the generation and the keys are the same as last time.
    #[inline(always)]
    pub fn get_or_compute<S: Simd, const K: usize, const N: usize>(
        &self,
        simd: S,
        (generation, keys): (u64, [Octet; K]),
        compute: impl Fn(usize, [f32; K]) -> [f32; N],
    ) -> [Octet; N] {
        let mut changes = u32x8::splat(simd, 0);
        for (cached, key) in self.keys[..K].iter().zip(keys) {
            changes |= f32x8::load_array(simd, cached.get()).to_bits()
                ^ f32x8::load_array(simd, key).to_bits();
        }
        if self.generation.get() != Some(generation) || !changes.simd_eq(0).all_true() {
            self.keys.iter().zip(keys).for_each(|(cached, key)| cached.set(key));
            self.recompute(generation, compute);
        }
        let mut values = [[0.0; GROUP_VOICES]; N];
        values.iter_mut().zip(&self.values[..N]).for_each(|(value, cached)| *value = cached.get());
        values
    }

    #[inline(always)]
    pub fn invalidate(&self) {
        self.generation.set(None);
    }

    #[inline(never)]
    fn recompute<const K: usize, const N: usize>(
        &self,
        generation: u64,
        compute: impl Fn(usize, [f32; K]) -> [f32; N],
    ) {
        self.generation.set(Some(generation));
        for lane in 0..GROUP_VOICES {
            let keys = std::array::from_fn(|key| self.keys[key].as_array_of_cells()[lane].get());
            for (cached, value) in self.values.iter().zip(compute(lane, keys)) {
                cached.as_array_of_cells()[lane].set(value);
            }
        }
    }
}
