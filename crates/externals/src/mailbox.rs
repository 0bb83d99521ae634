//! What native code asks for where its patch cannot act on it, as from a thread of its own.
//! The patch takes it out at the start of its next block.

use crate::abi::Sym;
use crate::instance::{Clock, Instance, Owner, StoredMessage};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

/// Later ones are dropped, so that a thread cannot fill the memory while no patch plays.
pub const MAX_REQUESTS: usize = 1 << 16;

pub enum Request {
    Outlet(Arc<Instance>, usize, StoredMessage),
    Name(Owner, Sym, StoredMessage),
    Clock(Arc<Clock>, ClockChange),
}

#[derive(Clone, Copy)]
pub enum ClockChange {
    /// In the clock's own units.
    Delay(f64),
    /// In its object's logical time.
    Set(f64),
    Unset,
}

/// It has a lock of its own, since native code may be waiting for the thread that posts.
static REQUESTS: Mutex<Vec<Request>> = Mutex::new(Vec::new());
static HAS_ANY: AtomicBool = AtomicBool::new(false);

pub fn post(request: Request) {
    let mut requests = REQUESTS.lock().unwrap_or_else(PoisonError::into_inner);
    if requests.len() < MAX_REQUESTS {
        requests.push(request);
    }
    HAS_ANY.store(true, Relaxed);
}

#[inline]
pub fn has_any() -> bool {
    HAS_ANY.load(Relaxed)
}

/// Those for this patch, oldest first. The caller must have the lock of native code.
pub fn take(patch: u64) -> Vec<Request> {
    let mut requests = REQUESTS.lock().unwrap_or_else(PoisonError::into_inner);
    let taken = requests.extract_if(.., |request| match request {
        Request::Outlet(instance, ..) => instance.place.get().is_none_or(|it| it.patch == patch),
        Request::Name(owner, ..) => owner.serves(patch),
        Request::Clock(clock, _) => clock.owner.borrow().serves(patch),
    });
    let taken = taken.collect();
    HAS_ANY.store(!requests.is_empty(), Relaxed);
    taken
}
