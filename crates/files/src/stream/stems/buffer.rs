//! The frames of a route that the worker has computed ahead, which the audio thread reads with no lock.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU64};

pub const MAX_STEMS: usize = 32;
/// What the worker computes in one step.
pub const PAGE_FRAMES: usize = 2048;
const FRAME_BITS: u32 = 48;

pub type Frame = [f32; 2];

/// Counts the changes of a route, so that what was computed for an earlier one can be told apart.
pub type Generation = u16;

pub struct Buffer {
    /// For each stem, a ring of frames. A frame is atomic, since the worker may compute it again.
    rings: [OnceLock<Box<[AtomicU64]>>; MAX_STEMS],
    /// A power of two.
    capacity: usize,
    /// The generation, and under it the frame up to which the rings are filled.
    filled: AtomicU64,
    /// The frames before this have been played.
    pub position: AtomicI64,
}

impl Buffer {
    /// It holds two thirds of a second at 48 kHz, and at most half a mebibyte for a stem.
    pub fn new(rate: u32) -> Self {
        let capacity = (rate as usize / 2).next_power_of_two().clamp(1 << 14, 1 << 16);
        Self { rings: Default::default(), capacity, filled: 0.into(), position: 0.into() }
    }

    /// Whether a page may be written at `first`. The page before the position is kept, for the
    /// version of a patch that is fading out.
    pub fn has_room(&self, first: i64) -> bool {
        first + 2 * PAGE_FRAMES as i64 <= self.position.load(Acquire) + self.capacity as i64
    }

    /// A stem that the route has not had so far needs no silence written.
    pub fn has_stem(&self, stem: usize) -> bool {
        self.rings[stem].get().is_some()
    }

    pub fn write(&self, stem: usize, first: i64, frames: &[Frame]) {
        let ring = self.rings[stem].get_or_init(|| (0..self.capacity).map(|_| 0.into()).collect());
        for (index, frame) in (first as usize..).zip(frames) {
            let [left, right] = frame.map(|sample| u64::from(sample.to_bits()));
            ring[index & (self.capacity - 1)].store(left << 32 | right, Relaxed);
        }
    }

    pub fn read(&self, stem: usize, first: i64, frames: &mut [Frame]) {
        let Some(ring) = self.rings[stem].get() else { return frames.fill([0.0; 2]) };
        for (index, frame) in (first as usize..).zip(frames) {
            let bits = ring[index & (self.capacity - 1)].load(Relaxed);
            *frame = [bits >> 32, bits].map(|bits| f32::from_bits(bits as u32));
        }
    }

    pub fn set_filled(&self, generation: Generation, end: i64) {
        self.filled.store(u64::from(generation) << FRAME_BITS | end as u64, Release);
    }

    /// `None` until the worker has got to that generation.
    pub fn filled(&self, generation: Generation) -> Option<i64> {
        let filled = self.filled.load(Acquire);
        (filled >> FRAME_BITS == generation.into()).then_some((filled % (1 << FRAME_BITS)) as i64)
    }
}
