//! Keeps the coefficients of a voice group from block to block.

use super::interleaved::GROUP_VOICES;
use crate::Octet;
use crate::vector::*;
use fearless_simd::{f32x8, u32x8};
use std::cell::Cell;

/// What a kernel has worked out for each lane. It is kept while the whole crew runs abreast.
#[derive(Default)]
#[repr(C, align(32))]
pub struct CoefficientCache {
    keys: [Cell<Octet>; 2],
    values: [Cell<Octet>; 5],
    edition: Cell<Option<u64>>,
}

impl CoefficientCache {
    /// Calls `work_out` for each lane, unless the edition and the keys are those of the last time.
    #[inline(always)]
    pub fn get_or_compute<S: Simd, const K: usize, const N: usize>(
        &self,
        simd: S,
        (edition, keys): (u64, [Octet; K]),
        work_out: impl Fn(usize, [f32; K]) -> [f32; N],
    ) -> [Octet; N] {
        let mut changes = u32x8::splat(simd, 0);
        for (known, key) in self.keys[..K].iter().zip(keys) {
            changes |= f32x8::load_array(simd, known.get()).to_bits()
                ^ f32x8::load_array(simd, key).to_bits();
        }
        if self.edition.get() != Some(edition) || !changes.simd_eq(0).all_true() {
            self.keys.iter().zip(keys).for_each(|(known, key)| known.set(key));
            self.learn(edition, work_out);
        }
        let mut values = [[0.0; GROUP_VOICES]; N];
        values.iter_mut().zip(&self.values[..N]).for_each(|(value, known)| *value = known.get());
        values
    }

    #[inline(always)]
    pub fn invalidate(&self) {
        self.edition.set(None);
    }

    #[inline(never)]
    fn learn<const K: usize, const N: usize>(
        &self,
        edition: u64,
        work_out: impl Fn(usize, [f32; K]) -> [f32; N],
    ) {
        self.edition.set(Some(edition));
        for lane in 0..GROUP_VOICES {
            let keys = std::array::from_fn(|key| self.keys[key].as_array_of_cells()[lane].get());
            for (known, value) in self.values.iter().zip(work_out(lane, keys)) {
                known.as_array_of_cells()[lane].set(value);
            }
        }
    }
}
