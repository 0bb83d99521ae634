//! The canvas that an object is on: its folder, its arguments and its messages.

use super::binbufs::{Binbuf, binbuf_free};
use super::bindings::{pd_popsym, pd_pushsym};
use super::name_lists::{NameList, namelist_free};
use super::objects;
use crate::abi::{
    CAtom, CClass, CEnvironment, CGlist, CMethod, CObject, CSymbol, Pd, Sym, atoms, flag,
};
use crate::boundary::NativeSection;
use crate::frame::{Frame, Phase};
use crate::glist::Glist;
use crate::lock::Locked;
use crate::patch_state::PatchState;
use crate::symbols::{self, s_, s__X, s_list};
use crate::{console, convert, dispatch, frame, listing};
use santoor_runtime::prelude::{Message, NodeContext, Symbol};
use santoor_runtime::structure::CanvasReceiver;
use std::cell::UnsafeCell;
use std::ffi::c_int;
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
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
/// They are not in the class, so that they always run with the canvas's whole list of boxes.
static ADDED_METHODS: Locked<Vec<CMethod>> = Locked::new(Vec::new());
static HAS_ADDED_METHODS: AtomicBool = AtomicBool::new(false);

impl Drop for Glist {
    fn drop(&mut self) {
        self.parent.as_ref().inspect(|parent| parent.remove_member(self.object()));
        // SAFETY: each is null, or has been made for this canvas alone.
        unsafe {
            objects::free_ports(self.object());
            binbuf_free(self.c.get_mut().object.binbuf.cast());
            namelist_free(self.environment.get_mut().declared_paths.cast());
        }
    }
}

impl Glist {
    /// Those of its file. A library may add to them.
    pub fn declared_paths(&self) -> Vec<String> {
        // SAFETY: a file has an environment, whose list is null or one of ours.
        let texts = unsafe { NameList::texts((*canvas_getenv(self)).declared_paths.cast()) };
        texts.map(|it| it.to_string_lossy().into_owned()).collect()
    }
}

pub fn is_canvas_class(class: *const CClass) -> bool {
    class == &raw const CLASS
}

pub fn add_method(method: CMethod) {
    ADDED_METHODS.with(|all| all.push(method));
    HAS_ADDED_METHODS.store(true, Relaxed);
}

/// False if no library has given canvases a method for it. `cx` is the canvas's receiver.
pub fn call_added_method(cx: &NodeContext, message: Message) -> bool {
    let call = || {
        let (patch, _section) = (PatchState::of(cx), NativeSection::begin(cx.world));
        let (instance, selector) =
            (patch.libraries.get()?, convert::symbol_to_c(cx, message.selector()));
        let method =
            ADDED_METHODS.with(|all| all.iter().rfind(|it| it.selector == selector).copied())?;
        let frame =
            Frame { cx: *cx, patch, instance, phase: Phase::Method }.on_behalf_of(instance)?;
        let Message::Other(_, arguments) = message else { return None };
        let glist = glist_of(cx, patch);
        frame.enter(|| {
            listing::begin_walking(&frame);
            listing::show_canvas(&frame, cx, &glist);
            // SAFETY: its library has added it to the class of canvases.
            let called = convert::with_c_atoms(cx, arguments, |atoms| unsafe {
                dispatch::call(&method, Some(glist.object().cast()), selector, atoms)
            });
            if called.is_none() {
                cx.error(format_args!("bad arguments for the message `{}`", selector.text()));
            }
        });
        Some(())
    };
    HAS_ADDED_METHODS.load(Relaxed) && call().is_some()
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
    let declared = cx.scope().declared.borrow();
    // SAFETY: as in `declared_paths`.
    unsafe {
        let paths = &mut (*canvas_getenv(&glist).cast_mut()).declared_paths;
        let texts = declared.iter().map(|it| it.as_os_str().as_bytes());
        *paths = NameList::with_all(paths.cast(), texts).cast();
    }
    glist
}

/// `cx` is the canvas's receiver.
fn find_or_make(cx: &NodeContext, patch: &PatchState, parent: Option<Arc<Glist>>) -> Arc<Glist> {
    if let Some(known) = patch.known_glist(cx.node.id) {
        return known;
    }
    let (scope, is_file) = (cx.scope(), cx.canvas().scope.is_some());
    // SAFETY: each of its fields may be zero.
    let blank: CGlist = unsafe { std::mem::zeroed() };
    let bound = cx.text(cx.node.get::<CanvasReceiver>().map_or(Symbol::EMPTY, |it| it.name()));
    let name = bound.strip_prefix("pd-").unwrap_or(&bound);
    let folder = symbols::intern(cx.full_folder(scope).as_os_str().as_bytes());
    let arguments =
        Vec::from_iter(scope.arguments.iter().filter_map(|atom| convert::atom_to_c(cx, *atom)));
    // As in Pd, an abstraction has the words of its box, but here with each `$1` filled in.
    let abstraction = || {
        let stem = symbols::intern(scope.file.file_stem().unwrap_or_default().as_bytes());
        [&[CAtom::of_symbol(stem)], &arguments[..]].concat()
    };
    let words = if is_file { parent.is_some().then(abstraction) } else { convert::words_of(cx) };
    let binbuf = words.map_or(null_mut(), Binbuf::allocate).cast();
    let mut object = CObject { binbuf, ..CObject::of_class(&raw mut CLASS) };
    object.place_at(cx.node.position);
    let glist = Arc::new_cyclic(|this: &Weak<Glist>| Glist {
        c: UnsafeCell::new(CGlist {
            object,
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
        members: Default::default(),
        shows_all: Default::default(),
    });
    // SAFETY: it leaves when it is dropped.
    glist.parent.as_ref().inspect(|parent| unsafe { parent.add_member(glist.object()) });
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
    frame::with(listing::note_canvas_request);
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

/// The object may have moved to a later version of the patch, so a canvas in no listing is found by its depth.
unsafe extern "C" fn send_to_canvas(
    target: *mut Pd,
    selector: Option<Sym>,
    count: c_int,
    first: *const CAtom,
) {
    let (glist, selector) = (&*target.cast::<Glist>(), selector.unwrap_or(&s_list));
    let sent = frame::with(|frame| {
        let by_depth = || {
            let levels = frame.instance.glist.depth().checked_sub(glist.depth())?;
            frame.cx.enclosing().nth(levels)?.receiver(frame.cx.world)
        };
        let receiver = listing::receiver_of(frame, glist).or_else(by_depth);
        let receiver = receiver.filter(|it| !it.is_deleted.get() && !frame.is_in_signal_code())?;
        frame.send_to_node(receiver, selector, atoms(count, first));
        Some(())
    });
    if sent.flatten().is_none() {
        console::error(format_args!("`{}` cannot reach its canvas from here", selector.text()));
    }
}
