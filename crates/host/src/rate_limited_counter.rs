//! Counts errors such as dropouts on one thread, for another to report without flooding the terminal.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Default)]
pub struct RateLimitedCounter {
    count: AtomicU64,
    reported: AtomicU64,
}

impl RateLimitedCounter {
    pub fn add(&self, count: u64) {
        self.count.fetch_add(count, Relaxed);
    }

    pub fn total(&self) -> u64 {
        self.count.load(Relaxed)
    }

    /// The total, each time that it has grown tenfold and, if it has grown at all, when `closing`.
    pub fn take_report(&self, closing: bool) -> Option<u64> {
        let (count, reported) = (self.count.load(Relaxed), self.reported.load(Relaxed));
        (count > reported && (closing || count / 10 >= reported)).then(|| {
            self.reported.store(count, Relaxed);
            count
        })
    }
}
