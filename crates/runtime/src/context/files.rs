//! Where a box may read and write files, and which files a reload depends on.

use crate::model::{NodeContext, World};
use crate::parts::budget::OPENING_WORK;
use crate::parts::canvas::Scope;
use santoor_files::{self as files, WriteSandbox};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
struct Sources(RefCell<BTreeSet<PathBuf>>);

impl<'a> NodeContext<'a> {
    /// Where this box looks for files, in order: declared folders, its own file's, the host's.
    pub fn search_folders(&self) -> Vec<PathBuf> {
        let scopes = self.enclosing().filter_map(|canvas| canvas.scope.as_ref());
        let mut folders: Vec<_> =
            scopes.flat_map(|scope| scope.declared.borrow().clone()).collect();
        folders.push(self.scope().folder().to_owned());
        folders.extend_from_slice(&self.world.settings.search_paths);
        folders
    }

    /// The file that this box means by `name`. If there is none, that is reported.
    pub fn find_file(&self, name: &str) -> Option<PathBuf> {
        let folders = self.search_folders();
        let found = self.world.offload(|| files::find_file(&folders, name));
        if found.is_none() {
            self.error(format_args!("cannot find the file {name}; put it beside the patch, or add its folder with --path"));
        }
        found
    }

    /// Finds and reads a text file, and has the worker `parse` it. A failure is reported.
    pub fn read_text_file<T: Send>(
        &self,
        name: &str,
        parse: impl FnOnce(String) -> T + Send,
    ) -> Option<(PathBuf, T)> {
        let path = self.find_file(name).filter(|_| self.spend(OPENING_WORK))?;
        match self.world.offload(|| files::read_text(&path).map(parse)) {
            Ok(parsed) => Some((path, parsed)),
            Err(error) => {
                self.error(format_args!("cannot read {}: {error}", path.display()));
                None
            }
        }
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
    pub fn sources(&self) -> BTreeSet<PathBuf> {
        self.host().singleton::<Sources>().0.borrow().clone()
    }
}
