//! The table of instances, and access to the one that the calling thread has chosen.

use super::header::Header;
use super::instance::PdInstance;
use super::pending_hooks::{QueueKind, call};
use crate::guarded;
use crate::handles::Handles;
use std::cell::{Cell, RefCell};
use std::ffi::c_int;
use std::mem::ManuallyDrop;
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

/// Tells what a call of Pd's own functions may do, since externals make such calls too.
#[derive(Clone, Copy, PartialEq)]
pub enum ThreadState {
    /// It has never called libpd, and so may be an external's, which a call may be waiting for.
    Unknown,
    BetweenCalls,
    /// It has its instance locked.
    InCall,
}

thread_local! {
    pub static CHOSEN: Cell<Option<u64>> = const { Cell::new(None) };
    pub static THREAD: Cell<ThreadState> = const { Cell::new(ThreadState::Unknown) };
    /// Lines for the print hook from code that has no box, such as a destructor. It is empty between calls, and
    /// registering a destructor for it would allocate on the audio thread.
    pub static POSTED: ManuallyDrop<RefCell<Vec<String>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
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
    let work_and_post = |it: &mut PdInstance| {
        let outcome = work(it);
        POSTED.with(|lines| lines.take()).iter().for_each(|line| _ = it.post(line));
        outcome
    };
    THREAD.set(ThreadState::InCall);
    let outcome = guarded(None, || INSTANCES.with(current(), work_and_post).flatten());
    THREAD.set(ThreadState::BetweenCalls);
    outcome
}

/// For a call that cannot fail and gives nothing back.
pub fn edit_instance(change: impl FnOnce(&mut PdInstance)) {
    with_instance(|it| {
        change(it);
        Some(())
    });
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
/// libpd set one set of hooks for all instances, so an instance with none falls back on another's.
pub fn hook_owner() -> u64 {
    with_instance(|it| it.fallback_hook_owner.filter(|_| !it.pending.has_own_hooks))
        .unwrap_or_else(current)
}

/// The instance whose hooks a new one falls back on. That is the main one, unless the host has set hooks
/// on an instance with no patch, as Unity's wrapper does after a patch has failed to open.
pub fn fallback_for_new_instance() -> u64 {
    let has_hooks_for_its_patch =
        with_instance(|it| Some(it.pending.has_own_hooks && it.has_patches()));
    if has_hooks_for_its_patch == Some(false) { hook_owner() } else { *MAIN }
}

/// Empties a queue, or with `None` makes the calls that are due at once. No lock is held during a
/// hook, so it may call libpd.
pub fn call_hooks(queue: Option<QueueKind>) {
    let (handle, mut buffers) = (if queue.is_some() { hook_owner() } else { current() }, None);
    let next = |it: &mut PdInstance, buffers: &mut _| {
        it.collect_reports();
        // The fallback has hooks of its own, so it never takes a second lock.
        let fallback = it.fallback_hook_owner;
        let share = |bytes: &[u8]| INSTANCES.with(fallback?, |it| it.pending.serve_another(bytes));
        it.pending.next_call(queue, &mut it.symbols, buffers, share)
    };
    while let Some((next, hooks)) =
        guarded(None, || INSTANCES.with(handle, |it| next(it, &mut buffers)).flatten())
    {
        buffers.as_mut().and_then(|buffers| call(next, hooks, buffers));
    }
}
