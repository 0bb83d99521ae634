//! The blocks that `[adc~]` reads and `[dac~]` adds to.

use fearless_simd::{Level, Simd};
use santoor_dsp::declick::{Declicker, FadeSpec, MAX_LOOKBACK};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Chunk};
use std::cell::{Cell, RefCell};

const RING_BLOCKS: usize = MAX_LOOKBACK / BLOCK;

/// An output channel's present block, and those before it, from which a fade is made.
pub struct OutputChannel {
    ring: Box<Ring>,
    head: usize,
    /// Whether nothing has been added to the present block, which so holds old samples.
    is_empty: bool,
    declicker: Declicker,
}

#[repr(align(64))]
struct Ring([[f32; BLOCK]; RING_BLOCKS]);

impl Default for OutputChannel {
    fn default() -> Self {
        let ring = Box::new(Ring([[0.0; BLOCK]; RING_BLOCKS]));
        Self { ring, head: 0, is_empty: false, declicker: Declicker::default() }
    }
}

impl OutputChannel {
    /// The last block that was computed.
    #[inline(always)]
    pub fn block(&self) -> &[f32; BLOCK] {
        &self.ring.0[self.head % RING_BLOCKS]
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, chunks: &[Chunk]) {
        let block = self.ring.0[self.head % RING_BLOCKS].as_chunks_mut().0;
        if std::mem::take(&mut self.is_empty) {
            copy(simd, chunks, block);
        } else {
            accumulate(simd, chunks, block);
        }
    }
}

#[inline(always)]
fn is_finite<S: Simd>(simd: S, block: &[f32; BLOCK]) -> bool {
    let [a, b, c, d] = load_group::<S, GROUP>(simd, &block.as_chunks().0.as_chunks().0[0]);
    let zero = splat(simd, 0.0);
    (a.mul_add(zero, b * zero) + c.mul_add(zero, d * zero)).simd_eq(zero).all_true()
}
pub struct AudioIo {
    /// One block for each channel.
    pub input: RefCell<Box<[[f32; BLOCK]]>>,
    pub output: RefCell<Box<[OutputChannel]>>,
    has_had_bad_samples: Cell<bool>,
}

impl AudioIo {
    pub(crate) fn new(inputs: usize, outputs: usize) -> Self {
        Self {
            input: RefCell::new(vec![[0.0; BLOCK]; inputs].into()),
            output: RefCell::new((0..outputs).map(|_| OutputChannel::default()).collect()),
            has_had_bad_samples: Cell::new(false),
        }
    }

    /// Fades an output channel from what it has been playing into what comes next.
    pub fn declick(&self, channel: usize, fade: FadeSpec) {
        if let Some(OutputChannel { ring, head, declicker, .. }) =
            self.output.borrow_mut().get_mut(channel)
        {
            declicker.begin(ring.0.as_flattened(), (*head + 1) % RING_BLOCKS * BLOCK, fade);
        }
    }

    #[inline]
    pub(crate) fn begin_block(&self) {
        for channel in &mut *self.output.borrow_mut() {
            (channel.head, channel.is_empty) = ((channel.head + 1) % RING_BLOCKS, true);
        }
    }

    /// Silences samples that are not finite. True the first time that there are any.
    #[inline]
    pub(crate) fn finish_block(&self, level: Level) -> bool {
        let (channels, mut is_first) = (&mut **self.output.borrow_mut(), false);
        santoor_dsp::dispatch!(level, simd => for channel in channels {
            let block = &mut channel.ring.0[channel.head % RING_BLOCKS];
            if std::mem::take(&mut channel.is_empty) {
                *block = [0.0; BLOCK];
            } else if !is_finite(simd, block) {
                silence_bad_samples(block);
                is_first |= !self.has_had_bad_samples.replace(true);
            }
            channel.declicker.apply(block);
        });
        is_first
    }
}

#[cold]
fn silence_bad_samples(block: &mut [f32]) {
    block.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
}
