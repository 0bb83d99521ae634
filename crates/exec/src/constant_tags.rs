//! Each signal has a tag of its own, which holds its value while it is constant for a whole block.
//! Its buffer is then filled only if something reads the samples.
//!
//! The planner puts the tags of like nodes side by side where it can, so that one vector load tells
//! which of their signals are constant, silent or changed.

use fearless_simd::u32x8;
use santoor_dsp::vector::*;

/// The bits of a constant, or [`VARYING`].
pub type ConstantTag = u32;

/// A signalling NaN, which no arithmetic gives.
pub const VARYING: ConstantTag = 0x7fa5_a5a5;

/// Where the tags of up to `N` signals are.
#[derive(Clone)]
pub struct TagRow<const N: usize> {
    /// The index of the first tag if they are adjacent, and otherwise out of range.
    first: u32,
    places: Box<[u32; N]>,
}

impl<const N: usize> TagRow<N> {
    /// If there are fewer than `N`, the spare tags mean nothing.
    pub fn new(places: &[u32]) -> Self {
        Self {
            first: if places.is_sorted_by(|one, next| one + 1 == *next) { places[0] } else { !0 },
            places: Box::new(std::array::from_fn(|lane| places[lane % places.len()])),
        }
    }

    #[inline(always)]
    fn run<'a>(&self, all: &'a [ConstantTag]) -> Option<&'a [ConstantTag; N]> {
        all.get(self.first as usize..(self.first as usize).saturating_add(N))?.first_chunk()
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, all: &[ConstantTag], start: usize) -> u32x8<S> {
        let mut tags = [0; 8];
        for (tag, &place) in tags.iter_mut().zip(&self.places[start..]) {
            *tag = all[place as usize];
        }
        u32x8::load_array(simd, tags)
    }
}

impl TagRow<8> {
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, all: &[ConstantTag]) -> u32x8<S> {
        match self.run(all) {
            Some(run) => u32x8::load_array_ref(simd, run),
            None => self.gather(simd, all, 0),
        }
    }
}

impl TagRow<16> {
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, all: &[ConstantTag]) -> Bits<S> {
        match self.run(all) {
            Some(run) => Bits::load_array_ref(simd, run),
            None => self.gather(simd, all, 0).combine(self.gather(simd, all, 8)),
        }
    }
}
