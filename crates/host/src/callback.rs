//! What runs in an output device's callback: the engine itself, or a ring that it fills ahead.

use crate::clock::ClockWriter;
use crate::output_stage::{CHUNK_FRAMES, OutputStage, Status};
use crate::worker::Worker;
use crate::{Layout, priority};
use cpal::{FromSample, SizedSample};
use dasp::Sample;
use rtrb::{Consumer, RingBuffer};
use santoor_dsp::BLOCK;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::time::{Duration, Instant};

/// The largest callback that the lookahead ring can serve.
pub const MAX_BUFFER_FRAMES: u32 = 1 << 16;
const LOOKAHEAD_INTERVAL: Duration = Duration::from_micros(500);

enum Source {
    Engine(Box<OutputStage>),
    Lookahead {
        ring: Consumer<f32>,
        frames: usize,
        callback_frames: Arc<AtomicUsize>,
        _worker: Worker,
    },
}

pub struct DeviceCallback {
    source: Source,
    layout: Layout,
    chunk: Box<[f32]>,
    /// The frames that the device has taken, and the length of the whole run.
    frames: (u64, u64),
    pub clock_writer: Option<ClockWriter>,
    pub status: Arc<Status>,
}

fn run_ahead(mut stage: OutputStage, frames: usize) -> Source {
    let channels = usize::from(stage.layout.channels);
    let capacity = (frames + MAX_BUFFER_FRAMES as usize + BLOCK) * channels;
    let ((mut filled, ring), callback_frames) =
        (RingBuffer::new(capacity), Arc::<AtomicUsize>::default());
    let (latest, mut block, mut is_new) =
        (callback_frames.clone(), vec![0.0; BLOCK * channels], true);
    let worker = Worker::repeat(move || {
        std::mem::take(&mut is_new).then(priority::raise);
        let wanted = frames + latest.load(Relaxed);
        let blocks = wanted.saturating_sub((capacity - filled.slots()) / channels).div_ceil(BLOCK);
        if blocks > 0 {
            stage.begin(blocks * BLOCK);
        }
        for _ in 0..blocks {
            stage.process(&mut block);
            // There is room: no more is wanted than the ring holds.
            let _ = filled.push_entire_slice(&block);
        }
        std::thread::sleep(LOOKAHEAD_INTERVAL);
    });
    while ring.slots() < frames * channels && !worker.has_ended() {
        std::thread::sleep(LOOKAHEAD_INTERVAL);
    }
    Source::Lookahead { ring, frames, callback_frames, _worker: worker }
}

impl DeviceCallback {
    /// With a lookahead in frames, the engine gets a thread of its own.
    pub fn new(stage: OutputStage, lookahead: usize) -> Self {
        let (layout, status) = (stage.layout, stage.status.clone());
        let (chunk, frames) = (
            vec![0.0; CHUNK_FRAMES * usize::from(layout.channels)].into(),
            (0, stage.frames_left()),
        );
        let source = if lookahead > 0 {
            run_ahead(stage, lookahead)
        } else {
            Source::Engine(Box::new(stage))
        };
        Self { source, layout, chunk, frames, clock_writer: None, status }
    }

    pub(super) fn fill<T: SizedSample + FromSample<f32>>(&mut self, output: &mut [T]) {
        // Set one callback late, so that the device has taken the last frames.
        self.status.has_ended.store(self.frames.0 >= self.frames.1, Release);
        let (started, channels) = (Instant::now(), usize::from(self.layout.channels));
        let frames = output.len() / channels;
        let ahead_frames = match &mut self.source {
            Source::Engine(stage) => {
                stage.begin(frames);
                0
            }
            Source::Lookahead { ring, frames: ahead, callback_frames, .. } => {
                callback_frames.fetch_max(frames.min(MAX_BUFFER_FRAMES as usize), Relaxed);
                if ring.slots() < output.len() {
                    self.status.dropouts.add((self.frames.0 > 0).into());
                    return output.fill(T::EQUILIBRIUM);
                }
                (*ahead + callback_frames.load(Relaxed)) as u64
            }
        };
        self.frames.0 += frames as u64;
        if let Some(clock_writer) = &mut self.clock_writer {
            clock_writer.tick(
                started,
                (self.frames.0 + ahead_frames).next_multiple_of(BLOCK as u64),
                frames as u64 + ahead_frames,
            );
        }
        for output in output.chunks_mut(self.chunk.len()) {
            let chunk = &mut self.chunk[..output.len()];
            match &mut self.source {
                Source::Engine(stage) => stage.process(chunk),
                Source::Lookahead { ring, .. } => _ = ring.pop_entire_slice(chunk),
            }
            output.iter_mut().zip(chunk).for_each(|(to, from)| *to = clipped(*from));
        }
        let is_late = started.elapsed().as_secs_f64() > self.layout.seconds_of(frames as u64);
        self.status.late_blocks.add(is_late.into());
    }
}

/// dasp's conversions do not check their range, and 1.0 is outside that of 24 bits.
fn clipped<T: SizedSample + FromSample<f32>>(sample: f32) -> T {
    // One step below 1 would round back up on the way to an unsigned format.
    sample.clamp(-1.0, if T::FORMAT.is_float() { 1.0 } else { 1.0 - f32::EPSILON }).to_sample()
}
