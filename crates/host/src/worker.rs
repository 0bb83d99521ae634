//! A thread that repeats one step for as long as its handle lives.

use std::sync::Arc;
use std::thread::{self, JoinHandle};

/// Dropping it waits for the present step, so a step must not block for long.
pub struct Worker(Option<(Arc<()>, JoinHandle<()>)>);

impl Worker {
    pub fn repeat(mut step: impl FnMut() + Send + 'static) -> Self {
        Self::repeat_while(move || {
            step();
            true
        })
    }

    pub fn repeat_while(mut step: impl FnMut() -> bool + Send + 'static) -> Self {
        Self::run(move |is_wanted| while is_wanted() && step() {})
    }

    /// For work with a loop of its own, which must return soon after its argument gives false.
    pub fn run(work: impl FnOnce(&dyn Fn() -> bool) + Send + 'static) -> Self {
        let owner = Arc::new(());
        let watched = Arc::downgrade(&owner);
        let thread = thread::spawn(move || work(&|| watched.strong_count() > 0));
        Self(Some((owner, thread)))
    }

    pub fn has_ended(&self) -> bool {
        self.0.as_ref().is_none_or(|(_, thread)| thread.is_finished())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if let Some((owner, thread)) = self.0.take() {
            drop(owner);
            // A panic there has been printed already.
            let _ = thread.join();
        }
    }
}
