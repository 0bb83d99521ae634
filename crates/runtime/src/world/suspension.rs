//! Keeps messages from making the sound late.
//!
//! Live, messages run on a coroutine. When their share of a callback is used up, or they wait for the worker, they are
//! suspended and the sound is computed. So nothing that a kernel opens may be open at a send, a
//! [`World::checkpoint`] or a [`World::offload`]. With no coroutine, as in a render, all of these carry straight on.
#![allow(unsafe_code)]

use crate::model::World;
use crate::parts::budget::Budget;
use crate::parts::pacer::{Owner, Pacer};
use santoor_platform::clock::Instant;
use santoor_platform::coroutine::HAS_COROUTINES;
use santoor_platform::coroutine::Suspender;
use santoor_platform::worker::Worker;
use std::cell::{OnceCell, Ref};
use std::time::Duration;

/// The work that each block gets however late it is, so that a busy machine delays no light patch.
const FIRST_ALLOWANCE: i64 = 1024;
/// The work between two looks at the clock after that.
const ALLOWANCE: i64 = 128;
/// How long a cascade may go on once its engine is being dropped. It may be saving a file.
const CLOSING_GRACE: Duration = Duration::from_millis(500);

impl World {
    /// From now on messages may be suspended. They must run on the coroutine of `suspender`.
    pub fn allow_suspension(&self, suspender: Suspender<Self>, worker: Worker) {
        let kernel_budget = Budget::new(self.settings.max_depth, self.settings.max_work);
        self.pacer.replace(Some(Pacer {
            suspender,
            worker,
            kernel_budget,
            closing_since: OnceCell::new(),
            owner: None,
        }));
    }

    /// Runs the messages of a patch that is not the playing one. When they are suspended, this one's sound is computed.
    /// No cascade of this one may be under way.
    pub fn lend_pacer(&self, other: &Self, messages: impl FnOnce()) {
        let lent = self.pacer.take().map(|it| Pacer { owner: Some(Owner(self.into())), ..it });
        other.pacer.replace(lent);
        // The two patches share one allowance. If each event renewed it, a burst would never check the deadline.
        other.budget.allow(self.budget.allowance());
        other.guarded(other.host().node, messages);
        self.pacer.replace(other.pacer.take().map(|it| Pacer { owner: None, ..it }));
        self.budget.allow(other.budget.allowance());
    }

    /// `None` inside the plan too, whether a kernel runs or is prepared again, and inside an external.
    pub(super) fn pacer(&self) -> Option<Ref<'_, Pacer<Self>>> {
        // This lets the compiler leave out all that suspends.
        if !HAS_COROUTINES {
            return None;
        }
        let pacer = Ref::filter_map(self.pacer.borrow(), Option::as_ref).ok()?;
        let is_free =
            self.plan.plan.try_borrow_mut().is_ok() && !self.status.is_in_native_code.get();
        (pacer.suspender.is_running() && is_free).then_some(pacer)
    }

    /// Whether messages run on a coroutine.
    pub fn is_suspendable(&self) -> bool {
        HAS_COROUTINES && self.pacer.borrow().is_some()
    }

    /// Whether the engine is being dropped, and waits for its messages to end.
    pub fn is_closing(&self) -> bool {
        self.pacer().is_some_and(|pacer| pacer.suspender.deadline().is_none())
    }

    /// Lets a block of sound be computed. If the engine is being dropped, it cuts a cascade that takes too long.
    pub fn suspend(&self) {
        let Some(pacer) = self.pacer() else { return };
        let cause = self.switch_cascade(None);
        // SAFETY: only `lend_pacer` sets it, for a time in which it borrows that world.
        pacer.suspender.suspend(pacer.owner.as_ref().map_or(self, |it| unsafe { it.0.as_ref() }));
        self.switch_cascade(cause);
        self.budget.allow(FIRST_ALLOWANCE);
        if pacer.suspender.deadline().is_none()
            && pacer.closing_since.get_or_init(Instant::now).elapsed() > CLOSING_GRACE
        {
            self.budget.cut();
        }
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
        // In a timed block, some of it is only kept back.
        if self.budget.allowance() >= 0 {
            return true;
        }
        match self.pacer().map(|pacer| pacer.suspender.deadline()) {
            _ if self.is_replaying() => {}
            None if !self.is_suspendable() => self.budget.allow(i64::MAX),
            Some(deadline) if deadline.is_none_or(|deadline| Instant::now() >= deadline) => {
                self.suspend()
            }
            _ => self.budget.allow(ALLOWANCE),
        }
        !self.budget.is_spent()
    }

    /// Runs kernels on a budget of their own, if a cascade may be under way.
    #[inline(always)]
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
