//! Runs one event inside the panic guard.

use crate::model::{Node, NodeContext, World};
use std::panic::{AssertUnwindSafe, catch_unwind};

impl World {
    /// Adds one block's work to the budget, for a host that may send many with no block between.
    pub fn begin_call(&self) {
        self.budget.refill();
    }

    /// Runs one event and all that follows from it. False if that had to be cut off.
    #[inline]
    pub fn cascade(&self, cause: &Node, event: impl FnOnce()) -> bool {
        self.sends.begin_cascade();
        let outer = self.switch_cascade(Some(cause.id));
        let is_whole = self.guarded(cause, event);
        self.switch_cascade(outer);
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
