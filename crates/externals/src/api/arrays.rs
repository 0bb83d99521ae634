//! Arrays. A `t_garray` is only a name, which is looked up in the calling patch at each use.

use crate::abi::{CClass, CSymbol, CWord, Pd, Sym};
use crate::frame::{Frame, Phase};
use crate::host;
use crate::instance::LentArray;
use crate::symbols::Entry;

use santoor_runtime::shared::table::Table;
use std::ffi::{c_int, c_long};
use std::ptr::null_mut;
use std::sync::Arc;

/// An object is taken to have let go of the arrays that it asked for before its last ones.
const MAX_LENT: usize = 64;

static NAME: CSymbol = CSymbol::new(c"array");
static mut CLASS: CClass = CClass::taking_anything(&NAME, send_to_array);
#[unsafe(no_mangle)]
static mut garray_class: Pd = &raw mut CLASS;

pub fn is_array_class(class: *const CClass) -> bool {
    class == &raw const CLASS
}

pub fn find(name: Sym) -> *mut Pd {
    let entry = name.entry();
    let found = host::with_frame(|frame| {
        let table = frame.cx.find::<Table>(entry.hash);
        // A reload may bring the array.
        table.is_none().then(|| frame.instance.has_names.set(true));
        table.map(|_| entry.array.set(&raw mut CLASS))
    });
    found.flatten().map_or(null_mut(), |()| entry.array.as_ptr())
}

unsafe fn entry_of(array: *mut Pd) -> &'static Entry {
    &*array.byte_sub(std::mem::offset_of!(Entry, array)).cast()
}

unsafe fn with_table<T>(array: *mut Pd, work: impl FnOnce(&Frame, &Table) -> T) -> Option<T> {
    host::with_frame(|frame| Some(work(frame, frame.cx.find(entry_of(array).hash)?.1)))?
}

unsafe extern "C" fn send_to_array(
    array: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const crate::abi::CAtom,
) {
    let selector = selector.unwrap_or(&crate::symbols::s_list);
    crate::boundary::send_by_name(
        entry_of(array).symbol,
        selector,
        crate::abi::atoms(count, first),
    );
}

pub unsafe extern "C" fn garray_getfloatwords(
    array: *mut Pd,
    length: *mut c_int,
    words: *mut *mut CWord,
) -> c_int {
    let lent = with_table(array, |Frame { cx, instance, phase, .. }, table| {
        let (name, mut arrays) = (entry_of(array).hash, instance.arrays.borrow_mut());
        let known = arrays.iter().rposition(|it| it.name == name).map(|at| arrays.remove(at));
        if known.is_none() && arrays.is_empty() && cx.node.is_signal() && *phase != Phase::DspMethod
        {
            // Its place among the other users of arrays now matters.
            cx.world.reprepare();
        }
        let mut current = known.map(|it| it.current).unwrap_or_default();
        table.samples.lend_words(cx, &mut current);
        (*length, *words) =
            (current.len() as c_int, Arc::as_ptr(&current).cast::<CWord>().cast_mut());
        if arrays.len() == MAX_LENT {
            arrays.remove(0);
        }
        arrays.push(LentArray { name, given: current.clone(), current });
        instance.note_copy();
    });
    lent.is_some().into()
}

pub unsafe extern "C" fn garray_npoints(array: *mut Pd) -> c_int {
    with_table(array, |frame, table| table.samples.length(&frame.cx) as c_int).unwrap_or(0)
}

pub unsafe extern "C" fn garray_vec(array: *mut Pd) -> *mut CWord {
    let mut words = null_mut();
    garray_getfloatwords(array, &mut 0, &mut words);
    words
}

pub unsafe extern "C" fn garray_usedindsp(array: *mut Pd) {
    with_table(array, |_, table| table.feeds_signals.set(true));
}

pub unsafe extern "C" fn garray_resize(array: *mut Pd, length: f32) {
    garray_resize_long(array, length as c_long);
}

pub unsafe extern "C" fn garray_resize_long(array: *mut Pd, length: c_long) {
    host::with_frame(|frame| {
        let (node, table) = frame.cx.find::<Table>(entry_of(array).hash)?;
        let (old, new) = (table.samples.length(&frame.cx), length.max(1) as usize);
        frame.call_patch(node, |cx| {
            if cx.may_resize_shared(old, new) {
                table.replace(cx, table.samples.copy(cx, 0..old.min(new), new));
            }
        });
        Some(())
    });
}
