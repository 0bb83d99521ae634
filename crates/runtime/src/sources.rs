//! The files that a patch was made from, for a host that reloads it when they change.

use crate::context::Site;
use crate::world::World;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Default)]
struct Sources(RefCell<BTreeSet<PathBuf>>);

impl Site<'_> {
    /// Asks for a reload when this file changes, or anything under this folder. It need not exist
    /// yet. Only what is asked while the patch loads counts.
    pub fn watch(&self, path: &Path) {
        if !self.world.has_started.get() {
            self.common::<Sources>().0.borrow_mut().insert(path.to_owned());
        }
    }
}

impl World {
    pub fn sources(&self) -> BTreeSet<PathBuf> {
        self.host().common::<Sources>().0.borrow().clone()
    }
}
