//! Where a box may read and write files, and which files a reload depends on.

use crate::model::{NodeContext, World};
use crate::parts::budget::OPENING_WORK;
use crate::parts::canvas::Scope;
use arrayvec::ArrayVec;
use santoor_files::{self as files, WriteSandbox};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const MAX_SCOPES: usize = santoor_patch::pd::MAX_NESTING + 1;

/// A box's search folders, borrowed, so that only the worker has to allocate.
struct SearchPath<'a> {
    declared: ArrayVec<&'a [PathBuf], MAX_SCOPES>,
    own: &'a Path,
    hosts: &'a [PathBuf],
    added: &'a [PathBuf],
}

impl SearchPath<'_> {
    fn folders(&self) -> Vec<PathBuf> {
        [&self.declared.concat(), &[self.own.to_owned()][..], self.hosts, self.added].concat()
    }
}

#[derive(Default)]
struct Sources(RefCell<BTreeSet<PathBuf>>);

impl<'a> NodeContext<'a> {
    /// Where this box looks for files, in order: declared folders, its own file's, the host's.
    pub fn search_folders(&self) -> Vec<PathBuf> {
        self.with_search_path(|path| path.folders())
    }

    /// Not inlined, or its arrays would lie on the stack of each nested message.
    #[inline(never)]
    fn with_search_path<T>(&self, work: impl FnOnce(&SearchPath) -> T) -> T {
        let scopes = self.enclosing().filter_map(|canvas| canvas.scope.as_ref());
        let declared: ArrayVec<_, MAX_SCOPES> =
            scopes.map(|scope| scope.declared.borrow()).take(MAX_SCOPES).collect();
        let declared = declared.iter().map(|folders| &folders[..]).collect();
        work(&SearchPath {
            declared,
            own: self.scope().folder(),
            hosts: &self.world.settings.search_paths,
            added: &self.world.loader.added_folders.borrow(),
        })
    }

    /// Has the worker find the file that this box means by `name`, and `open` it. If there is none, that is reported.
    pub fn open_file<T: Send>(
        &self,
        name: &str,
        open: impl FnOnce(PathBuf) -> T + Send,
    ) -> Option<T> {
        self.spend(OPENING_WORK).then_some(())?;
        let opened = self.with_search_path(|path| {
            self.world.offload(|| files::find_file(&path.folders(), name).map(open))
        });
        if opened.is_none() {
            self.error(format_args!("cannot find the file {name}; put it beside the patch, or add its folder with --path"));
        }
        opened
    }

    /// Has the worker find, read and `parse` a text file. A failure is reported.
    pub fn read_text_file<T: Send>(
        &self,
        name: &str,
        parse: impl FnOnce(String) -> T + Send,
    ) -> Option<T> {
        let read = self.open_file(name, |path| {
            files::read_text(&path).map(parse).map_err(|error| (path, error))
        })?;
        read.map_err(|(path, error)| {
            self.error(format_args!("cannot read {}: {error}", path.display()))
        })
        .ok()
    }

    /// Asks for a reload when this file changes, or anything under this folder. It need not exist
    /// yet. Only what is asked while the patch loads counts.
    pub fn add_source_file(&self, path: &Path) {
        if !self.world.status.has_started.get() {
            self.singleton::<Sources>().0.borrow_mut().insert(path.to_owned());
        }
    }

    /// The absolute path of a file's folder.
    pub fn full_folder(&self, scope: &Scope) -> PathBuf {
        let folder = scope.folder().join(".");
        // Only a relative path needs the system.
        let absolute = || santoor_platform::fs::absolute(&folder).unwrap_or_default();
        if folder.is_absolute() { absolute() } else { self.world.offload(absolute) }
            .components()
            .collect()
    }

    pub fn write_sandbox(&self) -> WriteSandbox {
        let (own, settings) = (self.full_folder(self.world.host().scope()), &self.world.settings);
        let defaults = [
            own,
            santoor_platform::fs::temporary_folder(),
            self.world.loader.working_folder.clone(),
        ];
        WriteSandbox { defaults, granted: settings.write_paths.clone() }
    }

    /// Whether the patch may make, change or delete this. A refusal is reported.
    #[must_use]
    pub fn may_write(&self, path: &Path) -> bool {
        let refuse = |error| self.error(format_args!("cannot write {}: {error}", path.display()));
        let sandbox = self.write_sandbox();
        self.world.offload(|| sandbox.check(path)).map_err(refuse).is_ok()
    }

    /// The file that this box means by `name`, if the patch may write to it.
    pub fn file_to_write(&self, name: &str) -> Option<PathBuf> {
        Some(files::resolve(self.scope().folder(), name)).filter(|path| self.may_write(path))
    }
}

impl World {
    /// The first patch, which may be in a pack.
    pub fn file(&self) -> &Path {
        &self.host().scope().file
    }

    pub fn sources(&self) -> BTreeSet<PathBuf> {
        self.host().singleton::<Sources>().0.borrow().clone()
    }
}
