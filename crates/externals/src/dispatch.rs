//! Messages to a C object: which of its methods gets one, and with what arguments.

use crate::abi::{
    CAtom, CClass, CMethod, CObject, CPointer, Function, ListMethod, MAX_ARGUMENTS, Pd, Sym, atoms,
    common, flag, kind,
};
use crate::console;
use crate::symbols::{s_, s_bang, s_float, s_list, s_pointer, s_symbol};
use std::ffi::c_int;
use std::mem::transmute;
use std::ptr::{null, null_mut};

impl CClass {
    /// It has no method yet.
    pub const fn new(name: Sym) -> Self {
        Self {
            name,
            help_name: name,
            folder: None,
            size: size_of::<Pd>(),
            first_method: null(),
            method_count: 0,
            free: None,
            bang: fallback_bang,
            pointer: fallback_pointer,
            float: fallback_float,
            symbol: fallback_symbol,
            list: fallback_list,
            anything: reject,
            widget: null(),
            parent_widget: null(),
            save: None,
            properties: None,
            next: null_mut(),
            scalar_offset: 0,
            flags: 0,
            free_class: None,
            defined: 0,
            methods: Vec::new(),
        }
    }

    /// One of ours, whose every message goes to one function.
    pub const fn taking_anything(name: Sym, method: ListMethod) -> Self {
        let mut class = Self::new(name);
        (class.anything, class.defined) = (method, common::ANYTHING);
        class
    }
}

#[inline(always)]
pub unsafe extern "C" fn pd_bang(target: *mut Pd) {
    ((**target).bang)(target);
}

#[inline(always)]
pub unsafe extern "C" fn pd_float(target: *mut Pd, value: f32) {
    ((**target).float)(target, value);
}

#[inline(always)]
pub unsafe extern "C" fn pd_symbol(target: *mut Pd, symbol: Sym) {
    ((**target).symbol)(target, symbol);
}

pub unsafe extern "C" fn pd_pointer(target: *mut Pd, pointer: *mut CPointer) {
    ((**target).pointer)(target, pointer);
}

#[inline(always)]
pub unsafe extern "C" fn pd_list(
    target: *mut Pd,
    _: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    ((**target).list)(target, Some(&s_list), count, first);
}

pub unsafe extern "C" fn pd_anything(
    target: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    ((**target).anything)(target, selector, count, first);
}

pub unsafe extern "C" fn pd_typedmess(
    target: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    send(target, selector.unwrap_or(&s_list), atoms(count, first));
}

/// A leading symbol is the selector.
pub unsafe extern "C" fn pd_forwardmess(target: *mut Pd, count: c_int, first: *const CAtom) {
    match atoms(count, first) {
        [] => {}
        [head, rest @ ..] if head.kind == kind::SYMBOL => {
            send(target, head.symbol().unwrap_or(&s_), rest)
        }
        [only] => send_atom(target, only),
        _ => pd_list(target, None, count, first),
    }
}

pub unsafe fn send(target: *mut Pd, selector: Sym, atoms: &[CAtom]) {
    let (count, first) = (atoms.len() as c_int, atoms.first());
    let is_fitting = if selector == &s_float {
        first.map_or(Some(0.0), CAtom::float).map(|value| pd_float(target, value)).is_some()
    } else if selector == &s_bang {
        return pd_bang(target);
    } else if selector == &s_list {
        return pd_list(target, None, count, atoms.as_ptr());
    } else if selector == &s_symbol {
        return pd_symbol(target, first.and_then(CAtom::symbol).unwrap_or(&s_));
    } else if selector == &s_pointer {
        first.and_then(CAtom::pointer).map(|pointer| pd_pointer(target, pointer)).is_some()
    } else if let Some(method) = (**target).method(selector) {
        call(&method, Some(target), selector, atoms).is_some()
    } else {
        return pd_anything(target, Some(selector), count, atoms.as_ptr());
    };
    if !is_fitting {
        console::error(format_args!("bad arguments for the message `{}`", selector.text()));
    }
}

pub unsafe fn send_atom(target: *mut Pd, atom: &CAtom) {
    match atom.kind {
        kind::FLOAT => pd_float(target, atom.word.float),
        kind::POINTER => pd_pointer(target, atom.word.pointer),
        _ => pd_symbol(target, atom.symbol().unwrap_or(&s_)),
    }
}

