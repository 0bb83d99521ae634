//! The inlets after the first: those that pass messages on, those that store one value, and signal inlets.

use crate::abi::{
    CAtom, CClass, CInlet, CObject, CPointer, CSymbol, InletValue, Pd, Sym, atoms, common, flag,
};
use crate::symbols::{self, s_bang, s_float, s_list, s_pointer, s_signal, s_symbol};
use crate::{console, dispatch};
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

static NAME: CSymbol = CSymbol::new(c"inlet");
static mut ACTIVE_CLASS: CClass = {
    let mut class = CClass::taking_anything(&NAME, pass_on);
    class.float = pass_float_on;
    class
};
static mut PASSIVE_CLASS: CClass = {
    let mut class = CClass::taking_anything(&NAME, store);
    (class.float, class.defined) = (store_float, common::ANYTHING | common::FLOAT);
    class
};

unsafe fn add(
    owner: *mut CObject,
    class: Pd,
    target: *mut Pd,
    from: Option<Sym>,
    value: InletValue,
) -> *mut CInlet {
    let inlet =
        Box::into_raw(Box::new(CInlet { class, next: null_mut(), owner, target, from, value }));
    *CObject::inlets(owner).last().map_or(&raw mut (*owner).inlets, |last| &raw mut (*last).next) =
        inlet;
    inlet
}

pub unsafe extern "C" fn inlet_new(
    owner: *mut CObject,
    target: *mut Pd,
    from: Option<Sym>,
    to: Option<Sym>,
) -> *mut CInlet {
    // No symbol is also a scalar of 0.
    let to = to.filter(|_| from != Some(&s_signal));
    add(owner, &raw mut ACTIVE_CLASS, target, from, InletValue { to })
}

pub unsafe extern "C" fn signalinlet_new(owner: *mut CObject, scalar: f32) -> *mut CInlet {
    let inlet = inlet_new(owner, owner.cast(), Some(&s_signal), None);
    (*inlet).value.scalar = scalar;
    inlet
}

unsafe fn passive(owner: *mut CObject, from: Sym, slot: *mut c_void) -> *mut CInlet {
    add(owner, &raw mut PASSIVE_CLASS, null_mut(), Some(from), InletValue { slot })
}

pub unsafe extern "C" fn floatinlet_new(owner: *mut CObject, slot: *mut f32) -> *mut CInlet {
    passive(owner, &s_float, slot.cast())
}

pub unsafe extern "C" fn symbolinlet_new(owner: *mut CObject, slot: *mut Sym) -> *mut CInlet {
    passive(owner, &s_symbol, slot.cast())
}

pub unsafe extern "C" fn pointerinlet_new(owner: *mut CObject, slot: *mut CPointer) -> *mut CInlet {
    passive(owner, &s_pointer, slot.cast())
}

pub unsafe extern "C" fn inlet_free(inlet: *mut CInlet) {
    let owner = (*inlet).owner;
    let before = CObject::inlets(owner).find(|it| (**it).next == inlet);
    *before.map_or(&raw mut (*owner).inlets, |it| &raw mut (*it).next) = (*inlet).next;
    drop(Box::from_raw(inlet));
}

unsafe extern "C" fn pass_float_on(target: *mut Pd, value: f32) {
    let inlet = target.cast::<CInlet>();
    match (*inlet).from {
        None => dispatch::pd_float((*inlet).target, value),
        Some(from) if from == &s_signal => (*inlet).value.scalar = value,
        Some(_) => pass_on(target, Some(&s_float), 1, [CAtom::of_float(value)].as_mut_ptr()),
    }
}

