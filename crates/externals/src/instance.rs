//! What is kept for one C object in a box, and the things that such an object owns.
//!
//! A reload moves an instance from one version of the patch to the next, so none of this points into a patch.

use crate::abi::{CAtom, CObject, CSymbol, Pd, Sym};
use crate::chain::DspCall;
use crate::epochs;
use crate::glist::Glist;
use santoor_runtime::prelude::{Due, NodeId, Symbol, Time};
use santoor_runtime::shared::mirror::Words;
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Weak};

/// A box of a patch.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    /// See [`PatchState::id`](crate::patch_state::PatchState).
    pub patch: u64,
    pub node: NodeId,
}

pub struct Instance {
    /// Null until it is made and after it is freed. The instance that stands for the libraries has none.
    pub object: Cell<*mut CObject>,
    /// What takes the messages to each inlet.
    pub inlets: RefCell<Vec<*mut Pd>>,
    /// `None` once its box is gone.
    pub place: Cell<Option<Place>>,
    pub glist: Arc<Glist>,
    /// The last call of its `dsp` method, unless that has to be repeated.
    pub dsp_call: RefCell<Option<Arc<DspCall>>>,
    /// Whether it has come from an earlier version of the patch.
    pub is_kept: Cell<bool>,
    /// Whether it has called `pd_findbyclass`, which is how boxes find a helper that they share.
    pub has_searched_by_class: Cell<bool>,
    /// Stands for the name and arguments that it was made from.
    pub text: u64,
    /// The file, line and text of its box.
    pub description: String,
    /// The patch's time at what the object takes for time 0.
    pub time_origin: Cell<f64>,
    /// Those that are set, with the earliest last.
    pub clocks: RefCell<Vec<(Due, Arc<Clock>)>>,
    /// Whether it has any of the next two, or walks a canvas.
    pub has_copies: Cell<bool>,
    pub arrays: RefCell<Vec<LentArray>>,
    pub values: RefCell<Vec<LentValue>>,
    /// Whether it has looked for another object or been bound to a name, and so may share signals with one.
    pub has_names: Cell<bool>,
    /// Whether its library can walk a canvas's boxes, and whether it has got a canvas to walk.
    pub may_walk: Cell<bool>,
    pub walks: Cell<bool>,
}

// SAFETY: its cells are used only under the lock.
unsafe impl Send for Instance {}
// SAFETY: as above.
unsafe impl Sync for Instance {}

impl Instance {
    pub fn new(place: Place, glist: Arc<Glist>, text: u64, description: String) -> Self {
        let (inlets, time_origin, clocks, has_copies, arrays, values, has_names) =
            Default::default();
        Self {
            object: Cell::new(std::ptr::null_mut()),
            inlets,
            place: Cell::new(Some(place)),
            glist,
            dsp_call: RefCell::new(None),
            is_kept: Cell::new(false),
            has_searched_by_class: Cell::new(false),
            text,
            description,
            time_origin,
            clocks,
            has_copies,
            arrays,
            values,
            has_names,
            may_walk: Cell::new(false),
            walks: Cell::new(false),
        }
    }

    pub fn shift_times(&self, by: Time) {
        self.time_origin.update(|origin| origin + by.0);
        self.clocks.borrow_mut().iter_mut().for_each(|(due, _)| due.time.0 += by.0);
    }

    pub fn note_copy(&self) {
        if !self.has_copies.replace(true) {
            epochs::WIRES.advance();
        }
    }

    pub fn is_in(&self, patch: u64) -> bool {
        self.place.get().is_some_and(|place| place.patch == patch)
    }
}

/// The box that was running when a binding, clock or socket came to be. A helper object that several boxes share
/// may outlive it, and then belongs to whichever patch plays.
#[derive(Clone, Default)]
pub struct Owner(pub Option<Arc<Instance>>);

impl Owner {
    pub fn living(&self) -> Option<&Arc<Instance>> {
        self.0.as_ref().filter(|instance| instance.place.get().is_some())
    }

