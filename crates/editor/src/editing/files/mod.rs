//! The patch files that are being edited. Each goes by the name that the engine has for it.

mod access;
mod conflicts;
mod history;
mod known_file;
mod notices;
mod undo;
mod versions;

pub use history::Direction;

use super::lines::with_lf;
use super::source::Source;
use super::store::Store;
use history::History;
use known_file::KnownFile;
use notices::Notices;
use santoor_engine::Controller;
use santoor_files::{vfs, with_slashes};
use santoor_patch::Format;
use santoor_syntax::encode_like;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

pub fn empty_patch(format: Format) -> &'static str {
    match format {
        Format::Wire => "wire 1\n",
        Format::Pd => "#N canvas 0 50 800 600 12;\n",
    }
}

pub struct Files {
    store: Box<dyn Store>,
    /// The first patch, under whose folder files may be written.
    patch: PathBuf,
    known: BTreeMap<PathBuf, KnownFile>,
    used: BTreeSet<PathBuf>,
    pub(super) history: History,
    pub(super) notices: Notices,
    /// Whether the pages may lack something.
    pub(super) has_news: bool,
    /// These count the versions that the engine has tried: at the last look, once it has tried the one that the
    /// editor last asked for, and the same if that was for an edit.
    seen_attempts: Option<u64>,
    requested_attempt: Option<u64>,
    edited_attempt: Option<u64>,
}

impl Files {
    pub fn new(store: Box<dyn Store>) -> Self {
        Self {
            store,
            patch: PathBuf::new(),
            known: BTreeMap::new(),
            used: BTreeSet::new(),
            history: History::default(),
            notices: Notices::default(),
            has_news: false,
            seen_attempts: None,
            requested_attempt: None,
            edited_attempt: None,
        }
    }

    /// What the file holds now. It fails for one that may not be edited.
    pub fn text(&mut self, file: &Path) -> Result<String, String> {
        Ok(self.writable(file)?.text.to_string())
    }

    /// Writes the file and reloads the patch. With `amends`, one undo takes back this and the change before it.
    pub fn save(
        &mut self,
        controller: &mut Controller,
        file: &Path,
        text: &str,
        amends: bool,
    ) -> Result<(), String> {
        if *self.writable(file)?.text != *text {
            self.write_edit(file, text, amends)?;
            self.reload_edit(controller);
        }
        Ok(())
    }

    /// For the text beside the canvas, which also shows files that may not be edited.
    pub fn source(&mut self, file: &Path) -> Result<Source, String> {
        let read_only = self.writable(file).err();
        let (text, real_path) = match santoor_abstractions::text(file) {
            Some(text) => (text, file),
            None => self.open(file).map(|it| (&*it.text, &*it.real_path))?,
        };
        Ok(Source { text: with_lf(text).into(), real_path: real_path.into(), read_only })
    }

    pub(super) fn used_names(&self) -> impl Iterator<Item = std::borrow::Cow<'_, str>> {
        self.used.iter().filter(|it| self.known.contains_key(*it)).map(|it| it.to_string_lossy())
    }

    /// A page may read only the patch files that the patch uses, and those that it may write.
    fn open(&mut self, file: &Path) -> Result<&KnownFile, String> {
        if !self.known.contains_key(file) {
            let used = access::real_path(file).filter(|_| self.used.contains(file));
            let real_path = used.map_or_else(|| access::check(&self.patch, file), Ok)?;
            // Opening a pipe would wait for ever.
            if !vfs::is_file(file) {
                return Err(format!("there is no file {}", with_slashes(file)));
            }
            let bytes = santoor_files::read_bytes(file)
                .map_err(|error| format!("cannot read {}: {error}", with_slashes(file)))?;
            self.known.insert(file.into(), KnownFile::new(real_path, bytes));
        }
        Ok(&self.known[file])
    }

    fn writable(&mut self, file: &Path) -> Result<&KnownFile, String> {
        let (real_path, name) = (access::check(&self.patch, file)?, with_slashes(file));
        let checked = self.store.check_writable(&real_path);
        checked.map_err(|error| format!("cannot write {name}: {error}"))?;
        let known = Some(self.open(file)?).filter(|it| !it.is_missing);
        known.ok_or_else(|| format!("{name} has been deleted or renamed"))
    }

    fn write_edit(&mut self, file: &Path, text: &str, amends: bool) -> Result<(), String> {
        let old = self.writable(file)?.bytes.clone();
        let new = encode_like(&old, text);
        self.write(file, &new)?;
        self.history.note_edit(file, (&old, &new), amends);
        Ok(())
    }

    fn write(&mut self, file: &Path, bytes: &[u8]) -> Result<(), String> {
        let real_path = access::check(&self.patch, file)?;
        let old = self.known.get(file).filter(|it| !it.is_missing).map(|it| &*it.bytes);
        let written = self.store.replace(&real_path, old, bytes);
        written.map_err(|error| format!("cannot write {}: {error}", with_slashes(file)))?;
        // The patch may use one file by several names.
        let names = self.known.values_mut().filter(|it| it.real_path == real_path);
        names.for_each(|known| known.edit(bytes));
        self.has_news = true;
        Ok(())
    }
}
