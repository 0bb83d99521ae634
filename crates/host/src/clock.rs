//! Relates the wall clock to the engine's frames, however the device drifts.
//!
//! Callbacks come late by a varying amount but never early, so the earliest of the recent ones
//! shows where the device's own clock stands.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant, SystemTime};

/// The earliest callback of the last one or two such spans sets the clock.
const WINDOW_SECONDS: f64 = 0.4;
/// Lets an event cross to the engine before the block that it belongs in is computed.
const MARGIN_SECONDS: f64 = 0.001;
const NOT_STARTED: f64 = f64::INFINITY;

pub struct Clock {
    pub rate_hz: f64,
    epoch: Instant,
    /// The bits of the time after `epoch`, in seconds, from which the engine may have computed
    /// `rate_hz` frames a second and no more.
    origin: AtomicU64,
    /// How far the engine runs ahead of the device, in frames.
    lead: AtomicU64,
    latency_nanoseconds: AtomicU64,
}

impl Clock {
    pub fn new(rate_hz: u32) -> Arc<Self> {
        let (origin, epoch) = (NOT_STARTED.to_bits().into(), Instant::now());
        let (lead, latency_nanoseconds) = Default::default();
        Arc::new(Self { rate_hz: rate_hz.into(), epoch, origin, lead, latency_nanoseconds })
    }

    fn seconds(&self, instant: Instant) -> f64 {
        instant.saturating_duration_since(self.epoch).as_secs_f64()
    }

    /// The frame for an event that arrives at `instant`: one that the engine has yet to compute, by
    /// a constant delay. None until the device plays.
    pub fn frame_at(&self, instant: Instant) -> Option<f64> {
        let origin = f64::from_bits(self.origin.load(Relaxed));
        let frame = (self.seconds(instant) - origin + MARGIN_SECONDS) * self.rate_hz;
        frame.is_finite().then_some(frame)
    }

    /// About when the device plays a frame.
    pub fn instant_of(&self, frame: u64) -> Option<Instant> {
        let origin = f64::from_bits(self.origin.load(Relaxed));
        let seconds = origin + (frame + self.lead.load(Relaxed)) as f64 / self.rate_hz;
        Some(self.epoch + Duration::try_from_secs_f64(seconds).ok()?)
    }

    /// How long after [`Self::instant_of`] a frame leaves the device, as far as the device says.
    pub fn output_latency(&self) -> Duration {
        Duration::from_nanos(self.latency_nanoseconds.load(Relaxed))
    }
}

pub fn seconds_since_1900() -> f64 {
    const TO_1970: f64 = 2_208_988_800.0;
    TO_1970 + SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64()
}

/// The time of day of frame 0. It is smoothed, so that the intervals between time tags are exact to the sample.
#[derive(Default)]
pub struct WallClockAnchor {
    start: f64,
    last_use: f64,
}

impl WallClockAnchor {
    /// The measured start may vary by this much before it is followed.
    const TOLERANCE_SECONDS: f64 = 0.002;
    /// Well above the drift of any sound card.
    const MAX_DRIFT: f64 = 3e-4;
    /// A greater difference is a dropout, or a clock that has been set.
    const JUMP_SECONDS: f64 = 0.03;

    pub fn start(&mut self, now: f64, measured: f64) -> f64 {
        let (error, idle) = (measured - self.start, (now - self.last_use).abs());
        let excess = (error.abs() - Self::TOLERANCE_SECONDS).max(0.0);
        self.start += match error.abs() > Self::JUMP_SECONDS {
            true => error,
            false => excess.min(Self::MAX_DRIFT * idle).copysign(error),
        };
        self.last_use = now;
        self.start
    }
}

/// The audio thread's end of a [`Clock`].
pub struct ClockWriter {
    clock: Arc<Clock>,
    window_start: f64,
    /// The earliest origin of the window before, and of this one.
    origins: [f64; 2],
}

impl ClockWriter {
    pub fn new(clock: Arc<Clock>) -> Self {
        Self { clock, window_start: 0.0, origins: [NOT_STARTED; 2] }
    }

    pub fn set_output_latency(&self, latency: Duration) {
        self.clock.latency_nanoseconds.store(latency.as_nanos() as u64, Relaxed);
    }

    /// Says that the engine may now compute all that comes before `frame`, which is `lead` frames
    /// ahead of what the device has taken.
    pub fn tick(&mut self, now: Instant, frame: u64, lead: u64) {
        let seconds = self.clock.seconds(now);
        if seconds - self.window_start > WINDOW_SECONDS {
            // What was measured before a stall would delay every event by as long as the stall.
            let has_stalled = seconds - self.window_start > 2.0 * WINDOW_SECONDS;
            let before = if has_stalled { NOT_STARTED } else { self.origins[1] };
            (self.window_start, self.origins) = (seconds, [before, NOT_STARTED]);
        }
        self.origins[1] = self.origins[1].min(seconds - frame as f64 / self.clock.rate_hz);
        self.clock.origin.store(self.origins[0].min(self.origins[1]).to_bits(), Relaxed);
        self.clock.lead.fetch_max(lead, Relaxed);
    }
}

#[test]
fn the_clock_follows_a_drifting_device_and_not_its_jitter() {
    let clock = Clock::new(48_000);
    let (mut clock_writer, mut anchor, mut last_start) =
        (ClockWriter::new(clock.clone()), WallClockAnchor::default(), None);
    // The device is 100 parts in a million fast, and its callbacks are up to 3 ms late.
    for callback in 0..50_000_u64 {
        let due = callback as f64 * 1024.0 / 48_004.8;
        let instant = |seconds| clock.epoch + Duration::from_secs_f64(seconds);
        clock_writer.tick(
            instant(due + (callback * 7919 % 7) as f64 * 5e-4),
            1024 * (callback + 1),
            1024,
        );
        let frame = clock.frame_at(instant(due)).unwrap();
        assert!((frame - (1024 * (callback + 1) + 48) as f64).abs() < 5.0, "{frame} in {callback}");
        let start = anchor.start(1e6 + due, 1e6 + due - frame / 48_000.0);
        assert!((start - (1e6 + due - frame / 48_000.0)).abs() < 0.0025);
        assert!((start - last_start.replace(start).unwrap_or(start)).abs() * 48_000.0 < 0.5);
    }
}

#[test]
fn the_clock_does_not_count_the_time_of_a_stall() {
    let clock = Clock::new(48_000);
    let (mut clock_writer, resumed) =
        (ClockWriter::new(clock.clone()), clock.epoch + Duration::from_secs(2));
    clock_writer.tick(clock.epoch, 1024, 1024);
    clock_writer.tick(resumed, 2048, 1024);
    assert_eq!(clock.frame_at(resumed).map(f64::round), Some(2048.0 + 48.0));
}
