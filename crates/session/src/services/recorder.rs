//! `--record`: a thread that writes the live sound to a file.

use crate::error::Error;
use crate::service::{Service, SessionContext};
use crate::sound_file::SoundFileSink;
use santoor_host::rate_limited_counter::RateLimitedCounter;
use santoor_host::record_ring::{self, RecordConsumer, RecordProducer};
use santoor_host::{Layout, lock};
use santoor_patch::Diagnostic;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const WRITE_INTERVAL: Duration = Duration::from_millis(20);

#[derive(Default)]
struct Shared {
    closing: AtomicBool,
    /// Why the recording has stopped while the sound plays on, until that has been reported.
    early_end: Mutex<Option<String>>,
}

/// A recording that has yet to start. Dropped, it leaves any older file of its name alone.
pub struct PendingRecording {
    sink: SoundFileSink,
    ring: RecordConsumer,
    shared: Arc<Shared>,
}

impl PendingRecording {
    pub fn new(sink: SoundFileSink, layout: Layout) -> (Self, RecordProducer) {
        let (producer, ring) = record_ring::connect(layout);
        (Self { sink, ring, shared: Arc::default() }, producer)
    }

    pub fn start(mut self) -> Recorder {
        let (shared, lost_frames) = (self.shared.clone(), self.ring.lost_frames.clone());
        let writer = thread::spawn(move || {
            let written = self.write_until_closing().inspect_err(|error| {
                let reason = format!("the recording has stopped: {}", error.message);
                *lock(&self.shared.early_end) = Some(reason);
            });
            written.and(self.sink.finish())
        });
        Recorder { writer, shared, lost_frames }
    }

    fn write_until_closing(&mut self) -> Result<(), Diagnostic> {
        let mut closing = false;
        while !closing {
            thread::sleep(WRITE_INTERVAL);
            closing = self.shared.closing.load(Acquire);
            self.ring.drain(|slices| {
                slices.into_iter().try_for_each(|samples| self.sink.write(samples))?;
                self.sink.publish()
            })?;
        }
        Ok(())
    }
}

pub struct Recorder {
    writer: JoinHandle<Result<(), Diagnostic>>,
    lost_frames: Arc<RateLimitedCounter>,
    shared: Arc<Shared>,
}

impl Recorder {
    fn warnings(&self, closing: bool) -> impl Iterator<Item = String> + use<> {
        let lost = self.lost_frames.take_report(closing).map(|frames| {
            format!("frames missing from the recording: {frames}; record to a faster disk")
        });
        lost.into_iter().chain(lock(&self.shared.early_end).take())
    }

    /// Writes what the ring still holds, and gives the file its name.
    fn close(self) -> Result<(), Diagnostic> {
        self.shared.closing.store(true, Release);
        self.writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Service for Recorder {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.warnings(false).for_each(|line| cx.console.warn(line));
    }

    fn finish(self: Box<Self>, cx: &mut SessionContext) -> Result<(), Error> {
        self.warnings(true).for_each(|line| cx.console.warn(line));
        Ok(self.close()?)
    }
}

#[test]
fn a_stalled_disk_loses_whole_frames_and_says_how_many() {
    let folder = tempfile::tempdir().unwrap();
    let (path, layout) = (folder.path().join("take.wav"), Layout { rate_hz: 1000, channels: 3 });
    let (recording, mut producer) = PendingRecording::new(
        SoundFileSink::create(&path, crate::sound_file::Format::F32, layout, None).unwrap(),
        layout,
    );
    (0..9).for_each(|_| producer.push(&[0.5; 3000]));
    let recorder = recording.start();
    assert!(recorder.warnings(true).any(|line| line.contains("recording: 1000;")));
    recorder.close().unwrap();
    assert_eq!(hound::WavReader::open(path).unwrap().duration(), 8000);
}
