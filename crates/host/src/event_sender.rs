//! Gives each OSC or MIDI message its frame, and sends it to the engine from any thread.

use crate::clock::{self, Clock, WallClockAnchor};
use crate::lock;
use crate::rate_limited_counter::RateLimitedCounter;
use santoor_engine::EventSender;
use santoor_patch::atom::value::Value;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

const ERA_SECONDS: f64 = (1_u64 << 32) as f64;
const MAX_AHEAD_SECONDS: f64 = 3600.0;
/// A tag that stands for the moment of sending has passed by about this much on arrival.
const LATE_SECONDS: f64 = 0.001;

#[derive(Clone)]
pub struct TimestampingSender {
    sender: EventSender,
    pub clock: Arc<Clock>,
    /// The latest frame given to an arrival. A step of the clock must not reorder them.
    latest: Arc<AtomicU64>,
    /// Events that found no room.
    pub dropped: Arc<RateLimitedCounter>,
    /// Events whose time tags had passed when they came.
    pub late: Arc<RateLimitedCounter>,
    anchor: Arc<Mutex<WallClockAnchor>>,
}

impl TimestampingSender {
    pub fn new(sender: EventSender, rate_hz: u32) -> Self {
        let (latest, dropped, late, anchor) = Default::default();
        Self { sender, clock: Clock::new(rate_hz), latest, dropped, late, anchor }
    }

    /// Plays a message a constant delay after its arrival, so that a large buffer adds no jitter.
    pub fn send(&self, arrival: Instant, receiver: &str, message: &[Value]) {
        let frame = self.clock.frame_at(arrival).map_or(0, |frame| frame as u64);
        self.send_at(self.latest.fetch_max(frame, Relaxed).max(frame), receiver, message);
    }

    /// Plays a message at a time in seconds since 1900, after the same delay as any other.
    pub fn send_tagged(
        &self,
        arrival: Instant,
        time: f64,
        receiver: &str,
        message: &[Value],
    ) -> Result<(), String> {
        let (now, rate_hz) = (clock::seconds_since_1900(), self.clock.rate_hz);
        // Tags start again from 0 in 2036.
        let ahead = (time - now + ERA_SECONDS / 2.0).rem_euclid(ERA_SECONDS) - ERA_SECONDS / 2.0;
        if ahead > MAX_AHEAD_SECONDS {
            return Err(format!("its time tag is {ahead:.0} s ahead; check the sender's clock"));
        }
        if ahead < -LATE_SECONDS {
            self.late.add(1);
            self.send(arrival, receiver, message);
        } else {
            let played = self.clock.frame_at(Instant::now()).unwrap_or(0.0) / rate_hz;
            let start = lock(&self.anchor).start(now, now - played);
            self.send_at(((now + ahead - start) * rate_hz).round() as u64, receiver, message);
        }
        Ok(())
    }

    pub fn send_at(&self, frame: u64, receiver: &str, message: &[Value]) {
        if !self.sender.send(Some(frame), receiver, message) {
            self.dropped.add(1);
        }
    }
}
