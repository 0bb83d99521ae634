//! Paces the main thread's polls, since waking up costs more than a small patch does.

use std::thread;
use std::time::{Duration, Instant};

/// Bounds the delay of what unparks nobody, such as a signal or a lost device.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// Covers what follows an event, such as the further steps of a save.
const ACTIVE_TIME: Duration = Duration::from_secs(1);

/// Polls at a short interval for a while after its thread is unparked, and seldom otherwise.
pub struct PollTimer {
    interval: Duration,
    /// Whether something needs regular polls and does not unpark the thread.
    is_always_active: bool,
    active_until: Instant,
}

impl PollTimer {
    pub fn new(interval: Duration, is_always_active: bool) -> Self {
        Self { interval, is_always_active, active_until: Instant::now() }
    }

    /// Returns when the next poll is due.
    pub fn wait(&mut self) {
        let started = Instant::now();
        if self.is_always_active || started < self.active_until {
            // Not parked, so that a patch that reports in every block neither wakes it nor makes a system call.
            return thread::sleep(self.interval);
        }
        thread::park_timeout(IDLE_INTERVAL);
        if started.elapsed() < IDLE_INTERVAL {
            self.active_until = Instant::now() + ACTIVE_TIME;
        }
    }
}
