//! The box on whose behalf native code is running. Pd's functions take no context, so it is kept here.

use crate::instance::{Instance, Owner};
use crate::lock;
use crate::patch_state::PatchState;
use santoor_runtime::prelude::NodeContext;
use std::cell::Cell;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

#[derive(Clone, Copy, PartialEq)]
pub enum Phase {
    /// A library's setup function.
    Setup,
    Constructor,
    Method,
    /// A call whose messages and remarks the playing patch has had already.
    Repeat,
    /// A `dsp` method, or the routines that it added. What these send has to wait.
    DspMethod,
    Perform,
}

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub cx: NodeContext<'a>,
    pub patch: &'a PatchState,
    pub instance: &'a Arc<Instance>,
    pub phase: Phase,
}

impl<'a> Frame<'a> {
    /// `None` unless the instance is in this frame's patch.
    pub fn on_behalf_of(&self, instance: &'a Arc<Instance>) -> Option<Self> {
        let place = instance.place.get().filter(|place| place.patch == self.patch.id())?;
        Some(Self {
            cx: NodeContext { node: self.cx.world.node(place.node)?, ..self.cx },
            instance,
            ..*self
        })
    }
}

/// That of the thread that has the lock.
static CURRENT: AtomicPtr<()> = AtomicPtr::new(null_mut());

thread_local! {
    /// The frame of a thread that has let go of the lock in the middle of a call.
    static SET_ASIDE: Cell<*mut ()> = const { Cell::new(null_mut()) };
}

/// `None` in a destructor, in an external's own thread, and in a host's call.
#[inline(always)]
pub fn with<T>(work: impl FnOnce(&Frame) -> T) -> Option<T> {
    // SAFETY: `run_as` keeps the frame alive for as long as it is current.
    lock::is_held().then(|| unsafe { CURRENT.load(Relaxed).cast::<Frame>().as_ref() })?.map(work)
}

/// The lock must be held.
#[inline(always)]
pub fn run_as<T>(frame: Option<&Frame>, work: impl FnOnce() -> T) -> T {
    struct Restore(*mut ());
    impl Drop for Restore {
        #[inline(always)]
        fn drop(&mut self) {
            CURRENT.store(self.0, Relaxed);
        }
    }
    let _outer = Restore(CURRENT.load(Relaxed));
    CURRENT.store(frame.map_or(null_mut(), |it| std::ptr::from_ref(it).cast_mut().cast()), Relaxed);
    work()
}

/// Before C code gives the lock to another thread, which must not find this one's frame.
pub fn set_aside() {
    SET_ASIDE.set(CURRENT.swap(null_mut(), Relaxed));
}

/// Once C code has got the lock.
pub fn take_up() {
    CURRENT.store(SET_ASIDE.replace(null_mut()), Relaxed);
}

/// Whom a new binding, clock or socket belongs to.
pub fn owner() -> Owner {
    Owner(with(|frame| (frame.phase != Phase::Setup).then(|| frame.instance.clone())).flatten())
}
