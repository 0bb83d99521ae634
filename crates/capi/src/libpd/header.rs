//! What a pointer to an instance leads to. Hosts such as libpd-rs read Pd's own fields through it.

use crate::handles::SLOTS;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize};

/// Laid out as Pd's `t_pdinstance`. The fields that santoor does not keep are zero.
#[repr(C)]
pub struct Header {
    /// The bits of the logical time, in Pd's units.
    time: AtomicU64,
    lists: [usize; 3],
    number: AtomicI32,
    /// Seven pointers, twelve symbols and a flag.
    rest: [usize; 44],
    /// 0 while it is free.
    handle: AtomicU64,
}

/// Never freed, so that a stale pointer is refused and not followed.
static HEADERS: [Header; SLOTS] = [const {
    Header {
        time: AtomicU64::new(0),
        lists: [0; 3],
        number: AtomicI32::new(0),
        rest: [0; 44],
        handle: AtomicU64::new(0),
    }
}; SLOTS];

/// Headers are given out in turn, so that a freed one stays unused for as long as it can.
static NEXT: AtomicUsize = AtomicUsize::new(0);

impl Header {
    /// The first has the number 0, as the main instance must.
    pub fn claim(handle: u64) -> Option<&'static Self> {
        let first = NEXT.fetch_add(1, Relaxed);
        let is_claimed =
            |&at: &usize| HEADERS[at].handle.compare_exchange(0, handle, Relaxed, Relaxed).is_ok();
        let number = (first..first + SLOTS).map(|at| at % SLOTS).find(is_claimed)?;
        HEADERS[number].number.store(number as i32, Relaxed);
        HEADERS[number].set_time(0.0);
        Some(&HEADERS[number])
    }

    pub fn release(&self) {
        self.handle.store(0, Relaxed);
    }

    pub fn set_time(&self, time: f64) {
        self.time.store(time.to_bits(), Relaxed);
    }

    pub fn pointer(&'static self) -> *mut c_void {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    /// 0 unless it points to a live instance.
    pub fn handle_at(pointer: *mut c_void) -> u64 {
        let index = pointer.addr().wrapping_sub(HEADERS.as_ptr().addr()) / size_of::<Self>();
        let header = HEADERS.get(index).filter(|header| header.pointer() == pointer);
        header.map_or(0, |header| header.handle.load(Relaxed))
    }
}
