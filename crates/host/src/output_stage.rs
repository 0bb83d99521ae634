//! The engine, with all that stands between it and a device. It does not allocate, lock or touch a file.

use crate::Layout;
use crate::capture::Ear;
use crate::rate_limited_counter::Tally;
use crate::record_ring::RecordProducer;
use crate::safety_mute::{Guard, Meter};
use santoor_dsp::BLOCK;
use santoor_engine::Engine;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// A callback of any size is filled in pieces of at most this.
pub const PIECE_FRAMES: usize = 8 * BLOCK;

/// What the audio thread tells the rest.
#[derive(Default)]
pub struct Status {
    /// Whether the device has had all the frames.
    pub has_ended: AtomicBool,
    pub dropouts: Tally,
    /// Callbacks whose own work took longer than their sound lasts.
    pub late_blocks: Tally,
    pub busy_nanoseconds: AtomicU64,
    pub meters: Arc<[Meter]>,
}

impl Status {
    /// A late block is mostly a dropout too, so the two are not added.
    pub fn late(&self) -> u64 {
        self.late_blocks.total().max(self.dropouts.total())
    }
}

pub struct Performer {
    engine: Engine,
    pub layout: Layout,
    pub tap: Option<RecordProducer>,
    ear: Option<Ear>,
    heard: Box<[f32]>,
    guard: Guard,
    frames_left: u64,
    pub status: Arc<Status>,
}

impl Performer {
    /// Plays for `frames`, if given, and is silent after that.
    pub fn new(engine: Engine, layout: Layout, frames: Option<u64>, ear: Option<Ear>) -> Self {
        let meters: Arc<[Meter]> = (0..layout.channels).map(|_| Meter::default()).collect();
        Self {
            engine,
            layout,
            tap: None,
            heard: vec![0.0; PIECE_FRAMES * ear.as_ref().map_or(0, |ear| ear.channels)].into(),
            ear,
            guard: Guard::new(meters.clone(), layout.rate_hz),
            frames_left: frames.unwrap_or(u64::MAX),
            status: Arc::new(Status { meters, ..Status::default() }),
        }
    }

    /// Says how many frames the next pieces will have together.
    pub fn begin(&mut self, frames: usize) {
        self.ear.iter_mut().for_each(|ear| ear.begin(frames));
    }

    pub fn play(&mut self, piece: &mut [f32]) {
        let (started, channels) = (std::time::Instant::now(), usize::from(self.layout.channels));
        let frames = self.frames_left.min((piece.len() / channels) as u64) as usize;
        self.frames_left -= frames as u64;
        let (sound, silent) = piece.split_at_mut(frames * channels);
        let heard = &mut self.heard[..frames * self.ear.as_ref().map_or(0, |ear| ear.channels)];
        self.ear.iter_mut().for_each(|ear| ear.read(heard));
        self.engine.process(heard, sound);
        self.tap.iter_mut().for_each(|tap| tap.push(sound));
        self.guard.protect(sound);
        silent.fill(0.0);
        self.status.busy_nanoseconds.fetch_add(started.elapsed().as_nanos() as u64, Relaxed);
    }

    pub fn frames_left(&self) -> u64 {
        self.frames_left
    }
}