/// Calls a method, or with no target a constructor, whose result it gives. `None` if the atoms do not fit.
///
/// C passes addresses and floats in separate registers, so one type of call serves every order of them.
pub unsafe fn call(
    method: &CMethod,
    target: Option<*mut Pd>,
    selector: Sym,
    atoms: &[CAtom],
) -> Option<*mut Pd> {
    type Typed = unsafe extern "C" fn(
        usize,
        usize,
        usize,
        usize,
        usize,
        usize,
        f32,
        f32,
        f32,
        f32,
        f32,
    ) -> *mut Pd;
    let (mut addresses, mut floats) = ([0; MAX_ARGUMENTS + 1], [0.0; MAX_ARGUMENTS]);
    let (mut next_address, mut next_float) = (addresses.iter_mut(), floats.iter_mut());
    let address = |symbol: Sym| std::ptr::from_ref(symbol).expose_provenance();
    if let Some(target) = target {
        *next_address.next()? = target.expose_provenance();
    }
    let mut given = atoms.iter();
    for wanted in method.kinds.map(u32::from).into_iter().take_while(|it| *it != kind::NULL) {
        match (wanted, given.next()) {
            (kind::GIMME, _) => {
                let all = [address(selector), atoms.len(), atoms.as_ptr().expose_provenance()];
                next_address.zip(all).for_each(|(place, value)| *place = value);
                break;
            }
            (kind::OPTIONAL_FLOAT, None) => *next_float.next()? = 0.0,
            (kind::FLOAT | kind::OPTIONAL_FLOAT, atom) => *next_float.next()? = atom?.float()?,
            (kind::OPTIONAL_SYMBOL, None) => *next_address.next()? = address(&s_),
            (kind::SYMBOL | kind::OPTIONAL_SYMBOL, atom) => {
                // An unfilled `$1` in a box is the number 0.
                let is_unfilled = target.is_none() && atom?.float() == Some(0.0);
                *next_address.next()? = address(if is_unfilled { &s_ } else { atom?.symbol()? });
            }
            (kind::POINTER, atom) => *next_address.next()? = atom?.pointer()?.expose_provenance(),
            _ => return None,
        }
    }
    let ([a, b, c, d, e, f], [g, h, i, j, k]) = (addresses, floats);
    Some(transmute::<Function, Typed>(method.function)(a, b, c, d, e, f, g, h, i, j, k))
}

/// A class with no method for a bang or a single atom takes it as a list if it can, with no selector.
unsafe fn fall_back(target: *mut Pd, selector: Sym, atoms: &[CAtom]) {
    let (class, count) = (&**target, atoms.len() as c_int);
    if class.defines(common::LIST) {
        (class.list)(target, None, count, atoms.as_ptr());
    } else {
        (class.anything)(target, Some(selector), count, atoms.as_ptr());
    }
}

unsafe extern "C" fn fallback_bang(target: *mut Pd) {
    fall_back(target, &s_bang, atoms(0, null()));
}

// These lend their atom mutably, since a method may write to it.
unsafe extern "C" fn fallback_float(target: *mut Pd, value: f32) {
    fall_back(target, &s_float, [CAtom::of_float(value)].as_mut_slice());
}

unsafe extern "C" fn fallback_symbol(target: *mut Pd, symbol: Sym) {
    fall_back(target, &s_symbol, [CAtom::of_symbol(symbol)].as_mut_slice());
}

unsafe extern "C" fn fallback_pointer(target: *mut Pd, pointer: *mut CPointer) {
    fall_back(target, &s_pointer, [CAtom::of_pointer(pointer)].as_mut_slice());
}

unsafe extern "C" fn fallback_list(
    target: *mut Pd,
    _: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let class = &**target;
    let has_method = |atom: &CAtom| match atom.kind {
        kind::FLOAT => class.defines(common::FLOAT),
        kind::SYMBOL => class.defines(common::SYMBOL),
        kind::POINTER => class.defines(common::POINTER),
        _ => false,
    };
    match atoms(count, first) {
        [] if class.defines(common::BANG) => pd_bang(target),
        [only] if has_method(only) => send_atom(target, only),
        _ if class.has(flag::PATCHABLE) && !class.defines(common::ANYTHING) => {
            obj_list(target.cast(), None, count, first)
        }
        _ => pd_anything(target, Some(&s_list), count, first),
    }
}

/// Spreads a list over the inlets, with the first inlet last.
pub unsafe extern "C" fn obj_list(
    object: *mut CObject,
    _: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let Some((head, rest)) = atoms(count, first).split_first() else {
        return pd_anything(object.cast(), Some(&s_bang), 0, first);
    };
    CObject::inlets(object).zip(rest).for_each(|(inlet, atom)| send_atom(inlet.cast(), atom));
    send_atom(object.cast(), head);
}

unsafe extern "C" fn reject(_: *mut Pd, selector: Option<Sym>, _: c_int, _: *const CAtom) {
    console::error(format_args!("no method for `{}`", selector.unwrap_or(&s_list).text()));
}
