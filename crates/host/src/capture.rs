//! Carries sound from an input device to the engine. cpal has no duplex stream, so a ring joins them.
//!
//! For a resampled input, the engine's end also watches the backlog, and tells the device's end how
//! to correct its rate.

use crate::Layout;
use crate::drift::DriftController;
use crate::rate_limited_counter::RateLimitedCounter;
use dasp::sample::{FromSample, Sample};
use rtrb::{Consumer, Producer, RingBuffer};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

const MIN_RING_FRAMES: usize = 1 << 16;
/// The backlog is up to three callbacks, and one more may come before any is taken.
const MIN_RING_CALLBACKS: usize = 4;
const NOT_RESAMPLED: f64 = f64::NAN;

#[derive(Default)]
pub struct InputXruns {
    /// How often input was missing or was skipped.
    pub count: RateLimitedCounter,
}

struct Shared {
    xruns: Arc<InputXruns>,
    /// The samples in the input device's last callback.
    burst: AtomicUsize,
    epoch: Instant,
    samples_per_second: f64,
    /// The bits of the time at which an even flow would have begun, to have written as much by the
    /// last callback. The ring's own level jumps by whole callbacks, which hides a slow drift.
    origin: AtomicU64,
    /// The bits of the share by which to stretch the input.
    correction: AtomicU64,
}

impl Shared {
    /// Times here are counted in samples.
    fn time(&self, now: Instant) -> f64 {
        now.saturating_duration_since(self.epoch).as_secs_f64() * self.samples_per_second
    }
}

pub struct CaptureProducer {
    ring: Producer<f32>,
    shared: Arc<Shared>,
    written: u64,
}

pub struct CaptureConsumer {
    ring: Consumer<f32>,
    shared: Arc<Shared>,
    pub channels: usize,
    is_flowing: bool,
    taken: u64,
    /// The backlog that a resampled input is steered to.
    target: f64,
    drift: DriftController,
}

/// Takes the engine's rate and input channels, and any size of callback that was asked for. Returns
/// the device's end of the ring, the engine's end, and their shared counts.
pub fn connect(
    layout: Layout,
    buffer_frames: Option<u32>,
) -> (CaptureProducer, CaptureConsumer, Arc<InputXruns>) {
    let (channels, xruns) = (usize::from(layout.channels), Arc::<InputXruns>::default());
    let frames = MIN_RING_FRAMES.max(MIN_RING_CALLBACKS * buffer_frames.unwrap_or(0) as usize);
    let (producer, ring) = RingBuffer::new(frames * channels);
    let shared = Arc::new(Shared {
        xruns: xruns.clone(),
        burst: 0.into(),
        epoch: Instant::now(),
        samples_per_second: f64::from(layout.rate_hz) * channels as f64,
        origin: NOT_RESAMPLED.to_bits().into(),
        correction: 0_f64.to_bits().into(),
    });
    let producer = CaptureProducer { ring: producer, shared: shared.clone(), written: 0 };
    let (is_flowing, taken, target, drift) = Default::default();
    (producer, CaptureConsumer { ring, shared, channels, is_flowing, taken, target, drift }, xruns)
}

impl CaptureProducer {
    /// For a whole callback of an input that has the output's clock.
    pub fn push<T: Sample>(&mut self, input: &[T])
    where
        f32: FromSample<T>,
    {
        self.shared.burst.store(input.len(), Relaxed);
        self.shared.origin.store(NOT_RESAMPLED.to_bits(), Relaxed);
        self.write(input);
    }

    /// Takes all of `input` or none, so that the channels stay in step.
    pub(super) fn write<T: Sample>(&mut self, input: &[T])
    where
        f32: FromSample<T>,
    {
        if let Ok(room) = self.ring.write_chunk_uninit(input.len()) {
            self.written +=
                room.fill_from_iter(input.iter().map(|sample| sample.to_sample())) as u64;
        }
    }

    pub(super) fn end_resampled_burst(&self, samples: usize, now: Instant) {
        self.shared.burst.store(samples, Relaxed);
        self.shared.origin.store((self.shared.time(now) - self.written as f64).to_bits(), Relaxed);
    }

    pub(super) fn correction(&self) -> f64 {
        f64::from_bits(self.shared.correction.load(Relaxed))
    }

    pub(super) fn count_gap(&self) {
        self.shared.xruns.count.add(1);
    }
}

impl CaptureConsumer {
    /// Keeps one callback of each device buffered, so that either may come first.
    pub fn begin(&mut self, frames: usize, now: Instant) {
        let (waiting, wanted) = (self.ring.slots(), frames * self.channels);
        let burst = self.shared.burst.load(Relaxed);
        let reserve = wanted + burst;
        let origin = f64::from_bits(self.shared.origin.load(Relaxed));
        // With what a resampled input has gathered since its last callback.
        let backlog = Some(self.shared.time(now) - origin - self.taken as f64)
            .filter(|backlog| backlog.is_finite());
        if self.is_flowing && (wanted..=3 * reserve).contains(&waiting) {
            if let Some(backlog) = backlog {
                let [error, interval] = [backlog - self.target, wanted as f64]
                    .map(|samples| samples / self.shared.samples_per_second);
                self.shared.correction.store(self.drift.update(error, interval).to_bits(), Relaxed);
            }
            return;
        }
        self.shared.xruns.count.add(self.is_flowing.into());
        // Two clocks pass through every phase, so they need one more callback in hand.
        self.target = (reserve + wanted.max(burst)) as f64;
        self.drift.restart();
        let kept = backlog.map_or(reserve, |backlog| {
            let gathered = (backlog - waiting as f64).clamp(0.0, burst as f64);
            ((self.target - gathered) as usize).next_multiple_of(self.channels)
        });
        self.is_flowing = waiting >= kept;
        if let Ok(skipped) = self.ring.read_chunk(waiting.saturating_sub(kept)) {
            self.taken += skipped.len() as u64;
            skipped.commit_all();
        }
    }

    pub fn read(&mut self, sound: &mut [f32]) {
        if self.is_flowing && self.ring.pop_entire_slice(sound).is_ok() {
            self.taken += sound.len() as u64;
        } else {
            sound.fill(0.0);
        }
    }
}

#[test]
fn input_flows_unbroken_whichever_callback_comes_first_and_a_backlog_is_skipped() {
    let (mut producer, mut consumer, xruns) =
        connect(Layout { rate_hz: 48_000, channels: 1 }, None);
    let (mut count, mut received) = (0_f32, Vec::new());
    for callback in "ioioiooiioiooiioiiiiiiiiiio".chars() {
        if callback == 'i' {
            count += 1.0;
            producer.push(&[count; 4]);
        } else {
            let mut sound = [9.0; 4];
            consumer.begin(4, Instant::now());
            consumer.read(&mut sound);
            received.push(sound[3]);
        }
    }
    assert_eq!(received, [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 17.0]);
    assert_eq!(xruns.count.take_report(true), Some(1));
}
