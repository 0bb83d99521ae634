//! The canvas that an object is on: its folder, its arguments and its messages.

use super::binbufs::{Binbuf, binbuf_free};
use super::bindings::{pd_popsym, pd_pushsym};
use crate::abi::{CAtom, CClass, CEnvironment, CGlist, CObject, CSymbol, Pd, Sym, atoms, flag};
use crate::glist::Glist;
use crate::patch_state::PatchState;
use crate::symbols::{self, s_, s__X, s_list};
use crate::{console, convert, frame};
use santoor_runtime::prelude::NodeContext;
use std::cell::UnsafeCell;
use std::ffi::c_int;
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::sync::{Arc, Weak};

const FONT_SIZE: c_int = 12;

static NAME: CSymbol = CSymbol::new(c"canvas");
static mut CLASS: CClass = {
    let mut class = CClass::taking_anything(&NAME, send_to_canvas);
    class.flags = flag::GRAPHICAL | flag::PATCHABLE;
    class
};
#[unsafe(no_mangle)]
static mut canvas_class: Pd = &raw mut CLASS;

impl Drop for Glist {
    fn drop(&mut self) {
        // SAFETY: it is null, or has been made for this canvas alone.
        unsafe { binbuf_free(self.c.get_mut().object.binbuf.cast()) }
    }
}

/// That of the box's canvas, with the folders that it searches now.
pub fn glist_of(cx: &NodeContext, patch: &PatchState) -> Arc<Glist> {
    let receivers = Vec::from_iter(cx.enclosing().filter_map(|canvas| canvas.receiver(cx.world)));
    let outermost = NodeContext { node: receivers.last().unwrap_or(&cx.node), ..*cx };
    let inner = receivers.iter().rev().skip(1).map(|node| NodeContext { node, ..*cx });
    let glist = inner.fold(find_or_make(&outermost, patch, None), |parent, cx| {
        find_or_make(&cx, patch, Some(parent))
    });
    let full = |folder| std::path::absolute(folder).unwrap_or_default();
    glist.search_folders.replace(cx.search_folders().iter().map(|it| full(it.join("."))).collect());
    glist
}

/// `cx` is the canvas's receiver.
fn find_or_make(cx: &NodeContext, patch: &PatchState, parent: Option<Arc<Glist>>) -> Arc<Glist> {
    if let Some(known) = patch.glists.borrow().get(&cx.node.id).and_then(Weak::upgrade) {
        return known;
    }
    let (scope, is_file) = (cx.scope(), cx.canvas().scope.is_some());
    // SAFETY: each of its fields may be zero.
    let blank: CGlist = unsafe { std::mem::zeroed() };
    let name =
        if is_file { scope.file.file_name().unwrap_or_default().as_bytes() } else { b"subpatch" };
    let folder = symbols::intern(cx.full_folder(scope).as_os_str().as_bytes());
    let arguments =
        Vec::from_iter(scope.arguments.iter().filter_map(|atom| convert::atom_to_c(cx, *atom)));
    // As in Pd, an abstraction has the words of its box, but here with each `$1` filled in.
    let words = (is_file && parent.is_some()).then(|| {
        let stem = symbols::intern(scope.file.file_stem().unwrap_or_default().as_bytes());
        Binbuf::allocate([&[CAtom::of_symbol(stem)], &arguments[..]].concat())
    });
    let glist = Arc::new_cyclic(|this: &Weak<Glist>| Glist {
        c: UnsafeCell::new(CGlist {
            object: CObject {
                binbuf: words.unwrap_or(null_mut()).cast(),
                ..CObject::of_class(&raw mut CLASS)
            },
            owner: parent.as_ref().map_or(null(), |parent| parent.c.get()),
            name: Some(symbols::intern(name)),
            font_size: FONT_SIZE,
            environment: if is_file {
                this.as_ptr().wrapping_byte_add(offset_of!(Glist, environment)).cast()
            } else {
                null()
            },
            zoom: 1,
            ..blank
        }),
        environment: UnsafeCell::new(CEnvironment {
            folder,
            argument_count: arguments.len() as c_int,
            arguments: arguments.as_ptr(),
            dollar_zero: scope.dollar_zero as c_int,
            declared_paths: null_mut(),
        }),
        parent,
        folder,
        arguments,
        dollar_zero: scope.dollar_zero,
        search_folders: Default::default(),
    });
    let mut known = patch.glists.borrow_mut();
    if known.len() == known.capacity() {
        known.retain(|_, it| it.strong_count() > 0);
    }
    known.insert(cx.node.id, Arc::downgrade(&glist));
    glist
}

