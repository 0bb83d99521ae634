//! The table of instances, and access to the one that the calling thread has chosen.

use super::header::Header;
use super::instance::PdInstance;
use super::pending_hooks::{QueueKind, call};
use crate::guarded;
use crate::handles::Handles;
use std::cell::Cell;
use std::ffi::c_int;
use std::sync::LazyLock;

pub static INSTANCES: Handles<PdInstance> = Handles::new();
pub static MAIN: LazyLock<u64> = LazyLock::new(|| {
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> c_int;
    }
    // libpd has no call that ends the main instance, and a recording must be finished.
    extern "C" fn close_main() {
        guarded((), || drop(INSTANCES.try_with(*MAIN, PdInstance::close_all)));
    }
    atexit(close_main);
    let handle = add_instance().unwrap_or(0);
    INSTANCES.with(handle, |it| it.pending.has_own_hooks = true);
    handle
});

thread_local! {
    pub static CHOSEN: Cell<Option<u64>> = const { Cell::new(None) };
}

pub fn add_instance() -> Option<u64> {
    let handle = INSTANCES.add(PdInstance::new())?;
    INSTANCES.with(handle, |it| it.header = Header::claim(handle));
    Some(handle)
}

pub fn current() -> u64 {
    CHOSEN.get().unwrap_or_else(|| *MAIN)
}

/// For a call that makes the patch send and print nothing.
pub fn with_instance<T>(work: impl FnOnce(&mut PdInstance) -> Option<T>) -> Option<T> {
    guarded(None, || INSTANCES.with(current(), work).flatten())
}

/// For a call that cannot fail and gives nothing back.
pub fn edit_instance(change: impl FnOnce(&mut PdInstance)) {
    guarded(None, || INSTANCES.with(current(), change));
}

/// For a call that may make the patch send or print.
pub fn with_instance_then_hooks<T>(work: impl FnOnce(&mut PdInstance) -> Option<T>) -> Option<T> {
    let outcome = with_instance(work);
    call_hooks(None);
    outcome
}

pub fn status(outcome: Option<()>) -> c_int {
    if outcome.is_some() { 0 } else { -1 }
}

/// The instance whose hooks and queues serve the current one. Hosts that were written for older releases of
/// libpd set one set of hooks for all instances, so an instance with none uses those of the main one.
pub fn hook_owner() -> u64 {
    let owner = |it: &mut PdInstance| {
        if it.pending.has_own_hooks { Some(current()) } else { it.hook_lender }
    };
    with_instance(owner).unwrap_or(*MAIN)
}

/// Such a host sets its hooks on whichever instance is current before it makes its own. After a patch
/// has failed to open, that is one which it has left behind, and the main one's hooks are out of date.
pub fn hook_lender_for_next() -> Option<u64> {
    with_instance(|it| match it.pending.has_own_hooks {
        true => Some(current()).filter(|_| !it.has_patches()),
        false => it.hook_lender,
    })
}

/// Empties a queue, or with `None` makes the calls that are due at once. No lock is held during a
/// hook, so it may call libpd.
pub fn call_hooks(queue: Option<QueueKind>) {
    let (handle, mut buffers) = (if queue.is_some() { hook_owner() } else { current() }, None);
    // A lender has hooks of its own, so it never takes a second lock.
    let share =
        |lender: u64, bytes: &[u8]| INSTANCES.with(lender, |it| it.pending.serve_another(bytes));
    let next = |it: &mut PdInstance, buffers: &mut _| {
        it.collect_reports();
        let lender = it.hook_lender.unwrap_or(*MAIN);
        it.pending.next_call(queue, &mut it.symbols, buffers, |bytes: &[u8]| share(lender, bytes))
    };
    while let Some((next, hooks)) =
        guarded(None, || INSTANCES.with(handle, |it| next(it, &mut buffers)).flatten())
    {
        buffers.as_mut().and_then(|buffers| call(next, hooks, buffers));
    }
}
