//! Runs one event inside the panic guard, and times it for a profile.

use crate::model::{Node, NodeContext, World};
use crate::parts::telemetry::Place;
use santoor_platform::clock::Instant;
use std::panic::{AssertUnwindSafe, catch_unwind};

impl World {
    /// Adds one block's work to the budget, for a host that may send many with no block between.
    pub fn begin_call(&self) {
        self.budget.refill();
    }

    /// Decides whether the block of that number is timed. `None` if there is no telemetry request.
    #[inline]
    pub fn begin_telemetry(&self, count: u64) -> Option<Instant> {
        let (telemetry, is_timing) = (&self.telemetry, self.telemetry.times_block(count));
        if telemetry.is_timing.replace(is_timing) != is_timing {
            self.budget.divert_sends(is_timing);
        }
        telemetry.is_on.get().then(Instant::now)
    }

    /// In a timed block, charges `work` to this box, but for what it passes on to others.
    pub(crate) fn charged_to(&self, node: &Node, work: impl FnOnce()) {
        let outer = self.switch_box(node);
        work();
        outer.and_then(|outer| self.telemetry.switch_box(outer, self.budget.allowance()));
    }

    pub(crate) fn switch_box(&self, node: &Node) -> Option<Place> {
        self.telemetry.switch_box((node.id, node.canvas), self.budget.allowance())
    }

    /// Runs one event and all that follows from it. False if that had to be cut off.
    #[inline]
    pub fn cascade(&self, cause: &Node, event: impl FnOnce()) -> bool {
        self.sends.begin_cascade();
        let outer = self.telemetry.switch_cascade(Some((cause.id, cause.canvas)));
        let is_whole = self.guarded(cause, event);
        self.telemetry.switch_cascade(outer);
        is_whole
    }

    /// The same, with nothing charged to `cause`.
    #[inline]
    pub fn guarded(&self, cause: &Node, event: impl FnOnce()) -> bool {
        let panicked = catch_unwind(AssertUnwindSafe(event)).is_err();
        if panicked {
            self.report_panic(cause);
        }
        !(self.budget.end_cascade() || panicked)
    }

    #[cold]
    pub fn report_panic(&self, cause: &Node) {
        self.status.panics.update(|count| count.saturating_add(1));
        NodeContext { world: self, node: cause }
            .error("santoor met a bug of its own here; please report it");
    }
}
