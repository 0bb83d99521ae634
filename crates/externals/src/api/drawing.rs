//! What an external asks in order to draw itself. Nothing is visible, so the calls that draw are all `nullfn`.

use super::canvases;
use super::objects::nullfn;
use crate::abi::{CObject, Function, Pd, Sym};
use crate::glist::Glist;
use crate::symbols;
use std::ffi::{c_char, c_int, c_void};

/// Pd's fonts, smallest first: each one's size, and the width and height of its letters.
const FONTS: [[c_int; 3]; 6] =
    [[8, 5, 11], [10, 6, 13], [12, 7, 16], [16, 10, 19], [24, 14, 29], [36, 22, 44]];

const fn buffer_of(text: &str) -> [u8; 100] {
    let mut buffer = [0; _];
    buffer.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
    buffer
}

#[unsafe(no_mangle)]
static mut sys_font: [u8; 100] = buffer_of("DejaVu Sans Mono");
#[unsafe(no_mangle)]
static mut sys_fontweight: [u8; 100] = buffer_of("normal");

/// `t_widgetbehavior`.
#[repr(C)]
struct Widget {
    get_rectangle: unsafe extern "C" fn(
        &CObject,
        *const Glist,
        *mut c_int,
        *mut c_int,
        *mut c_int,
        *mut c_int,
    ),
    edit_and_draw: [Function; 5],
    click: extern "C" fn() -> usize,
}

#[unsafe(no_mangle)]
static text_widgetbehavior: Widget =
    Widget { get_rectangle: gobj_getrect, edit_and_draw: [nullfn; _], click: zero };

/// No, none, or null.
pub extern "C" fn zero() -> usize {
    0
}

pub extern "C" fn one() -> c_int {
    1
}

pub extern "C" fn empty_text() -> *const c_char {
    c"".as_ptr()
}

/// A box takes no room.
pub unsafe extern "C" fn gobj_getrect(
    object: &CObject,
    _: *const Glist,
    left: *mut c_int,
    top: *mut c_int,
    right: *mut c_int,
    bottom: *mut c_int,
) {
    (*left, *top) = (text_xpix(object), text_ypix(object));
    (*right, *bottom) = (*left, *top);
}

pub unsafe extern "C" fn glist_getnextxy(_: *const Glist, x: *mut c_int, y: *mut c_int) {
    (*x, *y) = (0, 0);
}

pub extern "C" fn text_xpix(object: &CObject) -> c_int {
    object.x.into()
}

pub extern "C" fn text_ypix(object: &CObject) -> c_int {
    object.y.into()
}

/// A box's text on the screen. Callers only hand it back, so the box stands for it.
pub extern "C" fn glist_findrtext(_: *const Glist, object: *mut CObject) -> *mut CObject {
    object
}

pub extern "C" fn rtext_getowner(text: *mut CObject) -> *mut CObject {
    text
}

pub unsafe extern "C" fn rtext_gettext(
    _: *mut CObject,
    text: *mut *const c_char,
    length: *mut c_int,
) {
    (*text, *length) = (empty_text(), 0);
}

pub unsafe extern "C" fn pd_getparentwidget(target: *mut Pd) -> *const c_void {
    (**target).parent_widget
}

pub extern "C" fn canvas_makebindsym(name: Sym) -> Sym {
    symbols::intern([b"pd-", name.bytes()].concat())
}

fn font(size: c_int) -> [c_int; 3] {
    FONTS.into_iter().rfind(|font| font[0] <= size).unwrap_or(FONTS[0])
}

pub unsafe extern "C" fn glist_getfont(glist: *const Glist) -> c_int {
    canvases::or_current(glist).map_or(FONTS[0][0], |it| (*it.c.get()).font_size)
}

/// Defines one measure of a font: by its size, by its size and a zoom, and by a canvas.
macro_rules! measures {
    ($($column:literal: $plain:ident $zoomed:ident $($of_canvas:ident)?;)*) => {$(
        pub extern "C" fn $plain(size: c_int) -> c_int {
            font(size)[$column]
        }

        pub extern "C" fn $zoomed(size: c_int, zoom: c_int) -> c_int {
            $plain(size) * zoom.clamp(1, 2)
        }

        $(pub unsafe extern "C" fn $of_canvas(glist: *const Glist) -> c_int {
            $plain(glist_getfont(glist))
        })?
    )*};
}

measures! {
    0: sys_nearestfontsize sys_hostfontsize;
    1: sys_fontwidth sys_zoomfontwidth glist_fontwidth;
    2: sys_fontheight sys_zoomfontheight glist_fontheight;
}
