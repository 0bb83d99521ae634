//! The box on whose behalf native code is running. Pd's functions take no context, so the thread remembers it.

use crate::instance::{Instance, Owner};
use crate::patch_state::PatchState;
use santoor_runtime::prelude::NodeContext;
use std::cell::Cell;
use std::sync::Arc;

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

thread_local! {
    static CURRENT: Cell<*const ()> = const { Cell::new(std::ptr::null()) };
}

/// `None` in a destructor, in an external's own thread, and in a host's call.
#[inline(always)]
pub fn with<T>(work: impl FnOnce(&Frame) -> T) -> Option<T> {
    // SAFETY: `run_as` keeps the frame alive for as long as it is current.
    unsafe { CURRENT.get().cast::<Frame>().as_ref() }.map(work)
}

#[inline(always)]
pub fn run_as<T>(frame: Option<&Frame>, work: impl FnOnce() -> T) -> T {
    struct Restore(*const ());
    impl Drop for Restore {
        #[inline(always)]
        fn drop(&mut self) {
            CURRENT.set(self.0);
        }
    }
    let _outer = Restore(
        CURRENT.replace(frame.map_or(std::ptr::null(), |it| std::ptr::from_ref(it).cast())),
    );
    work()
}

/// Whom a new binding, clock or socket belongs to.
pub fn owner() -> Owner {
    Owner(with(|frame| (frame.phase != Phase::Setup).then(|| frame.instance.clone())).flatten())
}
