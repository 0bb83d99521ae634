//! Keeps messages from making the sound late.
//!
//! Live, messages run on a coroutine. When their share of a callback is used up, or they wait for the worker, they are
//! suspended and the sound is computed. So nothing that a kernel opens may be open at a send, a
//! [`World::checkpoint`] or a [`World::offload`]. With no coroutine, as in a render, all of these carry straight on.

use crate::model::World;
use crate::parts::budget::Budget;
use crate::parts::pacer::Pacer;
use santoor_platform::clock::Instant;
use santoor_platform::coroutine::Suspender;
use santoor_platform::memory::touch_pages;
use santoor_platform::worker::Worker;
use std::cell::Ref;
use std::time::Duration;

/// The work that each block gets however late it is, so that a busy machine delays no light patch.
const FIRST_ALLOWANCE: i64 = 1024;
/// The work between two looks at the clock after that.
const ALLOWANCE: i64 = 128;
/// How long a job is waited for before the sound goes on without it: this long, or a part of the time that is left if that is
/// more. A short one so takes effect in the same block as in Pd.
const SPIN: Duration = Duration::from_millis(1);
const SPIN_DIVISOR: u32 = 4;
/// Copying this many atoms into new memory takes a few tenths of a millisecond.
const BULK_ITEMS: usize = 1 << 15;

impl World {
    /// From now on messages may be suspended. They must run on the coroutine of `suspender`.
    pub fn allow_suspension(&self, suspender: Suspender<Self>, worker: Worker) {
        let kernel_budget = Budget::new(self.settings.max_depth, self.settings.max_work);
        self.pacer.replace(Some(Pacer { suspender, worker, kernel_budget }));
    }

    /// `None` inside the plan, whether a kernel runs or is prepared again.
    fn pacer(&self) -> Option<Ref<'_, Pacer<Self>>> {
        let pacer = Ref::filter_map(self.pacer.borrow(), Option::as_ref).ok()?;
        (pacer.suspender.is_running() && self.plan.plan.try_borrow_mut().is_ok()).then_some(pacer)
    }

    /// Whether messages run on a coroutine.
    pub fn is_suspendable(&self) -> bool {
        self.pacer.borrow().is_some()
    }

    /// Whether the engine is being dropped, and waits for its messages to end.
    pub fn is_closing(&self) -> bool {
        self.pacer().is_some_and(|pacer| pacer.suspender.deadline().is_none())
    }

    /// Lets a block of sound be computed. False if the engine is being dropped.
    pub fn suspend(&self) -> bool {
        let Some(pacer) = self.pacer() else { return true };
        if pacer.suspender.deadline().is_some() {
            pacer.suspender.suspend(self);
        }
        self.budget.allow(FIRST_ALLOWANCE);
        pacer.suspender.deadline().is_some()
    }

    /// A place where messages may be suspended, after about this much work that the budget does not count.
    #[inline(always)]
    pub fn checkpoint(&self, work: usize) {
        if self.budget.pass(work) {
            self.renew_allowance();
        }
    }

    /// Suspends the messages if they are late. False if the cascade must be cut.
    #[cold]
    #[inline(never)]
    pub(crate) fn renew_allowance(&self) -> bool {
        match self.pacer().map(|pacer| pacer.suspender.deadline()) {
            None if !self.is_suspendable() => self.budget.allow(i64::MAX),
            Some(deadline) if deadline.is_none_or(|deadline| Instant::now() >= deadline) => {
                if !self.suspend() {
                    self.budget.cut();
                }
            }
            _ => self.budget.allow(ALLOWANCE),
        }
        !self.budget.is_spent()
    }

    /// Runs `job` on the worker, while the cascade waits and the sound goes on. Use it for files, and for all that
    /// allocates or frees much.
    pub fn offload<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        let Some(pacer) = self.pacer() else { return job() };
        let now = Instant::now();
        let left =
            pacer.suspender.deadline().map_or(Duration::ZERO, |deadline| deadline.since(now));
        let spin_end = now.plus(SPIN.max(left / SPIN_DIVISOR));
        let result = pacer.worker.run(job, &mut || {
            let now = Instant::now();
            if now < spin_end && pacer.suspender.deadline().is_some_and(|deadline| now < deadline) {
                std::hint::spin_loop();
            } else {
                pacer.suspender.suspend(self);
                self.budget.allow(FIRST_ALLOWANCE);
            }
        });
        if pacer.suspender.deadline().is_none() {
            self.budget.cut();
        }
        result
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

    /// Runs kernels on a budget of their own, if a cascade may be under way.
    #[inline]
    pub(crate) fn with_kernel_budget(&self, kernels: impl FnOnce()) {
        let pacer = self.pacer.borrow();
        pacer.as_ref().inspect(|pacer| {
            pacer.kernel_budget.refill();
            self.budget.swap(&pacer.kernel_budget);
        });
        kernels();
        pacer.as_ref().inspect(|pacer| self.budget.swap(&pacer.kernel_budget));
    }
}
