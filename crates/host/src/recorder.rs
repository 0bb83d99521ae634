//! Carries live sound through a ring to a thread that writes it to a file.

use crate::rate_limited_counter::Tally;
use crate::take::Take;
use crate::{Layout, lock};
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_patch::Diagnostic;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How long the disk may stall before sound is lost.
const RING_SECONDS: f64 = 8.0;
const MAX_RING_SAMPLES: usize = 1 << 25;
const WRITE_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Shared {
    lost_frames: Tally,
    closing: AtomicBool,
    /// Why the recording has stopped while the sound plays on, until that has been told.
    early_end: Mutex<Option<String>>,
}

/// The audio thread's end.
pub struct Tap {
    ring: Producer<f32>,
    channels: usize,
    shared: Arc<Shared>,
}

impl Tap {
    /// Takes all of `samples` or none, so that the channels stay in step.
    pub fn push(&mut self, samples: &[f32]) {
        if self.ring.push_entire_slice(samples).is_err() && !self.ring.is_abandoned() {
            self.shared.lost_frames.add((samples.len() / self.channels) as u64);
        }
    }
}

/// A recording that has yet to start. Dropped, it leaves any older file of its name alone.
pub struct Reel {
    take: Take,
    ring: Consumer<f32>,
    shared: Arc<Shared>,
}

impl Reel {
    pub fn new(take: Take, layout: Layout) -> (Self, Tap) {
        let channels = usize::from(layout.channels);
        // A ring of whole frames never wraps inside one.
        let frames = (layout.frames_in(RING_SECONDS) as usize).min(MAX_RING_SAMPLES / channels);
        let (tapped, ring) = RingBuffer::new(frames * channels);
        let shared = Arc::<Shared>::default();
        (Self { take, ring, shared: shared.clone() }, Tap { ring: tapped, channels, shared })
    }

    pub fn start(mut self) -> Recorder {
        let shared = self.shared.clone();
        let writer = thread::spawn(move || {
            let written = self.write_until_closing().inspect_err(|error| {
                let reason = format!("the recording has stopped: {}", error.message);
                *lock(&self.shared.early_end) = Some(reason);
            });
            written.and(self.take.finish())
        });
        Recorder { writer, shared }
    }

    fn write_until_closing(&mut self) -> Result<(), Diagnostic> {
        let mut closing = false;
        while !closing {
            thread::sleep(WRITE_INTERVAL);
            closing = self.shared.closing.load(Acquire);
            if let Some(chunk) =
                self.ring.read_chunk(self.ring.slots()).ok().filter(|it| !it.is_empty())
            {
                let (older, newer) = chunk.as_slices();
                self.take.write(older)?;
                self.take.write(newer)?;
                chunk.commit_all();
                self.take.publish()?;
            }
        }
        Ok(())
    }
}

pub struct Recorder {
    writer: JoinHandle<Result<(), Diagnostic>>,
    shared: Arc<Shared>,
}

impl Recorder {
    pub fn warnings(&self, closing: bool) -> impl Iterator<Item = String> + use<> {
        let lost = self.shared.lost_frames.news(closing).map(|frames| {
            format!("frames missing from the recording: {frames}; record to a faster disk")
        });
        lost.into_iter().chain(lock(&self.shared.early_end).take())
    }

    /// Writes what the ring still holds, and gives the file its name.
    pub fn finish(self) -> Result<(), Diagnostic> {
        self.shared.closing.store(true, Release);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}
