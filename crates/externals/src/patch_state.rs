//! What one version of a patch keeps for all its externals.

use crate::abi::{CMethod, Sym};
use crate::chain::Chain;
use crate::glist::{Glist, ListedObjects};
use crate::instance::{Instance, StoredMessage};
use crate::library::{self, Library, LoaderFunction};
use crate::mailbox::Request;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_runtime::prelude::{NodeContext, NodeId, Symbol};
use std::cell::{Cell, OnceCell, RefCell};
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

#[derive(Default)]
pub struct PatchState {
    id: Unique,
    /// A C symbol with this stamp has its text in the patch. A sweep of the patch's symbols changes it.
    pub symbol_stamp: Cell<Unique>,
    /// What the libraries that it has loaded offer.
    constructors: RefCell<FxHashMap<Symbol, CMethod>>,
    loaders: RefCell<Vec<LoaderFunction>>,
    /// The addresses of the constructors whose libraries can walk a canvas's boxes.
    walkers: RefCell<FxHashSet<usize>>,
    pub listed: RefCell<ListedObjects>,
    /// What a constructor has asked for in place of an external.
    pub substitute: RefCell<Option<StoredMessage>>,
    /// The number of the last sort of its signal boxes, with the edit and the rank of the last box that asked.
    pub sorting: Cell<(i32, u64, u32)>,
    /// The names that have led to a library, and the searches that have led to none.
    pub loaded: RefCell<FxHashSet<String>>,
    pub missed: RefCell<FxHashSet<(Vec<PathBuf>, String)>>,
    /// By each canvas's receiver, whose id comes round far less often than the canvas's own.
    pub glists: RefCell<FxHashMap<NodeId, Weak<Glist>>>,
    /// The hidden box that takes each name's messages for the C objects that are bound to it.
    pub receivers: RefCell<FxHashMap<Symbol, NodeId>>,
    pub spare_receivers: RefCell<Vec<NodeId>>,
    /// What its objects have sent while sound was computed, each with its box's place in Pd's order.
    pub deferred: RefCell<Vec<(u32, Request)>>,
    /// The instance of each box, as of when the patch began to play or the box was made.
    pub instances: RefCell<FxHashMap<NodeId, Weak<Instance>>>,
    /// The first error since a loader was last asked, which says why it has found nothing.
    pub setup_error: RefCell<Option<String>>,
    /// The chain that a `dsp` method is adding to.
    pub chain: RefCell<Option<Chain>>,
    /// Owns what belongs to no box.
    pub libraries: OnceCell<Arc<Instance>>,
}

// SAFETY: only the thread that has its patch uses it. The `Arc` saves each box a search.
unsafe impl Send for PatchState {}
// SAFETY: as above.
unsafe impl Sync for PatchState {}

/// Each that is made differs from all others of the process, and none is 0.
#[derive(Clone, Copy, PartialEq)]
pub struct Unique(pub u64);

impl Default for Unique {
    fn default() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Relaxed) + 1)
    }
}

impl PatchState {
    pub fn of<'a>(cx: &NodeContext<'a>) -> &'a Arc<Self> {
        cx.singleton()
    }

    #[inline(always)]
    pub fn id(&self) -> u64 {
        self.id.0
    }

    /// As in Pd, a later constructor takes the name of an earlier one.
    pub fn add_library(&self, library: &Library) {
        library.constructors.iter().for_each(|it| self.add_constructor(it.selector, *it));
        let walkers = library.constructors.iter().filter(|_| library.may_walk);
        self.walkers.borrow_mut().extend(walkers.map(|it| it.function as usize));
        if !library.loaders.is_empty() {
            self.loaders.borrow_mut().extend(&library.loaders);
            self.missed.take();
        }
    }

    pub fn may_walk(&self, constructor: &CMethod) -> bool {
        self.walkers.borrow().contains(&(constructor.function as usize))
    }

    pub fn known_glist(&self, receiver: NodeId) -> Option<Arc<Glist>> {
        self.glists.borrow().get(&receiver)?.upgrade()
    }

    pub fn add_constructor(&self, name: Sym, constructor: CMethod) {
        self.constructors.borrow_mut().insert(name.entry().hash, constructor);
    }

    pub fn constructor(&self, name: Symbol) -> Option<CMethod> {
        self.constructors.borrow().get(&name).copied().or_else(|| compiled_in(name))
    }

    pub fn loaders(&self) -> Vec<LoaderFunction> {
        let mut loaders =
            library::with_compiled_in(|it| Some(it.loaders.clone())).unwrap_or_default();
        loaders.extend(&*self.loaders.borrow());
        loaders
    }
}

pub fn compiled_in(name: Symbol) -> Option<CMethod> {
    library::with_compiled_in(|library| {
        library.constructors.iter().rfind(|it| it.selector.entry().hash == name).copied()
    })
}
