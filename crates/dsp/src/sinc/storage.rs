//! The samples of a wave and its copies: floats, or whole numbers of 16 bits.

use crate::vector::*;
use crate::{Chunk, LANES, cache};
use fearless_simd::i16x16;
use std::ops::Range;

/// Whole vectors and their taps read this far beyond a wave's ends.
pub(super) const PAD: usize = 64 + 5 * LANES;
/// Adding it leaves a float's nearest whole number in its low bits.
const ROUNDER: f32 = (3 << 22) as f32;
/// glibc maps a block apart if it is this large, and still does after it has shrunk.
const ALWAYS_MAPPED_BYTES: usize = 33 << 20;
const WORTH_MAPPING_BYTES: usize = 128 << 10;

/// All copies of a wave, one after another.
pub(super) enum Buffer {
    Floats(Vec<f32>),
    Steps(Vec<i16>),
}

/// Where one copy lies in its buffer. Its frame 0 has the index `PAD`, and as many indices follow its last frame.
#[derive(Clone, Default)]
pub(super) struct Extent {
    pub range: Range<usize>,
    /// The index of the first sample that is stored. Steps leave out the silence around them.
    pub first: usize,
    /// What a stored 1 stands for.
    pub unit: f32,
}

#[derive(Clone, Copy)]
pub(super) struct Storage<'a> {
    pub buffer: &'a Buffer,
    pub extent: &'a Extent,
}

/// The nearest whole number. Unlike a cast, it runs on vectors, and wraps round.
#[inline]
pub(super) fn round(steps: f32) -> i16 {
    (steps + ROUNDER).to_bits() as i16
}

/// What glibc keeps among small blocks seldom goes back to the system, as an unloaded bank should.
fn reserve<T>(samples: &mut Vec<T>, more: usize) {
    let is_mapped = cfg!(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64"))
        && (samples.len() + more) * size_of::<T>() >= WORTH_MAPPING_BYTES;
    samples.reserve_exact(more.max(usize::from(is_mapped) * ALWAYS_MAPPED_BYTES / size_of::<T>()));
}

impl Buffer {
    pub fn len(&self) -> usize {
        match self {
            Self::Floats(samples) => samples.len(),
            Self::Steps(steps) => steps.len(),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Floats(samples) => size_of_val(&**samples),
            Self::Steps(steps) => size_of_val(&**steps),
        }
    }

    /// Call [`Buffer::shrink_to_fit`] once it is full.
    pub fn reserve(&mut self, more: usize) {
        match self {
            Self::Floats(samples) => reserve(samples, more),
            Self::Steps(steps) => reserve(steps, more),
        }
    }

    pub fn shrink_to_fit(&mut self) {
        match self {
            Self::Floats(samples) => samples.shrink_to_fit(),
            Self::Steps(steps) => steps.shrink_to_fit(),
        }
    }

    /// Adds samples, each multiplied by `scale`. As steps they must fit.
    pub fn extend(&mut self, more: &[f32], scale: f32) {
        match self {
            Self::Floats(samples) => samples.extend(more.iter().map(|sample| sample * scale)),
            Self::Steps(steps) => steps.extend(more.iter().map(|sample| round(sample * scale))),
        }
    }

    /// Ends a copy that began at `start`, and whose first sample has the index `first`.
    pub fn close(&mut self, start: usize, mut first: usize, unit: f32) -> Extent {
        if let Self::Steps(steps) = self {
            let sounds = |step: &i16| *step != 0;
            steps.truncate(
                start + steps[start..].iter().rposition(sounds).map_or(0, |last| last + 1),
            );
            let silence = steps[start..].iter().position(sounds).unwrap_or(0);
            steps.drain(start..start + silence);
            first += silence;
        }
        Extent { range: start..self.len(), first, unit }
    }
}

impl<'a> Storage<'a> {
    /// In units, from any index on.
    #[inline(never)]
    pub fn read(self, index: isize, out: &mut [f32]) {
        fn copy<T: Copy + Into<f32>>(from: &[T], start: isize, to: &mut [f32]) {
            to.fill(0.0);
            let to = to.get_mut((-start).max(0) as usize..).unwrap_or_default();
            let from = from.get(start.max(0) as usize..).unwrap_or_default();
            to.iter_mut().zip(from).for_each(|(to, from)| *to = (*from).into());
        }
        let (range, start) = (self.extent.range.clone(), index - self.extent.first as isize);
        match self.buffer {
            Buffer::Floats(samples) => copy(&samples[range], start, out),
            Buffer::Steps(steps) => copy(&steps[range], start, out),
        }
    }

    /// The samples from an index on, in units: at least `chunks` of them. Steps are converted into `room`.
    #[inline(always)]
    pub fn window<S: Simd>(
        self,
        simd: S,
        index: usize,
        chunks: usize,
        room: &'a mut [Chunk],
    ) -> &'a [f32] {
        let Extent { range, first, .. } = self.extent;
        let steps = match self.buffer {
            Buffer::Floats(samples) => return &samples[range.start + index..],
            Buffer::Steps(steps) => &steps[range.clone()],
        };
        let (room, stored) = (&mut room[..chunks], steps.get(index.wrapping_sub(*first)..));
        match stored.and_then(|stored| stored.as_chunks::<LANES>().0.get(..chunks)) {
            Some(stored) => {
                for (out, steps) in room.iter_mut().zip(stored) {
                    let (low, high) = simd.widen_i16x16(i16x16::load_array_ref(simd, steps));
                    simd.cvt_f32_i32x16(simd.combine_i32x8(low, high)).store_array(out);
                }
            }
            None => self.read(index as isize, room.as_flattened_mut()),
        }
        room.as_flattened()
    }

    /// Has the cache fetch the block that follows an index.
    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        let place = self.extent.range.start.wrapping_add(index).wrapping_sub(self.extent.first);
        let start = match self.buffer {
            Buffer::Floats(samples) => samples.as_ptr().wrapping_add(place),
            Buffer::Steps(steps) => steps.as_ptr().wrapping_add(place).cast(),
        };
        for line in 1..=GROUP {
            cache::prefetch(start.wrapping_add(line * LANES));
        }
    }
}
