//! Decides when the main thread polls. Frequent wakeups would take more CPU than a small patch does.

use std::thread;
use std::time::{Duration, Instant};

/// SIGTERM and a lost device do not wake the thread, so they are noticed within this time.
const IDLE_INTERVAL: Duration = Duration::from_millis(50);
/// How long fast polling lasts after a wakeup, since one event is often followed by more.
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
            // While this thread is not parked, unparking it costs the audio thread no system call.
            return thread::sleep(self.interval);
        }
        thread::park_timeout(IDLE_INTERVAL);
        if started.elapsed() < IDLE_INTERVAL {
            self.active_until = Instant::now() + ACTIVE_TIME;
        }
    }
}
