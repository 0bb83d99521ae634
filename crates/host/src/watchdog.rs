//! Tells whether a stream still runs. A server that has died or frozen may give no error that says so.

use crate::output_stage::Status;
use cpal::ErrorKind;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// This many errors with no callback between them mean that the stream will not recover.
const MAX_ERRORS_IN_A_ROW: u32 = 100;
/// cpal's ALSA loop retries at once, perhaps at real-time priority, until the stream is closed.
const PAUSE_AFTER_FAILURE: Duration = Duration::from_millis(10);
/// A longer time between two checks is not held against the stream: Ctrl-Z stops all threads.
const MAX_CHECK_INTERVAL: Duration = Duration::from_millis(100);

/// What a stream's own threads tell of it.
#[derive(Default)]
pub struct Health {
    /// Counts the starts and ends of callbacks, so it is odd during one.
    beats: AtomicU64,
    samples: AtomicUsize,
    pub failure: OnceLock<cpal::Error>,
}

impl Health {
    pub fn during_callback(&self, samples: usize, callback: impl FnOnce()) {
        self.samples.fetch_max(samples, Relaxed);
        self.beats.fetch_add(1, Relaxed);
        callback();
        self.beats.fetch_add(1, Relaxed);
    }

    /// In samples.
    pub fn largest_callback(&self) -> usize {
        self.samples.load(Relaxed)
    }

    pub fn has_started(&self) -> bool {
        self.beats.load(Relaxed) > 0
    }
}

/// Sorts a stream's errors into dropouts and failures.
pub struct ErrorHandler {
    pub health: Arc<Health>,
    status: Arc<Status>,
    /// The beat at the last error, and how many errors have come at that beat.
    streak: (u64, u32),
}

impl ErrorHandler {
    pub fn new(health: Arc<Health>, status: Arc<Status>) -> Self {
        Self { health, status, streak: (0, 0) }
    }

    pub fn on_error(&mut self, error: cpal::Error) {
        match error.kind() {
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            ErrorKind::DeviceNotAvailable
            | ErrorKind::HostUnavailable
            | ErrorKind::StreamInvalidated => self.fail(error),
            _ => {
                let beat = self.health.beats.load(Relaxed);
                let before = if self.streak.0 == beat { self.streak.1 } else { 0 };
                self.streak = (beat, before.saturating_add(1));
                self.status.dropouts.add((before == 0).into());
                if before >= MAX_ERRORS_IN_A_ROW {
                    self.fail(error);
                    std::thread::sleep(PAUSE_AFTER_FAILURE);
                }
            }
        }
    }

    pub fn fail(&self, error: cpal::Error) {
        drop(self.health.failure.set(error));
    }
}

/// A thread that ends with no error has lost its device too.
impl Drop for ErrorHandler {
    fn drop(&mut self) {
        self.fail(cpal::Error::with_message(ErrorKind::StreamInvalidated, "its thread has ended"));
    }
}

/// Measures how long a stream has gone without a callback.
pub struct Watchdog {
    beat: u64,
    last_check: Instant,
    silence: Duration,
}

impl Watchdog {
    pub fn new(now: Instant) -> Self {
        Self { beat: 0, last_check: now, silence: Duration::ZERO }
    }

    /// A callback that takes long is the patch's doing, and does not count.
    pub fn silence(&mut self, health: &Health, now: Instant) -> Duration {
        let beat = health.beats.load(Relaxed);
        let interval = now - std::mem::replace(&mut self.last_check, now);
        self.silence =
            match std::mem::replace(&mut self.beat, beat) == beat && beat.is_multiple_of(2) {
                true => self.silence + interval.min(MAX_CHECK_INTERVAL),
                false => Duration::ZERO,
            };
        self.silence
    }
}

#[test]
fn only_the_time_between_callbacks_is_silence() {
    let (health, start) = (Health::default(), Instant::now());
    let mut watchdog = Watchdog::new(start);
    let mut at = |ms| watchdog.silence(&health, start + Duration::from_millis(ms)).as_millis();
    assert_eq!([at(30), at(70)], [30, 70]);
    health.during_callback(64, || assert_eq!([at(80), at(170)], [0, 0]));
    assert_eq!([at(180), at(200), at(60_000)], [0, 20, 120]);
}

#[test]
fn errors_without_end_are_one_dropout_and_a_failure() {
    let (health, status) = (Arc::<Health>::default(), Arc::<Status>::default());
    let mut handler = ErrorHandler::new(health.clone(), status.clone());
    for _ in 0..200 {
        handler.on_error(ErrorKind::Xrun.into());
        health.during_callback(64, || {});
    }
    assert_eq!((status.dropouts.total(), health.failure.get()), (200, None));
    (0..=MAX_ERRORS_IN_A_ROW).for_each(|_| handler.on_error(ErrorKind::BackendError.into()));
    assert_eq!(status.dropouts.total(), 201);
    assert_eq!(health.failure.get(), Some(&ErrorKind::BackendError.into()));
}
