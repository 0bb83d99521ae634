//! The files that building has read, and the `$0` numbers that it has given out.

use crate::arena::Arena;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use santoor_files::bank::Samples;
use santoor_files::pack::Pack;
use santoor_patch::atom::Symbol;
use santoor_patch::{Diagnostic, Document};
use std::cell::{Cell, RefCell};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What each version of a patch hands to the next while that loads.
#[derive(Clone, Default)]
pub struct ReloadIdentity {
    /// An instance keeps its number over a reload, since running state may hold it.
    dollar_zeros: FxHashMap<u64, u32>,
    pub(crate) samples: Samples,
    /// Makes the numbers start earlier or later.
    dollar_zero_shift: i32,
    highest_loaded: u32,
}

impl ReloadIdentity {
    fn numbers_used(&self) -> i32 {
        self.dollar_zeros.len() as i32 + self.dollar_zero_shift
    }

    /// All that outlives a closed patch: that its `$0` are taken.
    pub fn after_closing(&self) -> Self {
        Self { dollar_zero_shift: self.numbers_used(), ..Self::default() }
    }

    /// For an empty patch that will hold others, whose `$0` go on from this one's.
    pub fn for_holder(&self) -> Self {
        Self { dollar_zero_shift: self.numbers_used() - 1, ..Self::default() }
    }
}

/// What Pd gives to the first patch that it opens.
const FIRST_DOLLAR_ZERO: u32 = 1003;
/// A higher number shows as `1e+06` in a name, as its neighbours do.
const LAST_DOLLAR_ZERO: u32 = 999_999;

/// The folders that are searched, the name, and the file that uses it.
pub(crate) type AbstractionQuery = (Vec<PathBuf>, String, PathBuf);

pub struct Loader {
    /// The process's, as it was when the patch was loaded.
    pub working_folder: PathBuf,
    pub identity: RefCell<ReloadIdentity>,
    /// False to leave out the contents saved with boxes: they are messages, and may write files.
    pub restores: bool,
    /// Whether the patch is to take the place of one that is playing.
    pub has_predecessor: bool,
    /// Whether it is an edit of that one, so that its initbang must leave files and sockets as they are.
    pub is_reload: bool,
    /// From `pd add-to-path`.
    pub(crate) added_folders: RefCell<Vec<PathBuf>>,
    /// Those that its patches are in, which can be read only while they are kept.
    pub packs: Vec<Arc<Pack>>,
    documents: Arena<Arc<Document>>,
    /// Each file's document, and whether that is still taken to be current.
    places: RefCell<FxHashMap<PathBuf, (u32, bool)>>,
    /// The abstractions that have been found, so that a message can make another with no wait for the disk.
    pub(crate) found: RefCell<FxHashMap<AbstractionQuery, PathBuf>>,
    /// The `$0` of each instance that a message has made while playing, and that is still there.
    later_dollar_zeros: RefCell<FxHashSet<u32>>,
    /// Where the search for the next begins, once they have all been given out.
    reused_dollar_zero: Cell<u32>,
    /// How often each path of boxes has come up, to tell equal paths apart.
    repeats: RefCell<FxHashMap<u64, u32>>,
}

impl Loader {
    pub fn new(identity: ReloadIdentity) -> Self {
        let (documents, places, found, later_dollar_zeros, reused_dollar_zero, repeats) =
            Default::default();
        let working_folder = santoor_platform::fs::working_folder().unwrap_or_default();
        Self {
            working_folder,
            identity: identity.into(),
            restores: true,
            has_predecessor: false,
            is_reload: false,
            added_folders: RefCell::default(),
            packs: Vec::new(),
            documents,
            places,
            found,
            later_dollar_zeros,
            reused_dollar_zero,
            repeats,
        }
    }

    /// A file that building has read.
    pub fn read(&self, file: &Path) -> Option<&Arc<Document>> {
        self.documents.get(self.places.borrow().get(file).filter(|(_, is_current)| *is_current)?.0)
    }