    pub fn serves(&self, patch: u64) -> bool {
        self.living().is_none_or(|instance| instance.is_in(patch))
    }
}

pub struct Binding {
    pub target: *mut Pd,
    pub owner: Owner,
    /// The other boxes that have found it, if it is a helper that they share, such as the contents of a named `[coll]`.
    pub finders: Vec<Weak<Instance>>,
}

impl Binding {
    pub fn is_helper(&self) -> bool {
        self.owner.0.as_ref().is_some_and(|it| it.object.get().cast() != self.target)
    }

    /// The living boxes that use it.
    pub fn users(&self) -> impl Iterator<Item = Arc<Instance>> {
        let all = self.owner.0.iter().cloned().chain(self.finders.iter().filter_map(Weak::upgrade));
        all.filter(|it| it.place.get().is_some())
    }

    pub fn user_in(&self, patch: u64) -> Option<Arc<Instance>> {
        self.users().find(|it| it.is_in(patch))
    }

    /// One that no box uses is a library's or the host's, and serves every patch.
    pub fn serves(&self, patch: u64) -> bool {
        self.user_in(patch).is_some() || self.users().next().is_none()
    }

    pub fn is_used_by(&self, instance: &Arc<Instance>) -> bool {
        let mut all =
            self.owner.0.iter().map(Arc::as_ptr).chain(self.finders.iter().map(Weak::as_ptr));
        all.any(|it| it == Arc::as_ptr(instance))
    }

    pub fn remove_user(&mut self, user: &Arc<Instance>) {
        self.finders.retain(|it| it.as_ptr() != Arc::as_ptr(user));
        if self.owner.0.as_ref().is_some_and(|it| Arc::ptr_eq(it, user)) {
            self.owner = Owner(self.finders.pop().and_then(|it| it.upgrade()));
        }
    }

    pub fn add_finder(&mut self, finder: &Arc<Instance>) {
        if self.is_helper() && !self.is_used_by(finder) {
            self.finders.retain(|it| it.strong_count() > 0);
            self.finders.push(Arc::downgrade(finder));
        }
    }
}

pub struct Clock {
    pub data: *mut c_void,
    /// `None` once it is freed.
    pub function: Cell<Option<unsafe extern "C" fn(*mut c_void)>>,
    /// In logical time, or if it is negative in samples.
    pub unit: Cell<f64>,
    pub owner: RefCell<Owner>,
}

// SAFETY: its cells are written only under the lock.
unsafe impl Send for Clock {}
// SAFETY: as above.
unsafe impl Sync for Clock {}

pub struct LentArray {
    pub name: Symbol,
    pub current: Arc<Words>,
    /// Those whose address the object has, which may be older.
    #[expect(dead_code, reason = "it only keeps them from being freed")]
    pub given: Arc<Words>,
}

pub struct LentValue {
    pub name: Sym,
    /// What the object last found there.
    pub seen: f32,
}

/// A message that is to be delivered later. It holds no pointer.
#[derive(Clone)]
pub struct StoredMessage {
    pub selector: Sym,
    pub atoms: Vec<CAtom>,
}

// SAFETY: its atoms lead only to symbols.
unsafe impl Send for StoredMessage {}

impl StoredMessage {
    pub fn new(selector: Sym, atoms: &[CAtom]) -> Self {
        Self {
            selector,
            atoms: atoms.iter().filter(|it| it.pointer().is_none()).copied().collect(),
        }
    }

    fn values(&self) -> impl Iterator<Item = (Option<u32>, Option<*const CSymbol>)> {
        let value =
            |atom: &CAtom| (atom.float().map(f32::to_bits), atom.symbol().map(std::ptr::from_ref));
        std::iter::once(CAtom::of_symbol(self.selector))
            .chain(self.atoms.iter().copied())
            .map(move |it| value(&it))
    }
}

impl PartialEq for StoredMessage {
    fn eq(&self, other: &Self) -> bool {
        self.values().eq(other.values())
    }
}

impl Hash for StoredMessage {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.values().for_each(|value| value.hash(hasher));
    }
}
