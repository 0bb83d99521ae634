//! The blocks that `[adc~]` reads and `[dac~]` adds to.

use crate::settings::Settings;
use fearless_simd::Simd;
use santoor_dsp::declick::{Declicker, FadeSpec, MAX_LOOKBACK};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Chunk, LANES};
use std::cell::{Cell, RefCell};
use std::ops::Range;

const RING_BLOCKS: usize = MAX_LOOKBACK / BLOCK;

/// An output channel's present block, and those before it, from which a fade is made.
pub struct OutputChannel {
    samples: Box<[f32]>,
    /// The part of them that is used, which starts at a cache line.
    ring: Range<usize>,
    head: usize,
    content: Content,
    declicker: Declicker,
}

/// What the present block holds.
#[derive(Clone, Copy, PartialEq)]
enum Content {
    /// Nothing has been added to it.
    Stale,
    Finite,
    NotFinite,
}

impl OutputChannel {
    fn new(blocks: usize) -> Self {
        let samples: Box<[f32]> = vec![0.0; blocks * BLOCK + LANES].into();
        let head = samples.as_ptr().align_offset(size_of::<Chunk>()).min(LANES);
        let ring = head..head + blocks * BLOCK;
        Self { samples, ring, head, content: Content::Finite, declicker: Declicker::default() }
    }

    /// The last block that was computed.
    #[inline(always)]
    pub fn block(&self) -> &[f32; BLOCK] {
        &self.samples[self.head..][..BLOCK].as_chunks().0[0]
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, chunks: &[Chunk]) {
        let block = &mut self.samples[self.head..][..BLOCK].as_chunks_mut().0.as_chunks_mut().0[0];
        let mut sums = load_group::<S, GROUP>(simd, &chunks.as_chunks().0[0]);
        if self.content != Content::Stale {
            for (sum, chunk) in sums.iter_mut().zip(&*block) {
                *sum += load(simd, chunk);
            }
        }
        store_group(sums, block);
        let ([a, b, c, d], zero) = (sums, splat(simd, 0.0));
        let is_finite =
            (a.mul_add(zero, b * zero) + c.mul_add(zero, d * zero)).simd_eq(zero).all_true();
        self.content = if is_finite { Content::Finite } else { Content::NotFinite };
    }

    #[inline(never)]
    fn finish(&mut self) {
        let block = &mut self.samples[self.head..][..BLOCK];
        match self.content {
            Content::Stale => block.fill(0.0),
            Content::Finite => {}
            Content::NotFinite => {
                block.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = 0.0)
            }
        }
        self.declicker.apply(block);
    }
}

pub struct AudioIo {
    /// One block for each channel.
    pub input: RefCell<Box<[[f32; BLOCK]]>>,
    pub output: RefCell<Box<[OutputChannel]>>,
    has_had_bad_samples: Cell<bool>,
}

impl AudioIo {
    pub(crate) fn new(settings: &Settings) -> Self {
        let [inputs, outputs] = settings.channels();
        // Only a reload needs the past, which takes room in the cache.
        let blocks = if settings.internal.is_editable { RING_BLOCKS } else { 1 };
        Self {
            input: RefCell::new(vec![[0.0; BLOCK]; inputs].into()),
            output: RefCell::new((0..outputs).map(|_| OutputChannel::new(blocks)).collect()),
            has_had_bad_samples: Cell::new(false),
        }
    }

    /// Fades an output channel from what it has been playing into what comes next.
    pub fn declick(&self, channel: usize, fade: FadeSpec) {
        if let Some(OutputChannel { samples, ring, head, declicker, .. }) =
            self.output.borrow_mut().get_mut(channel)
        {
            declicker.begin(
                &samples[ring.clone()],
                (*head + BLOCK - ring.start) % ring.len(),
                fade,
            );
        }
    }

    #[inline]
    pub(crate) fn begin_block(&self) {
        for channel in &mut *self.output.borrow_mut() {
            let next = channel.head + BLOCK;
            channel.head = if next < channel.ring.end { next } else { channel.ring.start };
            channel.content = Content::Stale;
        }
    }

    /// Silences samples that are not finite. True the first time that there are any.
    #[inline(always)]
    pub(crate) fn finish_block(&self) -> bool {
        let mut has_bad_samples = false;
        for channel in &mut *self.output.borrow_mut() {
            if channel.content != Content::Finite || channel.declicker.is_fading() {
                has_bad_samples |= channel.content == Content::NotFinite;
                channel.finish();
            }
        }
        has_bad_samples && !self.has_had_bad_samples.replace(true)
    }
}
