//! A table of values that C refers to by number, so that a stale or invented handle is rejected.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

pub const SLOTS: usize = 4096;

/// Common to all tables, so that a handle from one is never valid in another.
static SERIALS: AtomicU64 = AtomicU64::new(1);

struct Slot<T> {
    /// 0 while it is free.
    handle: AtomicU64,
    value: Mutex<Option<Box<T>>>,
}

pub struct Handles<T>([Slot<T>; SLOTS]);

pub enum AccessError {
    Stale,
    Busy,
}

impl<T> Slot<T> {
    fn lock(&self) -> MutexGuard<'_, Option<Box<T>>> {
        self.value.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self([const { Slot { handle: AtomicU64::new(0), value: Mutex::new(None) } }; SLOTS])
    }

    /// `None` if all slots are taken.
    pub fn add(&self, value: T) -> Option<u64> {
        let first = SERIALS.fetch_add(1, Relaxed) * SLOTS as u64;
        let (handle, slot) = (first..).zip(&self.0).find(|(handle, slot)| {
            slot.handle.compare_exchange(0, *handle, Acquire, Relaxed).is_ok()
        })?;
        *slot.lock() = Some(Box::new(value));
        Some(handle)
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|slot| slot.handle.load(Relaxed) != 0).count()
    }

    fn slot(&self, handle: u64) -> Option<&Slot<T>> {
        Some(&self.0[handle as usize % SLOTS])
            .filter(|slot| handle != 0 && slot.handle.load(Acquire) == handle)
    }

    /// Waits for another thread that is using it.
    pub fn with<R>(&self, handle: u64, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut value = self.slot(handle)?.lock();
        self.slot(handle).and(value.as_deref_mut()).map(work)
    }

    /// Never waits.
    pub fn try_with<R>(
        &self,
        handle: u64,
        work: impl FnOnce(&mut T) -> R,
    ) -> Result<R, AccessError> {
        let mut value = match self.slot(handle).ok_or(AccessError::Stale)?.value.try_lock() {
            Ok(value) => value,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return Err(AccessError::Busy),
        };
        self.slot(handle).and(value.as_deref_mut()).map(work).ok_or(AccessError::Stale)
    }

    pub fn remove(&self, handle: u64) -> Option<Box<T>> {
        let mut value = self.slot(handle)?.lock();
        self.slot(handle)?.handle.store(0, Release);
        value.take()
    }
}
