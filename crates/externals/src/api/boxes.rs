//! Finding, moving and deleting the boxes of a canvas.

use crate::abi::{CAtom, CObject, Sym};
use crate::frame::{self, Frame, Phase};
use crate::glist::Glist;
use crate::{boundary, console, listing, symbols};
use std::ffi::{c_int, c_short};
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// The running box's own patch. Any others that are open are not listed.
pub extern "C" fn pd_getcanvaslist() -> *const Glist {
    let outermost = |frame: &Frame| {
        listing::begin_walking(frame);
        std::iter::successors(Some(&frame.instance.glist), |it| it.parent.as_ref())
            .last()
            .map(Arc::as_ptr)
    };
    frame::with(outermost).flatten().unwrap_or(null())
}

/// As in Pd, the number of boxes if it is not among them.
pub unsafe extern "C" fn glist_getindex(glist: &Glist, object: *mut CObject) -> c_int {
    let node_of = |it| frame::with(|frame| listing::node_of(frame, it).map(|node| node.id))?;
    let wanted = node_of(object);
    let is_other =
        |it: &*mut CObject| *it != object && (wanted.is_none() || node_of(*it) != wanted);
    glist.boxes().take_while(is_other).count() as c_int
}

pub extern "C" fn glist_delete(_: *const Glist, object: *mut CObject) {
    let deleted = frame::with(|frame| {
        let node = listing::node_of(frame, object).filter(|_| !frame.is_in_signal_code())?;
        (frame.phase != Phase::Repeat).then(|| frame.call_patch(node, |cx| cx.delete_box()));
        Some(())
    });
    if deleted.flatten().is_none() {
        console::error("it cannot delete that box from here");
    }
}

/// Only externals see the new place.
pub extern "C" fn gobj_displace(object: &mut CObject, _: *const Glist, right: c_int, down: c_int) {
    object.x = object.x.wrapping_add(right as c_short);
    object.y = object.y.wrapping_add(down as c_short);
}

/// Opens a patch as `pd open` does. Pd gives its canvas, and this gives null.
pub unsafe extern "C" fn glob_evalfile(_: *mut CObject, file: Sym, folder: Sym) -> *mut Glist {
    let place = [file, folder].map(CAtom::of_symbol);
    boundary::send_by_name(symbols::intern("pd"), symbols::intern("open"), &place);
    null_mut()
}