    /// Has a document stand for a file, which need not exist.
    pub fn provide(&self, file: &Path, document: Document) -> Option<&Document> {
        let mut places = self.places.borrow_mut();
        if let Some((index, is_current)) = places.get_mut(file)
            && let Some(same) = self.documents.get(*index).filter(|old| ***old == document)
        {
            *is_current = true;
            return Some(same);
        }
        places.insert(file.to_owned(), (self.documents.len() as u32, true));
        self.documents.push(|_| document.into()).map(|it| &**it)
    }

    pub(crate) fn document(
        &self,
        file: &Path,
        read: impl FnOnce(&Path) -> Result<Document, Diagnostic>,
    ) -> Result<&Document, Diagnostic> {
        if let Some(document) = self.read(file) {
            return Ok(document);
        }
        let kept = self.provide(file, read(file)?);
        kept.ok_or_else(|| Diagnostic::error(file, None, "the patch is over the limit on files"))
    }

    pub(crate) fn dollar_zero(&self, path_key: u64) -> u32 {
        let identity = &mut *self.identity.borrow_mut();
        let fresh = FIRST_DOLLAR_ZERO.wrapping_add_signed(identity.numbers_used());
        let number = *identity.dollar_zeros.entry(path_key).or_insert(fresh);
        identity.highest_loaded = identity.highest_loaded.max(number);
        number
    }

    /// For an instance that a message makes while playing. Numbers are used again once they run out.
    pub(crate) fn later_dollar_zero(&self) -> u32 {
        let (identity, mut taken) =
            (&mut *self.identity.borrow_mut(), self.later_dollar_zeros.borrow_mut());
        let fresh = FIRST_DOLLAR_ZERO.wrapping_add_signed(identity.numbers_used());
        let reusable = || {
            let first = identity.highest_loaded + 1;
            let resumed = self.reused_dollar_zero.get().max(first)..=LAST_DOLLAR_ZERO;
            resumed.chain(first..=LAST_DOLLAR_ZERO).find(|number| !taken.contains(number))
        };
        let number = (fresh > LAST_DOLLAR_ZERO).then(reusable).flatten().unwrap_or(fresh);
        if number == fresh {
            identity.dollar_zero_shift += 1;
        } else {
            self.reused_dollar_zero.set(number + 1);
        }
        taken.insert(number);
        number
    }

    pub(crate) fn release_dollar_zero(&self, number: u32) {
        self.later_dollar_zeros.borrow_mut().remove(&number);
    }

    /// Has each file looked for and read afresh when it is next needed.
    pub(crate) fn forget_files(&self) {
        self.places.borrow_mut().values_mut().for_each(|(_, is_current)| *is_current = false);
        self.found.take();
    }

    /// Stands for the path of boxes that leads to a canvas.
    pub(crate) fn path_key(&self, parent_key: u64, identity: Symbol) -> u64 {
        let key = FxBuildHasher.hash_one((parent_key, identity));
        let mut repeats = self.repeats.borrow_mut();
        let count = repeats.entry(key).or_default();
        *count += 1;
        FxBuildHasher.hash_one((key, *count))
    }
}

#[test]
fn dollar_zeros_stay_within_six_digits_and_skip_those_in_use() {
    let loader = Loader::new(ReloadIdentity::default());
    let (loaded, kept) = (loader.dollar_zero(0), loader.later_dollar_zero());
    let mut cycle = std::iter::repeat_with(|| {
        let number = loader.later_dollar_zero();
        loader.release_dollar_zero(number);
        number
    });
    assert_eq!((loaded, kept), (1003, 1004));
    assert_eq!(cycle.nth((LAST_DOLLAR_ZERO - kept - 1) as usize), Some(LAST_DOLLAR_ZERO));
    assert_eq!(Vec::from_iter(cycle.take(2)), [1005, 1006]);
}