/// Runs `work` as Pd runs a constructor, with `#X` standing for the canvas.
pub fn with_current<T>(glist: &Arc<Glist>, work: impl FnOnce() -> T) -> T {
    let target = Arc::as_ptr(glist).cast_mut().cast();
    pd_pushsym(target);
    let result = work();
    pd_popsym(target);
    result
}

/// Outside a constructor Pd has none. Here it is then that of the running box.
pub unsafe extern "C" fn canvas_getcurrent() -> *const Glist {
    let pushed = s__X.thing.get();
    if pushed.as_ref().is_some_and(|class| *class == &raw mut CLASS) {
        return pushed.cast();
    }
    frame::with(|frame| Arc::as_ptr(&frame.instance.glist)).unwrap_or(null())
}

/// Null stands for the current one.
pub unsafe fn or_current<'a>(glist: *const Glist) -> Option<&'a Glist> {
    glist.as_ref().or_else(|| canvas_getcurrent().as_ref())
}

pub unsafe extern "C" fn canvas_getdir(glist: *const Glist) -> Sym {
    or_current(glist).map_or(&s_, |glist| glist.folder)
}

pub unsafe extern "C" fn canvas_getcurrentdir() -> Sym {
    canvas_getdir(null())
}

pub unsafe extern "C" fn canvas_getargs(count: *mut c_int, first: *mut *const CAtom) {
    let arguments = or_current(null()).map_or(&[][..], |glist| &glist.arguments);
    (*count, *first) = (arguments.len() as c_int, arguments.as_ptr());
}

/// The nearest canvas that is a whole file.
pub unsafe extern "C" fn canvas_getrootfor(glist: &Glist) -> &Glist {
    let mut outward = std::iter::successors(Some(glist), |it| it.parent.as_deref());
    outward.find(|it| canvas_isabstraction(it) != 0).unwrap_or(glist)
}

pub unsafe extern "C" fn canvas_isabstraction(glist: &Glist) -> c_int {
    (!(*glist.c.get()).environment.is_null()).into()
}

pub unsafe extern "C" fn canvas_getenv(glist: &Glist) -> *const CEnvironment {
    (*canvas_getrootfor(glist).c.get()).environment
}

pub extern "C" fn glist_getcanvas(glist: *const Glist) -> *const Glist {
    glist
}

pub unsafe extern "C" fn pd_checkglist(target: *mut Pd) -> *mut Pd {
    if *target == &raw mut CLASS { target } else { null_mut() }
}

/// The object may have moved to a later version of the patch, so the canvas is found by its depth.
unsafe extern "C" fn send_to_canvas(
    target: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let (depth, selector) = ((*target.cast::<Glist>()).depth(), selector.unwrap_or(&s_list));
    let sent = frame::with(|frame| {
        let levels = frame
            .instance
            .glist
            .depth()
            .checked_sub(depth)
            .filter(|_| !frame.is_in_signal_code())?;
        let receiver = frame.cx.enclosing().nth(levels)?.receiver(frame.cx.world)?;
        frame.call_patch(receiver, |cx| {
            frame.with_message(selector, atoms(count, first), |it| cx.receive(0, it))
        });
        Some(())
    });
    if sent.flatten().is_none() {
        console::error(format_args!("`{}` cannot reach its canvas from here", selector.text()));
    }
}
