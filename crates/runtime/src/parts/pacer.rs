//! What lets a live patch's messages give way to its sound.

use super::budget::Budget;
use santoor_platform::clock::Instant;
use santoor_platform::coroutine::Suspender;
use santoor_platform::worker::Worker;
use std::cell::OnceCell;

/// It passes from each version of a patch to the next. `T` is the patch.
pub struct Pacer<T> {
    pub(crate) suspender: Suspender<T>,
    pub(crate) worker: Worker,
    /// Kernels run in the middle of a suspended cascade, and must leave its budget as it is.
    pub(crate) kernel_budget: Budget,
    /// When the engine began to be dropped.
    pub(crate) closing_since: OnceCell<Instant>,
}
