//! How the threads that hear the outside world reach the engine.

use super::clock::Clock;
use super::tally::Tally;
use crate::Value;
use crate::engine::Sender;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

#[derive(Clone)]
pub struct Link {
    sender: Sender,
    pub clock: Arc<Clock>,
    /// The latest frame given to an arrival. A step of the clock must not reorder them.
    latest: Arc<AtomicU64>,
    /// Events that found no room.
    pub dropped: Arc<Tally>,
}

impl Link {
    pub fn new(sender: Sender, rate_hz: u32) -> Self {
        Self { sender, clock: Clock::new(rate_hz), latest: Arc::default(), dropped: Arc::default() }
    }

    /// Plays a message a constant delay after its arrival, so that a large buffer adds no jitter.
    pub fn send(&self, arrival: Instant, receiver: &str, message: &[Value]) {
        let frame = self.clock.frame_at(arrival).map_or(0, |frame| frame as u64);
        self.send_at(self.latest.fetch_max(frame, Relaxed).max(frame), receiver, message);
    }

    pub fn send_at(&self, frame: u64, receiver: &str, message: &[Value]) {
        if !self.sender.send(Some(frame), receiver, message) {
            self.dropped.add(1);
        }
    }
}
