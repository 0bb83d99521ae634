//! Gives slow work to the worker. With none, as in a render, the work is done at once.

use crate::model::World;
use santoor_platform::clock::Instant;
use santoor_platform::memory::touch_pages;
use std::time::Duration;

/// How long a job is waited for before the sound goes on without it: this long, or a part of the time
/// that is left if that is more. A short job so takes effect in the same block as in Pd.
const SPIN: Duration = Duration::from_millis(1);
const SPIN_DIVISOR: u32 = 4;
/// Copying this many atoms into new memory takes a few tenths of a millisecond.
const BULK_ITEMS: usize = 1 << 15;

impl World {
    /// Runs `job` on the worker, while the cascade waits and the sound goes on. Use it for files, and for all that
    /// allocates or frees much.
    pub fn offload<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        let Some(pacer) = self.pacer() else { return job() };
        let now = Instant::now();
        let left =
            pacer.suspender.deadline().map_or(Duration::ZERO, |deadline| deadline.since(now));
        let spin_end = now.plus(SPIN.max(left / SPIN_DIVISOR));
        pacer.worker.run(job, &mut || {
            let now = Instant::now();
            if now < spin_end && pacer.suspender.deadline().is_some_and(|deadline| now < deadline) {
                std::hint::spin_loop();
            } else {
                self.suspend();
            }
        })
    }

    /// Offloads a job on this many atoms or the like, unless they are few.
    #[inline(always)]
    pub fn offload_bulk<R: Send>(&self, items: usize, job: impl FnOnce() -> R + Send) -> R {
        #[cold]
        #[inline(never)]
        fn offload<R: Send>(world: &World, job: impl FnOnce() -> R + Send) -> R {
            world.offload(job)
        }
        if Self::is_bulk(items) { offload(self, job) } else { job() }
    }

    #[inline(always)]
    pub fn is_bulk(items: usize) -> bool {
        items >= BULK_ITEMS
    }

    /// Silence, whose pages have been [touched](touch_pages) if the patch plays live.
    pub fn zeros(&self, samples: usize) -> Vec<f32> {
        let is_live = self.settings.real_time;
        self.offload_samples(samples, || {
            let mut zeros = vec![0.0; samples];
            if is_live {
                touch_pages(&mut zeros);
            }
            zeros
        })
    }

    /// Like [`World::offload_bulk`], for samples, which are smaller than atoms.
    #[inline]
    pub fn offload_samples<R: Send>(&self, samples: usize, job: impl FnOnce() -> R + Send) -> R {
        self.offload_bulk(samples / 4, job)
    }

    /// Whether [`World::offload_samples`] would use the worker.
    #[inline]
    pub fn is_bulk_of_samples(&self, samples: usize) -> bool {
        samples / 4 >= BULK_ITEMS && self.is_suspendable()
    }
}
