//! A delay line: a ring whose start is repeated past its end, so that four neighbours never wrap.

use crate::declick::{self, Declicker, FadeSpec};
use crate::vector::*;
use crate::{BLOCK, Chunk, LANES, cache, interpolate, vector};

const GUARD: usize = 3;
/// The shortest delay that has a sample after it to interpolate with.
const MIN_TAP: f32 = 1.000_01;

/// What turns a delay into samples: it is multiplied by `scale`, and `lag` is taken off.
#[derive(Clone, Copy)]
pub struct Tap {
    pub scale: f32,
    pub lag: f32,
    /// The reader's block size, by which it stays short of the line's reach.
    pub block: usize,
}

#[derive(Default)]
pub struct DelayLine {
    pub samples: Vec<f32>,
    /// How far back a reader may go. The ring is a little longer, and holds whole blocks.
    pub reach: usize,
    ring: usize,
    /// Where the next sample goes.
    head: usize,
    declicker: Declicker,
}

impl DelayLine {
    /// Keeps what it holds if the size is unchanged.
    pub fn fit(&mut self, reach: usize, frames: usize) {
        // Small blocks may be written 64 frames ahead of their readers.
        let ahead = BLOCK.saturating_sub(frames);
        let ring = (reach + ahead + GUARD + 1).next_multiple_of(frames.max(BLOCK));
        if (self.reach, self.ring) != (reach, ring) {
            *self = Self { samples: vec![0.0; ring + GUARD], reach, ring, ..Self::default() };
        }
        self.head -= self.head % frames;
    }

    /// Fills an empty line with as much as fits of another's past, faded in if it does not fill it.
    pub fn copy_newest(&mut self, other: &Self) {
        let (newer, older) = other.samples[..other.ring].split_at(other.head);
        let kept = &mut self.samples[self.ring.saturating_sub(other.ring)..self.ring];
        let newer = &newer[newer.len().saturating_sub(kept.len())..];
        let (before, last) = kept.split_at_mut(kept.len() - newer.len());
        last.copy_from_slice(newer);
        before.copy_from_slice(&older[older.len() - before.len()..]);
        let faded =
            if other.ring < self.ring { (kept.len() / 2).min(declick::MAX_FRAMES / 2) } else { 0 };
        (0..faded).for_each(|index| kept[index] *= declick::ease(index, faded));
        self.head = 0;
        if self.ring > 0 {
            self.samples.copy_within(..GUARD, self.ring);
        }
    }

    /// Fades from what has been written into what comes next.
    pub fn begin_declick(&mut self, fade: FadeSpec) {
        self.declicker.begin(&self.samples[..self.ring], self.head, fade);
    }

    /// Like Pd, stores zero for tiny and huge values and for NaN, so that none of them feeds back.
    #[inline(always)]
    pub fn write<S: Simd>(&mut self, simd: S, block: &[f32]) {
        let Some(place) = self.samples[..self.ring].get_mut(self.head..self.head + block.len())
        else {
            return self.write_wrapping(block);
        };
        vector::copy_flushed(simd, block, place);
        self.advance(block.len());
        cache::prefetch_block(&self.samples, self.head);
    }

    #[inline(always)]
    pub fn write_sample(&mut self, sample: f32) {
        if let Some(place) = self.samples.get_mut(self.head) {
            *place = crate::flush(sample);
            self.advance(1);
        }
    }

    #[cold]
    fn write_wrapping(&mut self, samples: &[f32]) {
        samples.iter().for_each(|&sample| self.write_sample(sample));
    }

    #[inline(always)]
    pub fn sample(&self, back: usize) -> f32 {
        self.samples[self.start(back)]
    }

    #[inline(always)]
    fn start(&self, back: usize) -> usize {
        if back > self.head { self.head + self.ring - back } else { self.head - back }
    }

    #[inline(always)]
    fn advance(&mut self, frames: usize) {
        self.declicker.apply(&mut self.samples[self.head..][..frames]);
        if self.head < GUARD {
            self.samples.copy_within(..GUARD, self.ring);
        }
        self.head += frames;
        if self.head >= self.ring {
            self.head = 0;
        }
    }

    /// The block that starts `back` samples before the head, from a block's length to the reach.
    #[inline(always)]
    pub fn read<S: Simd>(&self, simd: S, back: usize, block: &mut [f32]) {
        let start = self.start(back);
        cache::prefetch_block(&self.samples, start + block.len() + LANES - 1);
        if let (Some(run), (chunks, [])) =
            (self.samples[..self.ring].get(start..start + block.len()), block.as_chunks_mut())
        {
            return vector::copy(simd, run.as_chunks().0, chunks);
        }
        self.read_samples(back, block);
    }

    #[inline(always)]
    fn read_samples(&self, back: usize, block: &mut [f32]) {
        let start = self.start(back);
        let (straight, wrapped) = block.split_at_mut(block.len().min(self.ring - start));
        straight.copy_from_slice(&self.samples[start..][..straight.len()]);
        if !wrapped.is_empty() {
            wrapped.copy_from_slice(&self.samples[..wrapped.len()]);
        }
    }

    /// How many samples back a tap reads, within its limits.
    #[inline(always)]
    pub fn distance(&self, tap: Tap, delay: f32) -> f32 {
        let (wanted, most) = (delay * tap.scale - tap.lag, (self.reach - tap.block) as f32);
        (if wanted >= MIN_TAP { wanted } else { MIN_TAP }).min(most)
    }

    /// Interpolates at this many samples before the newest.
    #[inline(always)]
    pub fn tap_once(&self, back: f32, cubic: impl Fn([f32; 4], f32) -> f32) -> f32 {
        let whole = back as u32;
        let points = self.samples[self.start(whole as usize + GUARD)..].first_chunk();
        points.map_or(0.0, |&[a, b, c, d]| cubic([d, c, b, a], back - whole as f32))
    }

    /// Interpolates each sample at its distance before its own place. That of frame `newest` is the newest sample.
    #[inline(always)]
    pub fn tap<S: Simd>(
        &self,
        simd: S,
        delays: &[Chunk],
        tap: Tap,
        newest: usize,
        out: &mut [Chunk],
    ) {
        let Tap { scale, lag, block } = tap;
        let (least, most) = (splat(simd, MIN_TAP), (self.reach - block) as f32);
        let (head, ring) = (Ints::splat(simd, self.head as i32 - 3), self.ring as i32);
        interpolate::read::<S, true>(
            simd,
            &self.samples,
            out,
            #[inline(always)]
            |chunk| {
                let last = newest as i32 - (chunk * LANES) as i32;
                let to_head = splat(simd, last as f32) - load(simd, &STEPS);
                let wanted = load(simd, &delays[chunk]) * scale - lag;
                let back = wanted.simd_ge(least).select(wanted, least).min(most) + to_head;
                let whole = back.floor();
                let start = head - whole.to_int::<Ints<S>>();
                ((start + ((start >> 31) & ring)).cast_unsigned(), back - whole)
            },
        );
    }
}
