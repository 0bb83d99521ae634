//! Asking for the wires of a canvas. Most libraries do so to learn whether an inlet of theirs has a signal, so a traverser
//! shows only the wires into the running box, each from an object of no class of the patch.

use super::inlets;
use crate::abi::{CClass, CInlet, CObject, COutlet, CSymbol};
use crate::frame::{self, Frame};
use crate::glist::Glist;
use crate::listing;
use crate::symbols::s_signal;
use std::ffi::{c_int, c_void};
use std::ptr::{null, null_mut};

static NAME: CSymbol = CSymbol::new(c"object");
static mut CLASS: CClass = CClass::new(&NAME);
static mut SOURCE: CObject = CObject::of_class(&raw mut CLASS);
/// One for messages, and one for signals.
static mut OUTLETS: [COutlet; 2] = [outlet(None), outlet(Some(&s_signal))];

const fn outlet(selector: Option<crate::abi::Sym>) -> COutlet {
    COutlet {
        owner: &raw mut SOURCE,
        next: null_mut(),
        connections: null_mut(),
        selector,
        instance: null(),
        index: 0,
    }
}

/// `t_linetraverser`.
#[repr(C)]
pub struct Traverser {
    glist: *const Glist,
    source: *mut CObject,
    outlet_count: c_int,
    outlet_index: c_int,
    target: *mut CObject,
    outlet: *mut COutlet,
    inlet: *mut CInlet,
    inlet_count: c_int,
    inlet_index: c_int,
    coordinates: [c_int; 12],
    next_wire: *mut c_void,
    /// Here, how many wires have been shown.
    position: c_int,
}

pub unsafe extern "C" fn linetraverser_start(traverser: *mut Traverser, glist: *const Glist) {
    traverser.write_bytes(0, 1);
    (*traverser).glist = glist;
}

/// Null when there are no more.
pub unsafe extern "C" fn linetraverser_next(traverser: &mut Traverser) -> *mut c_void {
    let found = frame::with(|frame| {
        let canvas = frame.cx.canvas();
        let (boxes, wires) = (canvas.boxes.borrow(), canvas.connections.borrow());
        let mut own = wires.iter().filter(|wire| boxes.get(wire.to) == Some(&frame.cx.node.id));
        let wire = own.nth(traverser.position as usize)?;
        traverser.position += 1;
        (traverser.source, traverser.outlet_count, traverser.outlet_index) =
            (&raw mut SOURCE, 1, 0);
        traverser.outlet = &raw mut OUTLETS[usize::from(wire.is_signal)];
        (traverser.target, traverser.inlet_index) =
            (frame.instance.object.get(), wire.inlet as c_int);
        traverser.inlet_count = frame.cx.node.shape().inlets.len() as c_int;
        Some(traverser.outlet.cast())
    });
    found.flatten().unwrap_or(null_mut())
}

/// Only a box that walks its canvas is shown the wires from an outlet, since other boxes do not expect a proxy at the far end.
/// A wire's address is one more than its number in the listing.
pub unsafe extern "C" fn obj_starttraverseoutlet(
    object: *mut CObject,
    outlet: *mut *mut COutlet,
    index: c_int,
) -> *mut c_void {
    *outlet = CObject::outlets(object).nth(index as usize).unwrap_or(null_mut());
    let first = |frame: &Frame| {
        frame.instance.walks.get().then(|| listing::first_wire(frame, object, index as usize))?
    };
    frame::with(first).flatten().map_or(null_mut(), address_of)
}

fn wire_end(wire: usize) -> Option<(*mut CObject, usize)> {
    frame::with(|frame| listing::wire_end(frame, wire))?
}

fn address_of(wire: usize) -> *mut c_void {
    wire_end(wire).map_or(null_mut(), |_| std::ptr::without_provenance_mut(wire + 1))
}

pub unsafe extern "C" fn obj_nexttraverseoutlet(
    wire: *mut c_void,
    target: *mut *mut CObject,
    inlet: *mut *mut CInlet,
    index: *mut c_int,
) -> *mut c_void {
    let (object, number) = wire_end(wire.addr().wrapping_sub(1)).unwrap_or((&raw mut SOURCE, 0));
    let receiver = inlets::all_of(object).nth(number).map(|it| it.target.cast::<CInlet>());
    let receiver = receiver.filter(|it| it.cast() != object).unwrap_or(null_mut());
    (*target, *inlet, *index) = (object, receiver, number as c_int);
    address_of(wire.addr())
}
