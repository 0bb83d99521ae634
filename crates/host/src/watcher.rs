//! Notices when a file of the patch has been saved.
//!
//! It watches folders, not files, because many editors save by putting a new file in the old one's place.

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher as _};
use santoor_patch::Format;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

/// A save is several steps, which are over once nothing has happened for this long.
const DEBOUNCE: Duration = Duration::from_millis(15);

pub struct Watcher {
    system: RecommendedWatcher,
    events: Receiver<notify::Result<notify::Event>>,
    folders: BTreeMap<PathBuf, RecursiveMode>,
    sources: BTreeSet<PathBuf>,
    /// What this program itself writes.
    outputs: Vec<PathBuf>,
    /// Set while the patch lacks something, which any new patch file may supply.
    pub watches_any_patch: bool,
    last_change: Option<Instant>,
}

/// For a file that need not exist. A link keeps its own name.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

impl Watcher {
    pub fn new<'a>(outputs: impl Iterator<Item = &'a PathBuf>) -> notify::Result<Self> {
        let (sender, events) = mpsc::channel();
        let (system, outputs) = (
            notify::recommended_watcher(sender)?,
            outputs.filter_map(|path| in_real_folder(path)).collect(),
        );
        let (folders, sources, watches_any_patch, last_change) = Default::default();
        Ok(Self { system, events, folders, sources, outputs, watches_any_patch, last_change })
    }

    /// A folder stands for all that is under it.
    pub fn set_sources(&mut self, sources: &BTreeSet<PathBuf>) -> notify::Result<()> {
        self.sources = sources
            .iter()
            .flat_map(|path| [in_real_folder(path), path.canonicalize().ok()])
            .flatten()
            .collect();
        let parents = self
            .sources
            .iter()
            .filter_map(|path| Some((path.parent()?.into(), RecursiveMode::NonRecursive)));
        let trees = self
            .sources
            .iter()
            .filter(|path| path.is_dir())
            .map(|path| (path.clone(), RecursiveMode::Recursive));
        let mut outcome = Ok(());
        for (folder, mode) in BTreeMap::from_iter(parents.chain(trees)) {
            // A folder that was replaced needs a new watch.
            if self.folders.insert(folder.clone(), mode).is_none()
                || mode == RecursiveMode::Recursive
            {
                outcome = outcome.and(self.system.watch(&folder, mode));
            }
        }
        outcome
    }

    fn matters(&self, path: &Path) -> bool {
        let is_hidden =
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
        let is_inside = path.ancestors().any(|folder| self.sources.contains(folder));
        let is_candidate = self.watches_any_patch && Format::of(path).is_some();
        self.sources.contains(path)
            || (is_inside || is_candidate)
                && !is_hidden
                && !self.outputs.iter().any(|own| own == path)
    }

    /// True once for each save.
    pub fn has_changed(&mut self) -> bool {
        for event in self.events.try_iter().flatten() {
            let is_change = !matches!(
                event.kind,
                EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))
            );
            if event.need_rescan() || is_change && event.paths.iter().any(|path| self.matters(path))
            {
                self.last_change = Some(Instant::now());
            }
        }
        self.last_change.take_if(|instant| instant.elapsed() > DEBOUNCE).is_some()
    }
}
