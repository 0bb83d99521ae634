//! Counts a trouble on one thread, for another to report without flooding the terminal.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Default)]
pub struct Tally {
    count: AtomicU64,
    told: AtomicU64,
}

impl Tally {
    pub fn add(&self, count: u64) {
        self.count.fetch_add(count, Relaxed);
    }

    pub fn total(&self) -> u64 {
        self.count.load(Relaxed)
    }

    /// The total, each time that it has grown tenfold and, if it has grown at all, when `closing`.
    pub fn news(&self, closing: bool) -> Option<u64> {
        let (count, told) = (self.count.load(Relaxed), self.told.load(Relaxed));
        (count > told && (closing || count / 10 >= told)).then(|| {
            self.told.store(count, Relaxed);
            count
        })
    }
}
