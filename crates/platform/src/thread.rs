//! Worker threads, which do what the audio thread must not wait for.

use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// False in a browser, where [`Thread::spawn`] fails.
pub const HAS_THREADS: bool = !cfg!(web);

/// Never for the audio thread. A panic elsewhere is no reason to stop the sound.
pub fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A running thread. Dropping this lets it run on.
pub struct Thread(std::thread::JoinHandle<()>);

impl Thread {
    pub fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<Self> {
        std::thread::Builder::new().name(name.into()).spawn(work).map(Self)
    }

    /// Ends the thread's current or next [`park`]. It never waits, so the audio thread may call it.
    #[inline]
    pub fn unpark(&self) {
        self.0.thread().unpark();
    }

    /// Waits for the thread to end.
    pub fn join(self) {
        // A panic there has been printed already.
        let _ = self.0.join();
    }
}

/// Blocks until [`Thread::unpark`] is called for this thread. It may also return early.
pub fn park() {
    std::thread::park();
}

pub fn sleep(duration: Duration) {
    std::thread::sleep(duration);
}
