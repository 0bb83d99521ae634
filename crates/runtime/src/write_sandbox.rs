//! Holds the boxes that write files to the patch's [`Fence`].

use crate::context::Site;
use santoor_files::{self as files, Fence};
use std::path::{Path, PathBuf};

impl Site<'_> {
    pub fn fence(&self) -> Fence {
        let (own, settings) = (self.world.host().scope().full_folder(), &self.world.settings);
        let usual = [own, std::env::temp_dir(), self.world.working_folder.clone()];
        Fence { usual, granted: settings.write_paths.clone() }
    }

    /// Whether the patch may make, change or delete this. A refusal is reported.
    #[must_use]
    pub fn may_write(&self, path: &Path) -> bool {
        let refuse = |error| self.error(format_args!("cannot write {}: {error}", path.display()));
        self.fence().check(path).map_err(refuse).is_ok()
    }

    /// The file that this box means by `name`, if the patch may write to it.
    pub fn file_to_write(&self, name: &str) -> Option<PathBuf> {
        Some(files::resolve(self.scope().folder(), name)).filter(|path| self.may_write(path))
    }
}
