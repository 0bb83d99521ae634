//! The files that building has read, and the `$0` numbers that it has given out.

use crate::arena::Arena;
use rustc_hash::{FxBuildHasher, FxHashMap};
use santoor_files::bank::Samples;
use santoor_patch::atom::Symbol;
use santoor_patch::{Diagnostic, Document};
use std::cell::RefCell;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};

/// What each version of a patch hands to the next while that loads.
#[derive(Clone, Default)]
pub struct ReloadIdentity {
    /// An instance keeps its number over a reload, since running state may hold it.
    dollar_zeros: FxHashMap<u64, u32>,
    pub(crate) samples: Samples,
    /// Makes the numbers start earlier or later.
    dollar_zero_shift: i32,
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

pub struct Loader {
    /// The process's, as it was when the patch was loaded.
    pub working_folder: PathBuf,
    pub identity: RefCell<ReloadIdentity>,
    /// False to leave out the contents saved with boxes: they are messages, and may write files.
    pub restores: bool,
    documents: Arena<Document>,
    places: RefCell<FxHashMap<PathBuf, u32>>,
    /// How often each path of boxes has come up, to tell equal paths apart.
    repeats: RefCell<FxHashMap<u64, u32>>,
}

impl Loader {
    pub fn new(identity: ReloadIdentity) -> Self {
        let (documents, places, repeats) = Default::default();
        let working_folder = santoor_platform::fs::working_folder().unwrap_or_default();
        Self {
            working_folder,
            identity: identity.into(),
            restores: true,
            documents,
            places,
            repeats,
        }
    }

    /// A file that building has read.
    pub fn read(&self, file: &Path) -> Option<&Document> {
        self.documents.get(*self.places.borrow().get(file)?)
    }

    /// Has a document stand for a file, which need not exist.
    pub fn provide(&self, file: &Path, document: Document) -> Option<&Document> {
        self.places.borrow_mut().insert(file.to_owned(), self.documents.len() as u32);
        self.documents.push(|_| document)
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
        *identity.dollar_zeros.entry(path_key).or_insert(fresh)
    }

    /// Has each file read afresh when it is next needed.
    pub(crate) fn forget_files(&self) {
        self.places.take();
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
