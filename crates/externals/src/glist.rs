//! A canvas as externals know it. It keeps copies of what they ask of it, since it may outlive its patch.

use crate::abi::{CAtom, CEnvironment, CGlist, CObject, Pd, Sym};
use crate::lock;
use rustc_hash::FxHashMap;
use std::cell::{Cell, RefCell, UnsafeCell};
use std::path::PathBuf;
use std::ptr::null_mut;
use std::sync::Arc;

#[repr(C)]
pub struct Glist {
    pub c: UnsafeCell<CGlist>,
    pub environment: UnsafeCell<CEnvironment>,
    pub parent: Option<Arc<Glist>>,
    /// That of its file.
    pub folder: Sym,
    pub arguments: Vec<CAtom>,
    pub dollar_zero: u32,
    /// Where its boxes look for files, in order.
    pub search_folders: RefCell<Vec<PathBuf>>,
    /// The externals that were made on it, and the canvases that lead to others. See [`crate::listing`].
    pub members: RefCell<Vec<*mut CObject>>,
    pub shows_all: Cell<bool>,
}

// SAFETY: it is written only under the lock.
unsafe impl Send for Glist {}
// SAFETY: as above.
unsafe impl Sync for Glist {}

impl Glist {
    pub fn object(&self) -> *mut CObject {
        self.c.get().cast()
    }

    /// Those that its list has now.
    pub unsafe fn boxes(&self) -> impl Iterator<Item = *mut CObject> {
        let present = |object: *mut CObject| (!object.is_null()).then_some(object);
        std::iter::successors(present((*self.c.get()).boxes), move |it| present((**it).next))
    }

    /// Has `object` follow `before` in the list, or with none be the first.
    unsafe fn link(&self, before: Option<&*mut CObject>, object: Option<&*mut CObject>) {
        let link = before.map_or(&raw mut (*self.c.get()).boxes, |it| &raw mut (**it).next);
        *link = object.copied().unwrap_or(null_mut());
    }

    unsafe fn link_all(&self, objects: &[*mut CObject]) {
        self.link(None, objects.first());
        (0..objects.len()).for_each(|at| self.link(objects.get(at), objects.get(at + 1)));
    }

    /// Lists these in place of its members. They must last until [`Self::show_members`].
    pub unsafe fn show_all(&self, boxes: &[*mut CObject]) {
        self.shows_all.set(true);
        self.link_all(boxes);
    }

    pub fn show_members(&self) {
        self.shows_all.set(false);
        // SAFETY: each is removed before it is freed.
        unsafe { self.link_all(&self.members.borrow()) }
    }

    /// It must be removed before it is freed.
    pub unsafe fn add_member(&self, object: *mut CObject) {
        let (_guard, mut members) = (lock::hold(), self.members.borrow_mut());
        if !self.shows_all.get() {
            self.link(members.last(), Some(&object));
        }
        members.push(object);
    }

    pub fn remove_member(&self, object: *mut CObject) {
        let (_guard, mut members) = (lock::hold(), self.members.borrow_mut());
        let Some(at) = members.iter().position(|it| *it == object) else { return };
        members.remove(at);
        if !self.shows_all.get() {
            // SAFETY: as above.
            unsafe { self.link(members[..at].last(), members.get(at)) }
        }
    }

    /// An object waits for its saved contents only if it is made while its canvas has Pd's `gl_loading`.
    pub fn while_loading<T>(&self, work: impl FnOnce() -> T) -> T {
        const LOADING: u32 = 1 << 3;
        let _guard = lock::hold();
        // SAFETY: the lock guards it.
        let toggle = || unsafe { (*self.c.get()).flags ^= LOADING };
        toggle();
        let result = work();
        toggle();
        result
    }

    /// How many canvases lie around it.
    pub fn depth(&self) -> usize {
        std::iter::successors(self.parent.as_ref(), |glist| glist.parent.as_ref()).count()
    }
}

/// What a patch keeps from one listing to the next, since an external may hold their addresses or move them.
#[derive(Clone, Default)]
pub struct ListedObjects {
    /// By the birth of each one's node.
    pub proxies: FxHashMap<u64, Arc<Proxy>>,
    pub glists: Vec<Arc<Glist>>,
}

/// Stands for a box of santoor's own in a list.
pub struct Proxy {
    pub object: *mut CObject,
    pub free: unsafe extern "C" fn(*mut Pd),
}

// SAFETY: it is used only under the lock, and shares nothing when it is freed.
unsafe impl Send for Proxy {}
// SAFETY: as above.
unsafe impl Sync for Proxy {}

impl Drop for Proxy {
    fn drop(&mut self) {
        // SAFETY: no list leads to it any more.
        unsafe { (self.free)(self.object.cast()) }
    }
}
