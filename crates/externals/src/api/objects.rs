//! Making and freeing a C object, and finding its methods.

use super::binbufs::binbuf_free;
use super::inlets::inlet_free;
use super::outlets::outlet_free;
use crate::abi::{CAtom, CClass, CObject, CSymbol, Function, Pd, Sym, atoms, flag};
use crate::instance::StoredMessage;
use crate::lock::Locked;
use crate::symbols::s_list;
use crate::{console, dispatch, frame};
use std::ffi::c_int;
use std::mem::transmute;
use std::ptr::null_mut;

static MAKER_NAME: CSymbol = CSymbol::new(c"objectmaker");
static mut MAKER_CLASS: CClass = CClass::taking_anything(&MAKER_NAME, make);
/// It makes the externals that the patch has loaded, outside any box.
#[unsafe(no_mangle)]
static mut pd_objectmaker: Pd = &raw mut MAKER_CLASS;
static NEWEST: Locked<*mut Pd> = Locked::new(null_mut());

pub unsafe extern "C" fn pd_new(class: *mut CClass) -> *mut Pd {
    let Some(size) = class.as_ref().map(|it| it.size) else { return null_mut() };
    let least = if (*class).has(flag::PATCHABLE) { size_of::<CObject>() } else { size_of::<Pd>() };
    let object = libc::calloc(size.max(least), 1).cast::<Pd>();
    object.as_mut().into_iter().for_each(|start| *start = class);
    object
}

pub unsafe extern "C" fn pd_free(target: *mut Pd) {
    let class = &**target;
    class.free.inspect(|free| free(target));
    if let Some(object) = pd_checkobject(target).as_mut().map(std::ptr::from_mut) {
        free_ports(object);
        binbuf_free((*object).binbuf.cast());
    }
    libc::free(target.cast());
}

/// Each port is told this address, since a caller with `&mut` must not have the object changed through another.
pub unsafe fn free_ports(object: *mut CObject) {
    while let Some(outlet) = CObject::outlets(object).next() {
        (*outlet).owner = object;
        outlet_free(outlet);
    }
    while let Some(inlet) = CObject::inlets(object).next() {
        (*inlet).owner = object;
        inlet_free(inlet);
    }
}

pub unsafe extern "C" fn pd_checkobject(target: *mut Pd) -> *mut CObject {
    if (**target).has(flag::PATCHABLE) { target.cast() } else { null_mut() }
}

pub fn is_maker(target: *const Pd) -> bool {
    target == &raw const pd_objectmaker
}

pub extern "C" fn nullfn() {}

pub unsafe extern "C" fn zgetfn(target: *const Pd, selector: Sym) -> Option<Function> {
    type Constructor = unsafe extern "C" fn(Sym, c_int, *const CAtom) -> *mut Pd;
    if *target != &raw mut MAKER_CLASS {
        return Some((**target).method(selector)?.function);
    }
    frame::with(|frame| {
        let is_own = || frame.cx.world.registry.precedence(&selector.text()).is_some();
        let own = || is_own().then(|| transmute::<Constructor, Function>(ask_for_own_class));
        frame.patch.constructor(selector.entry().hash).map(|it| it.function).or_else(own)
    })?
}

/// What `zgetfn` gives for one of santoor's classes. If an external's constructor returns this result, its box gets that class.
unsafe extern "C" fn ask_for_own_class(name: Sym, count: c_int, first: *const CAtom) -> *mut Pd {
    static NAME: CSymbol = CSymbol::new(c"substitute");
    static mut CLASS: CClass = CClass::new(&NAME);
    static mut SUBSTITUTE: Pd = &raw mut CLASS;
    let text = StoredMessage::new(name, atoms(count, first));
    frame::with(|frame| frame.patch.substitute.replace(Some(text)));
    &raw mut SUBSTITUTE
}

pub unsafe extern "C" fn getfn(target: *const Pd, selector: Sym) -> Function {
    zgetfn(target, selector).unwrap_or_else(|| {
        console::error(format_args!(
            "{} has no method for `{}`",
            (**target).name.text(),
            selector.text()
        ));
        nullfn
    })
}

unsafe extern "C" fn make(_: *mut Pd, name: Option<Sym>, count: c_int, first: *const CAtom) {
    let name = name.unwrap_or(&s_list);
    let constructor = frame::with(|frame| frame.patch.constructor(name.entry().hash)).flatten();
    if constructor.is_none() {
        console::error(format_args!(
            "an external can make only externals that are loaded, and `{}` is none",
            name.text()
        ));
    }
    let made = constructor.and_then(|it| dispatch::call(&it, None, name, atoms(count, first)));
    NEWEST.with(|newest| *newest = made.unwrap_or(null_mut()));
}

pub extern "C" fn pd_newest() -> *mut Pd {
    NEWEST.with(|newest| *newest)
}
