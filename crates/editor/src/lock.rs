//! Locking what pages share.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Never for the audio thread. A panic elsewhere is no reason to stop the sound.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
