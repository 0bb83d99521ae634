//! What libpd's interface needs of this crate.

use crate::api::bindings;
use crate::boxes;
use crate::frame::{Frame, Phase};
use crate::patch_state::PatchState;
use crate::symbols;
use santoor_runtime::prelude::NodeContext;
use std::ffi::c_void;

/// Runs a host's call on behalf of a patch. The symbols then show its receivers, and it knows the host's bindings.
pub fn enter(cx: &NodeContext, work: &mut dyn FnMut()) {
    let patch = PatchState::of(cx);
    let Ok(instance) = boxes::libraries_instance(cx, patch) else { return };
    let frame = Frame { cx: *cx, patch, instance, phase: Phase::Method };
    frame.enter(|| {
        bindings::update_receivers(&frame);
        work();
    });
}

/// The `t_symbol` that `gensym` gives.
pub fn symbol(text: &str) -> *const c_void {
    std::ptr::from_ref(symbols::intern(text)).cast()
}
