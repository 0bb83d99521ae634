//! The blocks that `[dac~]` adds to, before and after it has.

use crate::clock::Time;
use crate::world::World;
use fearless_simd::dispatch;
use santoor_dsp::declick::{MAX_LOOKBACK, Mending, Seam};
use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, Chunk};

const RING_BLOCKS: usize = MAX_LOOKBACK / BLOCK;

/// An output channel's present block, and those before it, which a seam is made from.
pub struct OutputChannel {
    ring: Box<Ring>,
    head: usize,
    /// Whether nothing has been added to the present block, which so holds old samples.
    is_empty: bool,
    seam: Seam,
}

#[repr(align(64))]
struct Ring([[f32; BLOCK]; RING_BLOCKS]);

impl Default for OutputChannel {
    fn default() -> Self {
        let ring = Box::new(Ring([[0.0; BLOCK]; RING_BLOCKS]));
        Self { ring, head: 0, is_empty: false, seam: Seam::default() }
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

impl World {
    /// Fades an output channel from what it has been playing into what comes next.
    pub fn mend_output(&self, channel: usize, mending: Mending) {
        if let Some(OutputChannel { ring, head, seam, .. }) =
            self.output.borrow_mut().get_mut(channel)
        {
            seam.begin(ring.0.as_flattened(), (*head + 1) % RING_BLOCKS * BLOCK, mending);
        }
    }

    #[inline]
    pub(crate) fn begin_output(&self) {
        for channel in &mut *self.output.borrow_mut() {
            (channel.head, channel.is_empty) = ((channel.head + 1) % RING_BLOCKS, true);
        }
    }

    #[inline]
    pub(crate) fn finish_output(&self) {
        let channels = &mut **self.output.borrow_mut();
        dispatch!(self.simd(), simd => for channel in channels {
            let block = &mut channel.ring.0[channel.head % RING_BLOCKS];
            if std::mem::take(&mut channel.is_empty) {
                *block = [0.0; BLOCK];
            } else if !is_finite(simd, block) {
                self.silence_bad_samples(block);
            }
            channel.seam.cover(block);
        });
    }

    #[cold]
    fn silence_bad_samples(&self, block: &mut [f32]) {
        block.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
        if !self.told_of_bad_samples.replace(true) {
            let ms = self.now().ms_since(Time::default());
            self.host().warn(format_args!(
                "at {ms:.0} ms [dac~] got samples that are not finite, which play as 0; look for feedback that grows"
            ));
        }
    }
}

#[inline(always)]
fn is_finite<S: Simd>(simd: S, block: &[f32; BLOCK]) -> bool {
    let [a, b, c, d] = load_group::<S, GROUP>(simd, &block.as_chunks().0.as_chunks().0[0]);
    let zero = splat(simd, 0.0);
    (a.mul_add(zero, b * zero) + c.mul_add(zero, d * zero)).simd_eq(zero).all_true()
}
