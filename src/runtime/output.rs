//! The blocks that `[dac~]` adds to, before and after it has.

use super::clock::Time;
use super::world::World;
use crate::dsp::seam::{MAX_LOOKBACK, Mending, Seam};
use crate::dsp::vector::*;
use crate::dsp::{BLOCK, Samples};
use fearless_simd::dispatch;

/// What an output channel has lately played, which a seam is made from.
pub(super) struct Trail {
    ring: Box<[[f32; BLOCK]]>,
    head: usize,
    seam: Seam,
}

impl Default for Trail {
    fn default() -> Self {
        let ring = vec![[0.0; BLOCK]; MAX_LOOKBACK / BLOCK].into();
        Self { ring, head: 0, seam: Seam::default() }
    }
}

impl World {
    /// Fades an output channel from what it has been playing into what comes next.
    pub fn mend_output(&self, channel: usize, mending: Mending) {
        if let Some(Trail { ring, head, seam }) = self.trails.borrow_mut().get_mut(channel) {
            seam.begin(ring.as_flattened(), *head * BLOCK, mending);
        }
    }

    /// In whole vectors, since a vector that is read soon after smaller writes stalls the processor.
    pub(super) fn clear_output(&self) {
        let mut channels = self.output.borrow_mut();
        dispatch!(self.setup.simd, simd => for Samples(block) in &mut *channels {
            let silence = std::hint::black_box(0.0);
            store_group([splat(simd, silence); GROUP], &mut block.as_chunks_mut().0.as_chunks_mut().0[0]);
        });
    }

    pub(super) fn finish_output(&self) {
        let (mut trails, mut channels) = (self.trails.borrow_mut(), self.output.borrow_mut());
        dispatch!(self.setup.simd, simd => for (trail, Samples(block)) in trails.iter_mut().zip(&mut *channels) {
            let mut zeros = splat(simd, 0.0);
            for chunk in block.as_chunks().0 {
                zeros += load(simd, chunk) * 0.0;
            }
            if !zeros.simd_eq(0.0).all_true() {
                self.silence_bad_samples(block);
            }
            trail.seam.cover(block);
            trail.ring[trail.head] = *block;
            trail.head = (trail.head + 1) % (MAX_LOOKBACK / BLOCK);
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
