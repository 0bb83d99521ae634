//! The blocks that `[adc~]` reads and `[dac~]` adds to.

use crate::settings::Settings;
use fearless_simd::Simd;
use santoor_dsp::declick::{Declicker, FadeSpec, MAX_LOOKBACK};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Chunk};
use std::cell::{Cell, RefCell};

const RING_BLOCKS: usize = MAX_LOOKBACK / BLOCK;

/// An output channel's present block, and its past, from which a fade is made.
#[repr(C, align(64))]
pub struct OutputChannel {
    block: [f32; BLOCK],
    content: Content,
    /// A ring, with the index of its oldest block.
    past: Box<[[f32; BLOCK]]>,
    oldest: usize,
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
    fn new() -> Self {
        let (past, declicker) = (vec![[0.0; BLOCK]; RING_BLOCKS].into(), Declicker::default());
        Self { block: [0.0; BLOCK], content: Content::Finite, past, oldest: 0, declicker }
    }

    /// The last block that was computed.
    #[inline(always)]
    pub fn block(&self) -> &[f32; BLOCK] {
        &self.block
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, chunks: &[Chunk]) {
        let block = &mut self.block.as_chunks_mut().0.as_chunks_mut().0[0];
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

    /// The present block, before it is finished, for a crossfade to change.
    pub(crate) fn edit(&mut self) -> &mut [f32; BLOCK] {
        if self.content == Content::Stale {
            (self.block, self.content) = ([0.0; BLOCK], Content::Finite);
        }
        &mut self.block
    }

    #[inline(never)]
    fn finish(&mut self) {
        let block = &mut self.block;
        match self.content {
            Content::Stale => block.fill(0.0),
            Content::Finite => {}
            Content::NotFinite => {
                block.iter_mut().filter(|it| !it.is_finite()).for_each(|it| *it = 0.0)
            }
        }
        self.declicker.apply(block);
        if let Some(oldest) = self.past.get_mut(self.oldest) {
            *oldest = *block;
            self.oldest = (self.oldest + 1) % RING_BLOCKS;
        }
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
        Self {
            input: RefCell::new(vec![[0.0; BLOCK]; inputs].into()),
            output: RefCell::new((0..outputs).map(|_| OutputChannel::new()).collect()),
            has_had_bad_samples: Cell::new(false),
        }
    }

    /// Fades an output channel from what it has been playing into what comes next.
    pub fn declick(&self, channel: usize, fade: FadeSpec) {
        if let Some(OutputChannel { past, oldest, declicker, .. }) =
            self.output.borrow_mut().get_mut(channel)
        {
            declicker.begin(past.as_flattened(), *oldest * BLOCK, fade);
        }
    }

    #[inline(always)]
    pub(crate) fn begin_block(&self) {
        self.output.borrow_mut().iter_mut().for_each(|channel| channel.content = Content::Stale);
    }

    /// Silences samples that are not finite. True the first time that there are any.
    #[inline(always)]
    pub(crate) fn finish_block(&self) -> bool {
        let mut has_bad_samples = false;
        for channel in &mut *self.output.borrow_mut() {
            has_bad_samples |= channel.content == Content::NotFinite;
            channel.finish();
        }
        has_bad_samples && !self.has_had_bad_samples.replace(true)
    }
}
