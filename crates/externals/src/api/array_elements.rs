//! An array seen as Pd keeps it: as elements of the template `float`, whose one field is `y`.
//! Externals can reach no other template.

use super::arrays;
use crate::abi::{CPointer, CSymbol, CWord, Pd, Sym};
use crate::lock::Locked;
use crate::{console, symbols};
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

/// `t_array`.
#[repr(C)]
pub struct Elements {
    count: c_int,
    element_size: c_int,
    first: *mut CWord,
    template: Option<Sym>,
    validity: c_int,
    owner: CPointer,
    stub: *mut c_void,
    /// This one is ours.
    array: *mut Pd,
}

/// By the address of each array, which is its name's and so lasts for ever.
static ALL: Locked<BTreeMap<usize, *mut Elements>> = Locked::new(BTreeMap::new());

pub unsafe extern "C" fn garray_getarray(array: *mut Pd) -> *mut Elements {
    let new = || {
        let (element_size, template) =
            (size_of::<CWord>() as c_int, Some(symbols::intern(NAME.bytes())));
        Box::into_raw(Box::new(Elements { element_size, template, array, ..std::mem::zeroed() }))
    };
    let elements = ALL.with(|all| *all.entry(array.addr()).or_insert_with(new));
    let is_found =
        arrays::garray_getfloatwords(array, &raw mut (*elements).count, &raw mut (*elements).first);
    if is_found == 0 { null_mut() } else { elements }
}

pub unsafe extern "C" fn array_resize(elements: *mut Elements, count: c_int) {
    arrays::garray_resize_long((*elements).array, count.into());
    garray_getarray((*elements).array);
}

pub unsafe extern "C" fn array_resize_and_redraw(
    elements: *mut Elements,
    _canvas: *mut c_void,
    count: c_int,
) {
    array_resize(elements, count);
}

/// `t_template`.
#[repr(C)]
pub struct Template {
    class_and_boxes: [usize; 2],
    name: Sym,
    field_count: c_int,
    fields: &'static Field,
    next: usize,
}

/// `t_dataslot`.
#[repr(C)]
struct Field {
    /// 0 for a number.
    kind: c_int,
    name: Sym,
    element_template: Sym,
}

static NAME: CSymbol = CSymbol::new(c"pd-float");
static FIELD: Field = Field { kind: 0, name: &symbols::s_y, element_template: &symbols::s_ };
static TEMPLATE: Template =
    Template { class_and_boxes: [0; 2], name: &NAME, field_count: 1, fields: &FIELD, next: 0 };

pub extern "C" fn template_findbyname(name: Sym) -> Option<&'static Template> {
    let is_known = name.bytes() == NAME.bytes();
    if !is_known {
        console::error(format_args!("an external cannot reach the template `{}`", name.text()));
    }
    is_known.then_some(&TEMPLATE)
}

pub unsafe extern "C" fn template_find_field(
    template: Option<&Template>,
    name: Sym,
    offset: *mut c_int,
    kind: *mut c_int,
    element_template: *mut Sym,
) -> c_int {
    let field = template.map(|it| it.fields).filter(|it| it.name == name);
    field
        .map(|it| (*offset, *kind, *element_template) = (0, it.kind, it.element_template))
        .is_some()
        .into()
}
