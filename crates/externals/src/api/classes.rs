//! Making a class, and adding its methods.

use super::canvases;
use crate::abi::{CClass, CMethod, Function, MAX_ARGUMENTS, Pd, Sym, common, flag, kind};
use crate::symbols::{s_, s_anything, s_bang, s_float, s_list, s_pointer, s_signal, s_symbol};
use crate::{console, library};
use std::ffi::{c_char, c_int, c_void};
use std::mem::transmute;

type Kinds = [u8; MAX_ARGUMENTS + 1];

/// The flags that `class_new` takes.
const TYPE_MASK: c_int = 3;
const BARE: c_int = 1;
const GRAPHICAL: c_int = 2;
const NO_INLET: c_int = 8;
/// These three have the same bits in the class.
const SIGNAL_FLAGS: u32 = flag::MULTICHANNEL | flag::SCALAR_INLETS | flag::SCALAR_FIRST_INLET;

#[unsafe(export_name = "santoor_pd_new_class")]
unsafe extern "C" fn new_class(
    name: Option<Sym>,
    constructor: Option<Function>,
    free: Option<unsafe extern "C" fn(*mut Pd)>,
    size: usize,
    flags: c_int,
    kinds: &Kinds,
) -> *mut CClass {
    let own = match flags & TYPE_MASK {
        BARE => 0,
        GRAPHICAL => flag::GRAPHICAL,
        _ if flags & NO_INLET != 0 => flag::GRAPHICAL | flag::PATCHABLE,
        _ => flag::GRAPHICAL | flag::PATCHABLE | flag::FIRST_INLET,
    };
    let folder = library::FOLDER.with(|folder| folder.or(Some(&s_)));
    add_constructor(constructor, name, kinds);
    let flags = own | flags as u32 & SIGNAL_FLAGS;
    Box::into_raw(Box::new(CClass {
        folder,
        size,
        free,
        flags,
        ..CClass::new(name.unwrap_or(&s_))
    }))
}

#[unsafe(export_name = "santoor_pd_add_constructor")]
extern "C" fn add_constructor(function: Option<Function>, name: Option<Sym>, kinds: &Kinds) {
    if let Some((function, selector)) = function.zip(name) {
        library::register(|it| it.constructors.push(CMethod { selector, function, kinds: *kinds }));
    }
}

#[unsafe(export_name = "santoor_pd_add_method")]
unsafe extern "C" fn add_method(
    class: Option<&mut CClass>,
    function: Option<Function>,
    selector: Sym,
    kinds: &Kinds,
) {
    type Adder = unsafe extern "C" fn(Option<&mut CClass>, Function);
    let Some(class) = class else { return };
    if selector == &s_signal {
        class.scalar_offset = -1;
        return;
    }
    let Some(function) = function else { return };
    let common: [(Sym, u32, Adder); 6] = [
        (&s_bang, kind::NULL, class_addbang),
        (&s_float, kind::FLOAT, class_doaddfloat),
        (&s_symbol, kind::SYMBOL, class_addsymbol),
        (&s_pointer, kind::POINTER, class_addpointer),
        (&s_list, kind::GIMME, class_addlist),
        (&s_anything, kind::GIMME, class_addanything),
    ];
    match common.into_iter().find(|row| row.0 == selector) {
        Some((_, wanted, add)) if wanted == kinds[0].into() => add(Some(class), function),
        Some(_) => console::error(format_args!(
            "the `{}` method of {} declares the wrong arguments, and is left out",
            selector.text(),
            class.name.text()
        )),
        None if canvases::is_canvas_class(class) => {
            canvases::add_method(CMethod { selector, function, kinds: *kinds })
        }
        None => {
            class.methods.push(CMethod { selector, function, kinds: *kinds });
            (class.first_method, class.method_count) =
                (class.methods.as_ptr(), class.methods.len() as c_int);
        }
    }
}

macro_rules! common_methods {
    ($($name:ident: $field:ident $bit:ident,)*) => {$(
        #[allow(clippy::missing_transmute_annotations, reason = "the field has the type")]
        pub unsafe extern "C" fn $name(class: Option<&mut CClass>, function: Function) {
            if let Some(class) = class {
                class.$field = transmute(function);
                class.defined |= common::$bit;
            }
        }
    )*};
}

common_methods! {
    class_addbang: bang BANG,
    class_addpointer: pointer POINTER,
    class_doaddfloat: float FLOAT,
    class_addsymbol: symbol SYMBOL,
    class_addlist: list LIST,
    class_addanything: anything ANYTHING,
}

pub extern "C" fn class_domainsignalin(class: Option<&mut CClass>, offset: c_int) {
    unsafe extern "C" fn set_scalar(object: *mut Pd, value: f32) {
        *object.byte_add((**object).scalar_offset as usize).cast() = value;
    }
    let Some(class) = class else { return };
    class.scalar_offset = if offset > 0 { offset } else { -1 };
    if offset > 0 {
        class.float = set_scalar;
        class.defined |= common::FLOAT;
    }
}

pub extern "C" fn class_set_extern_dir(folder: Option<Sym>) {
    library::FOLDER.with(|it| *it = folder);
}

macro_rules! setters {
    ($($name:ident: $field:ident $type:ty,)*) => {$(
        pub extern "C" fn $name(class: Option<&mut CClass>, value: $type) {
            class.into_iter().for_each(|class| class.$field = value);
        }
    )*};
}

setters! {
    class_sethelpsymbol: help_name Sym,
    class_setwidget: widget *const c_void,
    class_setparentwidget: parent_widget *const c_void,
    class_setsavefn: save Option<Function>,
    class_setpropertiesfn: properties Option<Function>,
    class_setfreefn: free_class Option<Function>,
}

pub extern "C" fn class_getname(class: &CClass) -> *const c_char {
    class.name.name
}

pub extern "C" fn class_gethelpname(class: &CClass) -> *const c_char {
    class.help_name.name
}

pub extern "C" fn class_gethelpdir(class: &CClass) -> *const c_char {
    class.folder.unwrap_or(&s_).name
}

pub extern "C" fn class_getsavefn(class: &CClass) -> Option<Function> {
    class.save
}

pub extern "C" fn class_getpropertiesfn(class: &CClass) -> Option<Function> {
    class.properties
}

pub extern "C" fn sys_register_loader(loader: library::LoaderFunction) {
    library::register(|it| it.loaders.push(loader));
}
