//! The one lock under which native code runs. A thread that has it may take it again.
//!
//! It is no `Mutex`, since C takes and releases it in separate calls. A thread waits only while another loads
//! a patch, frees one, or plays a second engine.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

const SPINS: u32 = 200;
/// Yielding would not let a holder of lower priority run.
const PAUSE: Duration = Duration::from_micros(20);

const NOBODY: usize = 0;

static HOLDER: AtomicUsize = AtomicUsize::new(NOBODY);

/// An address that no other living thread has. Each message asks for it, and a `thread_local` is compiled as a call.
#[inline(always)]
fn this_thread() -> usize {
    #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
    // SAFETY: the ABI puts the thread's own address there.
    unsafe {
        let address;
        std::arch::asm!("mov {}, fs:0", out(reg) address, options(nostack, preserves_flags, readonly));
        address
    }
    #[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
    {
        thread_local!(static MARK: u8 = const { 0 });
        MARK.with(|mark| std::ptr::from_ref(mark).addr())
    }
}

#[inline(always)]
pub fn is_held() -> bool {
    HOLDER.load(Relaxed) == this_thread()
}

#[inline(always)]
pub fn try_take() -> bool {
    HOLDER.compare_exchange(NOBODY, this_thread(), Acquire, Relaxed).is_ok()
}

/// False if this thread had it already.
#[inline(always)]
pub fn take() -> bool {
    let is_new = !is_held();
    if is_new && !try_take() {
        wait();
    }
    is_new
}

#[cold]
fn wait() {
    let mut tries = 0_u32;
    while HOLDER.load(Relaxed) != NOBODY || !try_take() {
        if tries < SPINS {
            std::hint::spin_loop()
        } else {
            std::thread::sleep(PAUSE)
        }
        tries = tries.saturating_add(1);
    }
}

#[inline(always)]
pub fn release() {
    if is_held() {
        HOLDER.store(NOBODY, Release);
    }
}

/// Shows that this thread has the lock.
pub struct Guard {
    is_outermost: bool,
}

#[inline(always)]
pub fn hold() -> Guard {
    Guard { is_outermost: take() }
}

impl Drop for Guard {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_outermost {
            release();
        }
    }
}

/// State of the whole process that the lock guards.
pub struct Locked<T>(RefCell<T>);

// SAFETY: only `with` gets at it, under the lock. What it holds belongs to no thread.
unsafe impl<T> Sync for Locked<T> {}

impl<T> Locked<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// `work` must not call native code, which may come here again.
    #[inline(always)]
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let _guard = hold();
        work(&mut self.0.borrow_mut())
    }
}
