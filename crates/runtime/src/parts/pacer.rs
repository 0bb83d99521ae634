//! What lets a live patch's messages give way to its sound.
#![allow(unsafe_code)]

use super::budget::Budget;
use santoor_platform::clock::Instant;
use santoor_platform::coroutine::Suspender;
use santoor_platform::worker::Worker;
use std::cell::OnceCell;
use std::ptr::NonNull;

/// It passes from each version of a patch to the next. `T` is the patch.
pub struct Pacer<T> {
    pub(crate) suspender: Suspender<T>,
    pub(crate) worker: Worker,
    /// Kernels run in the middle of a suspended cascade, and must leave its budget as it is.
    pub(crate) kernel_budget: Budget,
    /// When the engine began to be dropped.
    pub(crate) closing_since: OnceCell<Instant>,
    /// The playing patch, while another has borrowed its pacer.
    pub(crate) owner: Option<Owner<T>>,
}

pub(crate) struct Owner<T>(pub NonNull<T>);

// SAFETY: it is held only while that patch is borrowed, and so moves between threads with it.
unsafe impl<T> Send for Owner<T> {}
