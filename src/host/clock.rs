//! Relates the wall clock to the engine's frames, however the device drifts.
//!
//! Callbacks come late by a varying amount but never early, so the earliest of the recent ones
//! shows where the device's own clock stands.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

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
}

impl Clock {
    pub fn new(rate_hz: u32) -> Arc<Self> {
        let (origin, lead) = (NOT_STARTED.to_bits().into(), 0.into());
        Arc::new(Self { rate_hz: rate_hz.into(), epoch: Instant::now(), origin, lead })
    }

    fn seconds(&self, moment: Instant) -> f64 {
        moment.saturating_duration_since(self.epoch).as_secs_f64()
    }

    /// The frame for an event that arrives at `moment`: one that the engine has yet to compute, by
    /// a constant delay. None until the device plays.
    pub fn frame_at(&self, moment: Instant) -> Option<f64> {
        let origin = f64::from_bits(self.origin.load(Relaxed));
        let frame = (self.seconds(moment) - origin + MARGIN_SECONDS) * self.rate_hz;
        frame.is_finite().then_some(frame)
    }
}

/// The audio thread's end of a [`Clock`].
pub struct Pendulum {
    clock: Arc<Clock>,
    window_start: f64,
    /// The earliest origin of the window before, and of this one.
    origins: [f64; 2],
}

impl Pendulum {
    pub fn new(clock: Arc<Clock>) -> Self {
        Self { clock, window_start: 0.0, origins: [NOT_STARTED; 2] }
    }

    /// Says that the engine may now compute all that comes before `frame`, which is `lead` frames
    /// ahead of what the device has taken.
    pub fn tick(&mut self, now: Instant, frame: u64, lead: u64) {
        let seconds = self.clock.seconds(now);
        if seconds - self.window_start > WINDOW_SECONDS {
            (self.window_start, self.origins) = (seconds, [self.origins[1], NOT_STARTED]);
        }
        self.origins[1] = self.origins[1].min(seconds - frame as f64 / self.clock.rate_hz);
        self.clock.origin.store(self.origins[0].min(self.origins[1]).to_bits(), Relaxed);
        self.clock.lead.fetch_max(lead, Relaxed);
    }
}