unsafe extern "C" fn pass_on(
    target: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let (inlet, selector, atoms) =
        (&mut *target.cast::<CInlet>(), selector.unwrap_or(&s_list), atoms(count, first));
    let Some(from) = inlet.from else { return dispatch::send(inlet.target, selector, atoms) };
    let is_of_one_atom = |it: Sym| [&s_float, &s_symbol, &s_pointer].contains(&it);
    let is_taken = from == selector
        || from == &s_list && (selector == &s_bang || is_of_one_atom(selector))
        || selector == &s_list && (is_of_one_atom(from) || from == &s_bang && atoms.is_empty());
    match atoms.first().and_then(CAtom::float) {
        Some(value) if from == &s_signal && selector == &s_list && atoms.len() == 1 => {
            inlet.value.scalar = value
        }
        _ if from == &s_signal => forward(inlet, selector, atoms),
        _ if is_taken => dispatch::send(inlet.target, inlet.value.to.unwrap_or(&s_list), atoms),
        _ => reject(from, selector),
    }
}

/// A class with a method `fwd` gets all the messages to its signal inlets there.
unsafe fn forward(inlet: &CInlet, selector: Sym, atoms: &[CAtom]) {
    let method = symbols::intern("fwd");
    if inlet.target.as_ref().is_some_and(|class| (**class).method(method).is_some()) {
        dispatch::send(inlet.target, method, &[&[CAtom::of_symbol(selector)], atoms].concat());
    } else {
        reject(&s_signal, selector);
    }
}

unsafe extern "C" fn store_float(target: *mut Pd, value: f32) {
    let inlet = &*target.cast::<CInlet>();
    match inlet.from {
        Some(from) if from != &s_float => reject(from, &s_float),
        _ => *inlet.value.slot.cast() = value,
    }
}

unsafe extern "C" fn store(
    target: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let (inlet, selector) = (&*target.cast::<CInlet>(), selector.unwrap_or(&s_list));
    let from = inlet.from.unwrap_or(&s_float);
    let stored = match atoms(count, first) {
        _ if selector != from && selector != &s_list => None,
        [only] if from == &s_symbol => only.symbol().map(|it| *inlet.value.slot.cast() = it),
        [only] if from == &s_pointer => only.pointer().map(|it| *inlet.value.slot.cast() = *it),
        _ => None,
    };
    stored.unwrap_or_else(|| reject(from, selector));
}

fn reject(wanted: Sym, got: Sym) {
    console::error(format_args!("this inlet takes `{}`, and got `{}`", wanted.text(), got.text()));
}

/// One inlet of an object, the first included.
pub struct Inlet {
    pub target: *mut Pd,
    pub is_signal: bool,
    /// Null if it has none.
    pub scalar: *mut f32,
}

pub unsafe fn all_of(object: *mut CObject) -> impl Iterator<Item = Inlet> {
    let class = &*(*object).class;
    let offset = class.scalar_offset;
    let first = class.has(flag::FIRST_INLET).then(|| Inlet {
        target: object.cast(),
        is_signal: offset != 0,
        scalar: if offset > 0 { object.byte_add(offset as usize).cast() } else { null_mut() },
    });
    first.into_iter().chain(CObject::inlets(object).map(|inlet| Inlet {
        target: inlet.cast(),
        is_signal: (*inlet).from == Some(&s_signal),
        scalar: &raw mut (*inlet).value.scalar,
    }))
}

pub unsafe extern "C" fn obj_ninlets(object: *mut CObject) -> c_int {
    all_of(object).count() as c_int
}

pub unsafe extern "C" fn obj_nsiginlets(object: *mut CObject) -> c_int {
    all_of(object).filter(|inlet| inlet.is_signal).count() as c_int
}

pub unsafe extern "C" fn obj_issignalinlet(object: *mut CObject, index: c_int) -> c_int {
    all_of(object).nth(index as usize).is_some_and(|inlet| inlet.is_signal).into()
}

/// `index` counts only signal inlets.
pub unsafe extern "C" fn obj_findsignalscalar(object: *mut CObject, index: c_int) -> *mut f32 {
    all_of(object)
        .filter(|inlet| inlet.is_signal)
        .nth(index as usize)
        .map_or(null_mut(), |it| it.scalar)
}
