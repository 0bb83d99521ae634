//! Notices when a file of the patch has been saved.
//!
//! It watches folders, not files, because many editors save by putting a new file in the old one's place.
//! A watch stays with the folder that it was set on, and a checkout may replace that folder, one above it
//! or a link on the way. So it also looks now and then at what each path leads to.

use crate::working_folder;
use notify::event::{EventKind, ModifyKind};
use notify::{ErrorKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use santoor_patch::Format;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

/// A save is several steps, which are over once nothing has happened for this long.
const DEBOUNCE: Duration = Duration::from_millis(15);
const LOOK_INTERVAL: Duration = Duration::from_millis(250);

/// Tells a file or folder from another that has taken its name.
#[derive(PartialEq)]
struct Identity {
    real_path: PathBuf,
    /// A new file may get the inode of one that was just deleted.
    created: Option<SystemTime>,
    #[cfg(unix)]
    inode: u64,
}

impl Identity {
    fn of(path: &Path) -> Option<Self> {
        let metadata = path.metadata().ok()?;
        Some(Self {
            real_path: path.canonicalize().ok()?,
            // Under Wine, a folder's date moves with each new file in it.
            created: metadata.created().ok().filter(|_| !cfg!(windows) || metadata.is_file()),
            #[cfg(unix)]
            inode: std::os::unix::fs::MetadataExt::ino(&metadata),
        })
    }
}

/// Those of a source and of its folder.
fn identities(source: &Path) -> [Option<Identity>; 2] {
    let folder = source.parent().map(|folder| Path::new(".").join(folder));
    [Identity::of(source), folder.and_then(|folder| Identity::of(&folder))]
}

pub struct Watcher {
    system: RecommendedWatcher,
    events: Receiver<(Instant, notify::Result<notify::Event>)>,
    folders: BTreeMap<PathBuf, RecursiveMode>,
    /// The sources as the patch names them, and what each led to when its watch was set.
    named_sources: BTreeMap<PathBuf, [Option<Identity>; 2]>,
    /// The same, as events name them.
    sources: BTreeSet<PathBuf>,
    /// What this program itself writes.
    outputs: Vec<PathBuf>,
    /// Set while the patch lacks something, which any new patch file may supply.
    pub watches_any_patch: bool,
    last_change: Option<Instant>,
    /// The files that have changed since then. An empty path stands for any.
    changed: BTreeSet<PathBuf>,
    last_look: Instant,
}

/// For a file that need not exist. A link keeps its own name.
fn in_real_folder(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?))
}

impl Watcher {
    /// Each event in a watched folder unparks the calling thread.
    pub fn new<'a>(outputs: impl Iterator<Item = &'a PathBuf>) -> notify::Result<Self> {
        let ((sender, events), polling_thread) = (mpsc::channel(), std::thread::current());
        let system = notify::recommended_watcher(move |event| {
            let _ = sender.send((Instant::now(), event));
            polling_thread.unpark();
        })?;
        let (folders, named_sources, sources, watches_any_patch, last_change) = Default::default();
        Ok(Self {
            system,
            events,
            folders,
            named_sources,
            sources,
            outputs: outputs.cloned().collect(),
            watches_any_patch,
            last_change,
            changed: BTreeSet::new(),
            last_look: Instant::now(),
        })
    }

    /// Sets every watch anew. This comes before a reload, so that nothing that is saved during it is missed.
    pub fn renew(&mut self) -> notify::Result<()> {
        for folder in std::mem::take(&mut self.folders).keys() {
            // The watch of a deleted folder has gone with it.
            let _ = self.system.unwatch(folder);
        }
        self.last_change = None;
        self.changed.clear();
        let sources = std::mem::take(&mut self.named_sources).into_keys().collect();
        self.set_sources(&sources)
    }

    /// A folder stands for all that is under it.
    pub fn set_sources(&mut self, sources: &BTreeSet<PathBuf>) -> notify::Result<()> {
        self.named_sources.retain(|path, _| sources.contains(path));
        for path in sources {
            self.named_sources.entry(path.clone()).or_insert_with(|| identities(path));
        }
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
            let before = self.folders.get(&folder);
            if before != Some(&mode) && before != Some(&RecursiveMode::Recursive) {
                match self.system.watch(&folder, mode) {
                    // It has just gone, which the next look will see.
                    Err(error) if matches!(error.kind, ErrorKind::PathNotFound) => {}
                    watched => outcome = outcome.and(watched),
                }
                self.folders.insert(folder, mode);
            }
        }
        outcome
    }

    fn matters(&self, path: &Path) -> bool {
        let is_hidden =
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'));
        let is_inside = path.ancestors().any(|folder| self.sources.contains(folder));
        let is_candidate = self.watches_any_patch && Format::of(path).is_some();
        let is_written = |output: &PathBuf| in_real_folder(output).is_some_and(|own| own == path);
        self.sources.contains(path)
            || (is_inside || is_candidate) && !is_hidden && !self.outputs.iter().any(is_written)
    }

    /// True once for each save, if [`Watcher::renew`] follows. A file that `is_loaded` as it is now does not count.
    pub fn has_changed(&mut self, is_loaded: impl Fn(&Path) -> bool) -> bool {
        while let Ok((instant, event)) = self.events.try_recv() {
            let Ok(event) = event else { continue };
            let is_change = !matches!(
                event.kind,
                EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_))
            );
            let unknown = event.need_rescan().then(PathBuf::new);
            let paths = event.paths.into_iter().filter(|path| is_change && self.matters(path));
            for path in Vec::from_iter(paths.chain(unknown)) {
                self.last_change = Some(instant);
                self.changed.insert(path);
            }
        }
        if self.last_change.is_none() && self.last_look.elapsed() > LOOK_INTERVAL {
            self.look();
        }
        self.last_change.take_if(|instant| instant.elapsed() > DEBOUNCE).is_some()
            && std::mem::take(&mut self.changed)
                .iter()
                .any(|path| path.as_os_str().is_empty() || !is_loaded(path))
    }

    fn look(&mut self) {
        working_folder::enter_again();
        self.last_look = Instant::now();
        for (path, before) in &mut self.named_sources {
            let now = identities(path);
            if now == *before {
                continue;
            }
            // A new file in the old one's place needs no new watch.
            let is_in_place = matches!((&now[0], &before[0]), (Some(new), Some(old)) if new.real_path == old.real_path)
                && now[1] == before[1];
            self.changed.insert(if is_in_place { path.clone() } else { PathBuf::new() });
            (*before, self.last_change) = (now, Some(self.last_look));
        }
    }
}
