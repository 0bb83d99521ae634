//! Carries sound from an input device to the engine. cpal has no duplex stream, so a ring joins them.

use crate::rate_limited_counter::RateLimitedCounter;
use dasp::sample::{FromSample, Sample};
use rtrb::{Consumer, Producer, RingBuffer};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

const RING_FRAMES: usize = 1 << 16;

#[derive(Default)]
pub struct InputXruns {
    /// How often input was missing or was skipped.
    pub count: RateLimitedCounter,
    /// The samples in the input device's last callback.
    burst: AtomicUsize,
}

pub struct CaptureProducer {
    ring: Producer<f32>,
    xruns: Arc<InputXruns>,
}

pub struct CaptureConsumer {
    ring: Consumer<f32>,
    xruns: Arc<InputXruns>,
    pub channels: usize,
    is_flowing: bool,
}

/// Returns the device's end of the ring, the engine's end, and their shared counts.
pub fn connect(channels: usize) -> (CaptureProducer, CaptureConsumer, Arc<InputXruns>) {
    let ((producer, ring), xruns) =
        (RingBuffer::new(RING_FRAMES * channels), Arc::<InputXruns>::default());
    let producer = CaptureProducer { ring: producer, xruns: xruns.clone() };
    (producer, CaptureConsumer { ring, xruns: xruns.clone(), channels, is_flowing: false }, xruns)
}

impl CaptureProducer {
    /// Takes all of `input` or none, so that the channels stay in step.
    pub fn push<T: Sample>(&mut self, input: &[T])
    where
        f32: FromSample<T>,
    {
        self.xruns.burst.store(input.len(), Relaxed);
        if let Ok(room) = self.ring.write_chunk_uninit(input.len()) {
            room.fill_from_iter(input.iter().map(|sample| sample.to_sample()));
        }
    }
}

impl CaptureConsumer {
    /// Keeps one callback of each device buffered, so that either may come first.
    pub fn begin(&mut self, frames: usize) {
        let (waiting, wanted) = (self.ring.slots(), frames * self.channels);
        let reserve = wanted + self.xruns.burst.load(Relaxed);
        let excess = waiting.saturating_sub(reserve);
        let is_xrun = waiting < wanted || excess > 2 * reserve;
        if self.is_flowing && !is_xrun {
            return;
        }
        self.xruns.count.add(self.is_flowing.into());
        self.is_flowing = waiting >= reserve;
        if let Ok(skipped) = self.ring.read_chunk(excess) {
            skipped.commit_all();
        }
    }

    pub fn read(&mut self, sound: &mut [f32]) {
        if !self.is_flowing || self.ring.pop_entire_slice(sound).is_err() {
            sound.fill(0.0);
        }
    }
}

#[test]
fn input_flows_unbroken_whichever_callback_comes_first_and_a_backlog_is_skipped() {
    let (mut producer, mut consumer, xruns) = connect(1);
    let (mut count, mut received) = (0_f32, Vec::new());
    for callback in "ioioiooiioiooiioiiiiiiiiiio".chars() {
        if callback == 'i' {
            count += 1.0;
            producer.push(&[count; 4]);
        } else {
            let mut sound = [9.0; 4];
            consumer.begin(4);
            consumer.read(&mut sound);
            received.push(sound[3]);
        }
    }
    assert_eq!(received, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 17.0]);
    assert_eq!(xruns.count.take_report(true), Some(1));
}
