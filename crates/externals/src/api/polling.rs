//! Sockets that are watched for an external, and the lock as its own threads take it.

use crate::frame;
use crate::instance::Owner;
use crate::lock::{self, Locked};
use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone)]
pub struct Watch {
    pub descriptor: c_int,
    pub function: unsafe extern "C" fn(*mut c_void, c_int),
    pub data: *mut c_void,
    pub owner: Owner,
}

static WATCHES: Locked<Vec<Watch>> = Locked::new(Vec::new());
static HAS_ANY: AtomicBool = AtomicBool::new(false);

pub extern "C" fn sys_addpollfn(
    descriptor: c_int,
    function: unsafe extern "C" fn(*mut c_void, c_int),
    data: *mut c_void,
) {
    WATCHES.with(|all| {
        all.push(Watch { descriptor, function, data, owner: frame::owner() });
        HAS_ANY.store(true, Relaxed);
    });
}

pub extern "C" fn sys_rmpollfn(descriptor: c_int) {
    WATCHES.with(|all| {
        all.retain(|watch| watch.descriptor != descriptor);
        HAS_ANY.store(!all.is_empty(), Relaxed);
    });
}

#[inline]
pub fn has_any() -> bool {
    HAS_ANY.load(Relaxed)
}

/// The descriptors of this patch that have something to read.
pub fn ready(patch: u64) -> Vec<c_int> {
    let mut asked = WATCHES.with(|all| {
        let own = all.iter().filter(|watch| watch.owner.serves(patch));
        Vec::from_iter(own.map(|it| libc::pollfd {
            fd: it.descriptor,
            events: libc::POLLIN,
            revents: 0,
        }))
    });
    // SAFETY: it is given the length of the list.
    unsafe { libc::poll(asked.as_mut_ptr(), asked.len() as _, 0) };
    asked.iter().filter(|it| it.revents & !libc::POLLNVAL != 0).map(|it| it.fd).collect()
}

/// `None` if an earlier function has removed it.
pub fn watch_of(descriptor: c_int) -> Option<Watch> {
    WATCHES.with(|all| all.iter().find(|watch| watch.descriptor == descriptor).cloned())
}

thread_local! {
    /// How often C code has asked for the lock while this thread had it.
    static NESTING: Cell<u32> = const { Cell::new(0) };
}

pub extern "C" fn sys_lock() {
    if lock::take() { frame::take_up() } else { NESTING.set(NESTING.get().saturating_add(1)) }
}

/// A destructor may call this while it waits for its thread.
pub extern "C" fn sys_unlock() {
    if NESTING.replace(NESTING.get().saturating_sub(1)) == 0 && lock::is_held() {
        frame::set_aside();
        lock::release();
    }
}

/// 0 if it has got the lock.
pub extern "C" fn sys_trylock() -> c_int {
    lock::try_take().then(frame::take_up).map_or(libc::EBUSY, |()| 0)
}
