//! Outlets, by which an external's messages enter the patch.

use crate::abi::{CAtom, CObject, COutlet, CPointer, Sym, atoms};
use crate::boundary::send_now_or_later;
use crate::frame::{self, Frame, Phase};
use crate::instance::{Instance, StoredMessage};
use crate::mailbox::Request;
use crate::symbols::{s_, s_bang, s_float, s_list, s_pointer, s_signal, s_symbol};
use santoor_runtime::prelude::MessageContext;
use std::ffi::c_int;
use std::ptr::{null, null_mut};
use std::sync::Arc;

pub unsafe extern "C" fn outlet_new(owner: *mut CObject, selector: Option<Sym>) -> *mut COutlet {
    let outlet = COutlet {
        owner,
        next: null_mut(),
        connections: null_mut(),
        selector,
        instance: null(),
        index: 0,
    };
    let outlet = Box::into_raw(Box::new(outlet));
    *CObject::outlets(owner)
        .last()
        .map_or(&raw mut (*owner).outlets, |last| &raw mut (*last).next) = outlet;
    outlet
}

pub unsafe extern "C" fn outlet_free(outlet: *mut COutlet) {
    let owner = (*outlet).owner;
    let before = CObject::outlets(owner).find(|it| (**it).next == outlet);
    *before.map_or(&raw mut (*owner).outlets, |it| &raw mut (*it).next) = (*outlet).next;
    drop(Box::from_raw(outlet));
}

pub extern "C" fn outlet_getsymbol(outlet: &COutlet) -> Option<Sym> {
    outlet.selector
}

/// Runs `send` if the outlet's own box is in a method, as it nearly always is.
#[inline(always)]
unsafe fn send_directly(
    outlet: *const COutlet,
    send: impl FnOnce(&Frame, &mut MessageContext, usize),
) -> bool {
    let is_sent = frame::with(|frame| {
        let is_own = frame.phase == Phase::Method
            && (*outlet).instance == Arc::as_ptr(frame.instance).cast();
        if is_own {
            frame.call_patch(frame.cx.node, |cx| send(frame, cx, (*outlet).index));
        }
        is_own
    });
    is_sent == Some(true)
}

#[inline(never)]
unsafe fn send_otherwise(outlet: *const COutlet, selector: Sym, atoms: &[CAtom]) {
    let (address, index) = ((*outlet).instance.cast::<Instance>(), (*outlet).index);
    if address.is_null() {
        return;
    }
    Arc::increment_strong_count(address);
    let instance = Arc::from_raw(address);
    send_now_or_later(
        |frame| send_from(frame, &instance, index, selector, atoms),
        || Request::Outlet(instance.clone(), index, StoredMessage::new(selector, atoms)),
    );
}

/// For the outlet of any box. One in another version of the patch sends nothing.
pub unsafe fn send_from(
    frame: &Frame,
    instance: &Arc<Instance>,
    outlet: usize,
    selector: Sym,
    atoms: &[CAtom],
) {
    if let Some(sender) = frame.on_behalf_of(instance) {
        frame.call_patch(sender.cx.node, |cx| {
            frame.with_message(selector, atoms, |message| cx.send(outlet, message))
        });
    }
}

pub unsafe extern "C" fn outlet_bang(outlet: *const COutlet) {
    if !send_directly(outlet, |_, cx, index| cx.send_bang(index)) {
        send_otherwise(outlet, &s_bang, &[]);
    }
}

pub unsafe extern "C" fn outlet_float(outlet: *const COutlet, value: f32) {
    if !send_directly(outlet, |_, cx, index| cx.send_float(index, value)) {
        send_otherwise(outlet, &s_float, &[CAtom::of_float(value)]);
    }
}

pub unsafe extern "C" fn outlet_symbol(outlet: *const COutlet, symbol: Option<Sym>) {
    let symbol = symbol.unwrap_or(&s_);
    if !send_directly(outlet, |frame, cx, index| cx.send_symbol(index, frame.symbol(symbol))) {
        send_otherwise(outlet, &s_symbol, &[CAtom::of_symbol(symbol)]);
    }
}

pub unsafe extern "C" fn outlet_pointer(outlet: *const COutlet, pointer: *mut CPointer) {
    send_otherwise(outlet, &s_pointer, &[CAtom::of_pointer(pointer)]);
}

pub unsafe extern "C" fn outlet_list(
    outlet: *const COutlet,
    _: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    outlet_anything(outlet, None, count, first);
}

pub unsafe extern "C" fn outlet_anything(
    outlet: *const COutlet,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let (selector, atoms) = (selector.unwrap_or(&s_list), atoms(count, first));
    if !send_directly(outlet, |frame, cx, index| {
        frame.with_message(selector, atoms, |it| cx.send(index, it))
    }) {
        send_otherwise(outlet, selector, atoms);
    }
}

/// Whether each outlet of an object carries a signal.
pub unsafe fn kinds_of(object: *const CObject) -> impl Iterator<Item = bool> {
    CObject::outlets(object).map(|outlet| (*outlet).selector == Some(&s_signal))
}

pub unsafe extern "C" fn obj_noutlets(object: *const CObject) -> c_int {
    kinds_of(object).count() as c_int
}

pub unsafe extern "C" fn obj_nsigoutlets(object: *const CObject) -> c_int {
    kinds_of(object).filter(|is_signal| *is_signal).count() as c_int
}

pub unsafe extern "C" fn obj_issignaloutlet(object: *const CObject, index: c_int) -> c_int {
    kinds_of(object).nth(index as usize).unwrap_or(false).into()
}
