//! The stretch around the end of a loop, written out as it is heard.
//!
//! A transposed voice reads frames on both sides of its place. At the end of a loop those of the file
//! are the wrong ones, or are missing, and each pass would click. So there the voice reads this
//! stretch, and its position counts on past the loop's end until it is well into the next pass.

use super::sample::{Origin, Sample};
use super::samples::Samples;
use crate::sound::LoopDirection;
use santoor_dsp::sinc::{FRACTION_BITS, ONE, Wave, WaveBuilder};
use std::io;
use std::ops::Range;
use std::sync::Arc;

/// How many frames to each side a voice reads, up to three octaves above its root.
const REACH: i64 = 512;

#[derive(Clone)]
pub struct Seam {
    pub sample: Arc<Sample>,
    unrolled: UnrolledLoop,
}

#[derive(Clone, Copy)]
struct UnrolledLoop {
    start: i64,
    end: i64,
    direction: LoopDirection,
}

impl UnrolledLoop {
    /// The frames that come again and again.
    fn cycle(self) -> Range<i64> {
        let Self { start, end, direction } = self;
        match direction {
            LoopDirection::Forward => start..end,
            LoopDirection::Alternate => start..2 * end - start,
            LoopDirection::Backward => end..2 * end - start,
        }
    }

    /// The frame of the recording that is heard at this one.
    fn source(self, frame: i64) -> i64 {
        let cycle = self.cycle();
        if frame < self.end {
            return frame;
        }
        let frame = cycle.start + (frame - cycle.start) % (cycle.end - cycle.start);
        if frame < self.end { frame } else { 2 * self.end - 1 - frame }
    }
}

impl Seam {
    pub fn new(
        recording: &Sample,
        frames: Range<usize>,
        direction: LoopDirection,
        samples: &Samples,
    ) -> io::Result<Self> {
        let unrolled =
            UnrolledLoop { start: frames.start as i64, end: frames.end as i64, direction };
        let origin = Origin::Seam(Box::new(recording.origin.clone()), frames, direction as u8);
        let frames = unrolled.end - 2 * REACH..unrolled.cycle().end + 2 * REACH;
        let share = (frames.end - frames.start) as f64 / recording.left.frames() as f64;
        let bytes = (share * recording.bytes() as f64) as usize;
        let sample = samples.get_or_make(origin, bytes, |origin| {
            let unroll = |wave: &Wave| {
                let (mut builder, mut sample) = (WaveBuilder::like(wave), [0.0]);
                for frame in frames.clone() {
                    wave.read(unrolled.source(frame) as isize, &mut sample);
                    builder.extend(&sample);
                }
                builder.finish()
            };
            let (left, right) = (unroll(&recording.left), recording.right.as_ref().map(unroll));
            Ok(Sample::new(origin, recording.rate, left, right))
        })?;
        Ok(Self { sample, unrolled })
    }

    /// The position from which a voice reads the seam.
    #[inline]
    pub fn entry(&self) -> i64 {
        (self.unrolled.end - REACH) << FRACTION_BITS
    }

    /// The position of its frame 0.
    #[inline]
    pub fn offset(&self) -> i64 {
        (self.unrolled.end - 2 * REACH) << FRACTION_BITS
    }

    /// The positions that a voice goes round.
    #[inline]
    pub fn cycle(&self) -> Range<i64> {
        let Range { start, end } = self.unrolled.cycle();
        (start + REACH) << FRACTION_BITS..(end + REACH) << FRACTION_BITS
    }

    /// Where in the recording a voice goes on that leaves the loop.
    pub fn position_in_recording(&self, position: i64) -> i64 {
        (self.unrolled.source(position >> FRACTION_BITS) << FRACTION_BITS) + (position & (ONE - 1))
    }
}
