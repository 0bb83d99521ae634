//! Counters that go up whenever something that is kept for speed may be out of date.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct Epoch(AtomicU64);

/// An object has been freed.
pub static FREES: Epoch = Epoch::new();
/// Every chain must be put together again, since any may point to what has gone.
pub static CHAINS: Epoch = Epoch::new();
/// An outlet may lead to another object, or an object has got its first copy of an array or value.
pub static WIRES: Epoch = Epoch::new();

impl Epoch {
    /// None is ever 0.
    const fn new() -> Self {
        Self(AtomicU64::new(1))
    }

    #[inline(always)]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub fn advance(&self) {
        self.0.fetch_add(1, Relaxed);
    }
}
