//! The engine with its input, recorder tap and safety mute. It does not allocate, lock or touch a file.

use crate::Layout;
use crate::capture::CaptureConsumer;
use crate::looped_file::LoopConsumer;
use crate::rate_limited_counter::RateLimitedCounter;
use crate::record_ring::RecordProducer;
use crate::safety_mute::{Meter, SafetyMute};
use santoor_dsp::BLOCK;
use santoor_engine::Engine;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::Thread;
use std::time::Instant;

/// A callback of any size is filled in chunks of at most this.
pub const CHUNK_FRAMES: usize = 8 * BLOCK;

/// What the audio thread reports to the other threads.
#[derive(Default)]
pub struct Status {
    /// Whether the device has had all the frames.
    pub has_ended: AtomicBool,
    pub dropouts: RateLimitedCounter,
    /// Callbacks whose own work took longer than their sound lasts.
    pub late_blocks: RateLimitedCounter,
    pub busy_nanoseconds: AtomicU64,
    pub meters: Arc<[Meter]>,
}

impl Status {
    /// A late block is mostly a dropout too, so the two are not added.
    pub fn late(&self) -> u64 {
        self.late_blocks.total().max(self.dropouts.total())
    }
}

pub struct OutputStage {
    engine: Engine,
    pub layout: Layout,
    pub tap: Option<RecordProducer>,
    /// Unparked whenever the controller has reports to take.
    pub polling_thread: Option<Thread>,
    capture: Option<CaptureConsumer>,
    /// Plays in place of the captured sound, and has its channels.
    pub looped_file: Option<LoopConsumer>,
    input: Box<[f32]>,
    mute: SafetyMute,
    frames_left: u64,
    pub status: Arc<Status>,
}

impl OutputStage {
    /// Plays for `frames`, if given, and is silent after that.
    pub fn new(
        engine: Engine,
        layout: Layout,
        frames: Option<u64>,
        capture: Option<CaptureConsumer>,
    ) -> Self {
        let meters: Arc<[Meter]> = (0..layout.channels).map(|_| Meter::default()).collect();
        Self {
            engine,
            layout,
            tap: None,
            polling_thread: None,
            input: vec![0.0; CHUNK_FRAMES * capture.as_ref().map_or(0, |capture| capture.channels)]
                .into(),
            capture,
            looped_file: None,
            mute: SafetyMute::new(meters.clone(), layout.rate_hz),
            frames_left: frames.unwrap_or(u64::MAX),
            status: Arc::new(Status { meters, ..Status::default() }),
        }
    }

    /// Says how many frames the next chunks will have together.
    pub fn begin(&mut self, frames: usize) {
        self.capture.iter_mut().for_each(|capture| capture.begin(frames, Instant::now()));
    }

    pub fn process(&mut self, chunk: &mut [f32]) {
        let (started, channels) = (Instant::now(), usize::from(self.layout.channels));
        let frames = self.frames_left.min((chunk.len() / channels) as u64) as usize;
        self.frames_left -= frames as u64;
        let (sound, silent) = chunk.split_at_mut(frames * channels);
        let input =
            &mut self.input[..frames * self.capture.as_ref().map_or(0, |capture| capture.channels)];
        match &mut self.looped_file {
            Some(file) => file.read(input),
            None => self.capture.iter_mut().for_each(|capture| capture.read(input)),
        }
        self.engine.process(input, sound);
        if self.engine.has_unread_reports() {
            self.polling_thread.iter().for_each(Thread::unpark);
        }
        self.tap.iter_mut().for_each(|tap| tap.push(sound));
        self.mute.protect(sound);
        silent.fill(0.0);
        self.status.busy_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
    }

    pub fn frames_left(&self) -> u64 {
        self.frames_left
    }
}
