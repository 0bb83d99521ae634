//! A canvas as externals know it. It keeps copies of what they ask of it, since it may outlive its patch.

use crate::abi::{CAtom, CEnvironment, CGlist, CObject, Sym};
use std::cell::{RefCell, UnsafeCell};
use std::path::PathBuf;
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
}

// SAFETY: it is written only under the lock.
unsafe impl Send for Glist {}
// SAFETY: as above.
unsafe impl Sync for Glist {}

impl Glist {
    /// The link in its list of boxes that leads to an object, or with null the last link. Only externals are listed.
    pub unsafe fn link_to(&self, object: *mut CObject) -> *mut *mut CObject {
        let mut link = &raw mut (*self.c.get()).boxes;
        while *link != object && !(*link).is_null() {
            link = &raw mut (**link).next;
        }
        link
    }

    /// An object waits for its saved contents only if it is made while its canvas has Pd's `gl_loading`.
    pub fn while_loading<T>(&self, work: impl FnOnce() -> T) -> T {
        const LOADING: u32 = 1 << 3;
        let _guard = crate::lock::hold();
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
