//! What the main thread and the pages know of the patch.

use rustc_hash::FxHashMap;
use santoor_engine::listing::CanvasKey;
use santoor_inspect::live::{BoxState, Version, Watch};
use santoor_inspect::scalars::ScalarBuffer;
use santoor_patch::Diagnostic;
use santoor_platform::thread::lock;
use santoor_runtime::NodeId;
use std::sync::{Arc, Mutex, MutexGuard, Weak};

#[derive(Clone)]
pub struct Versions {
    /// The last save that could be built, even if it was refused or waits for a beat.
    pub shown: Arc<Version>,
    pub playing: Arc<Version>,
}

#[derive(Default)]
pub struct Shared {
    pub versions: Option<Versions>,
    pub diagnostics: Arc<Vec<Diagnostic>>,
    /// How many of them, at the start, are those of a refused save.
    pub refusal_errors: usize,
    /// These and the rest are of the playing version. Each page owns its watch.
    pub watches: Vec<Weak<Watch>>,
    pub has_new_watch: bool,
    pub states: FxHashMap<NodeId, Arc<BoxState>>,
    pub scalars: FxHashMap<CanvasKey, Arc<ScalarBuffer>>,
}

#[derive(Clone, Default)]
pub struct Patch(Arc<Mutex<Shared>>);

impl Patch {
    /// The main thread waits for this lock, so nothing is drawn under it.
    pub(super) fn lock(&self) -> MutexGuard<'_, Shared> {
        lock(&self.0)
    }

    pub(super) fn versions(&self) -> Option<Versions> {
        self.lock().versions.clone()
    }
}

impl Shared {
    /// Whether the states are of this version, or of one that differs only by what messages have made.
    pub fn is_playing(&self, version: &Version) -> bool {
        self.versions.as_ref().is_some_and(|it| Arc::ptr_eq(&it.playing.index, &version.index))
    }

    pub fn edit_playing(&mut self, edit: impl FnOnce(&mut Version)) {
        let Some(Versions { shown, playing, .. }) = &mut self.versions else { return };
        let is_shown = Arc::ptr_eq(shown, playing);
        edit(Arc::make_mut(playing));
        if is_shown {
            *shown = playing.clone();
        }
    }
}
