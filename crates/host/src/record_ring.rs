//! The ring that carries live sound from the audio thread to a thread that records it.

use crate::Layout;
use crate::rate_limited_counter::RateLimitedCounter;
use rtrb::{Consumer, Producer, RingBuffer};
use std::sync::Arc;

/// How long the disk may stall before sound is lost.
const RING_SECONDS: f64 = 8.0;
const MAX_RING_SAMPLES: usize = 1 << 25;

/// The audio thread's end.
pub struct RecordProducer {
    ring: Producer<f32>,
    channels: usize,
    lost_frames: Arc<RateLimitedCounter>,
}

pub struct RecordConsumer {
    ring: Consumer<f32>,
    pub lost_frames: Arc<RateLimitedCounter>,
}

pub fn connect(layout: Layout) -> (RecordProducer, RecordConsumer) {
    let channels = usize::from(layout.channels);
    // A ring of whole frames never wraps inside one.
    let frames = (layout.frames_in(RING_SECONDS) as usize).min(MAX_RING_SAMPLES / channels);
    let (producer, consumer) = RingBuffer::new(frames * channels);
    let lost_frames = Arc::<RateLimitedCounter>::default();
    (
        RecordProducer { ring: producer, channels, lost_frames: lost_frames.clone() },
        RecordConsumer { ring: consumer, lost_frames },
    )
}

impl RecordProducer {
    /// Takes all of `samples` or none, so that the channels stay in step.
    pub fn push(&mut self, samples: &[f32]) {
        if self.ring.push_entire_slice(samples).is_err() && !self.ring.is_abandoned() {
            self.lost_frames.add((samples.len() / self.channels) as u64);
        }
    }
}

impl RecordConsumer {
    /// Passes all that the ring holds to `write`, in two slices of whole frames, unless it is empty.
    pub fn drain<E>(&mut self, write: impl FnOnce([&[f32]; 2]) -> Result<(), E>) -> Result<(), E> {
        if let Some(chunk) =
            self.ring.read_chunk(self.ring.slots()).ok().filter(|it| !it.is_empty())
        {
            write(chunk.as_slices().into())?;
            chunk.commit_all();
        }
        Ok(())
    }
}
