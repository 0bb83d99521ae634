//! Files that a host holds in memory. Each set is mounted at a folder name of its own, so that
//! searching and caching treat its paths like any others.
#![warn(missing_docs)]

use santoor_platform::thread::lock;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

const ROOT_PREFIX: &str = "<assets-";

/// Maps a folder name to its set. No engine can see another's files through it.
static SETS: Mutex<Vec<Weak<Set>>> = Mutex::new(Vec::new());
static SERIALS: AtomicU64 = AtomicU64::new(1);

#[derive(Clone)]
#[doc(hidden)]
pub struct Asset {
    pub bytes: Arc<[u8]>,
    /// Changes when it is replaced.
    pub serial: u64,
}

struct Set {
    root: String,
    files: Mutex<BTreeMap<PathBuf, Asset>>,
}

/// Patches, sounds and scores in memory, for a game that packs its files. Clones share their contents.
#[derive(Clone)]
pub struct Assets(Arc<Set>);

/// Without `.` and `..`, and never above the root of the set.
fn normalized<'a>(parts: impl Iterator<Item = Component<'a>>) -> PathBuf {
    let mut path = PathBuf::new();
    for part in parts {
        match part {
            Component::Normal(name) => path.push(name),
            Component::ParentDir => drop(path.pop()),
            _ => {}
        }
    }
    path
}

impl Assets {
    /// An empty set.
    pub fn new() -> Self {
        let root = format!("{ROOT_PREFIX}{}>", SERIALS.fetch_add(1, Relaxed));
        let (set, mut sets) = (Arc::new(Set { root, files: Mutex::default() }), lock(&SETS));
        sets.retain(|set| set.strong_count() > 0);
        sets.push(Arc::downgrade(&set));
        Self(set)
    }

    /// Adds a file by its path from the top of the set, or replaces it for the next reload.
    pub fn insert(&self, path: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) {
        let asset = Asset { bytes: bytes.into(), serial: SERIALS.fetch_add(1, Relaxed) };
        lock(&self.0.files).insert(normalized(path.as_ref().components()), asset);
    }

    /// Takes a file out of the set, and says whether it was there. What is playing from it goes on, and its
    /// memory is freed after that.
    pub fn remove(&self, path: impl AsRef<Path>) -> bool {
        let removed = lock(&self.0.files).remove(&normalized(path.as_ref().components()));
        removed.is_some()
    }

    /// The full path of a file or folder that the set has by this relative one.
    #[doc(hidden)]
    pub fn locate(&self, path: &Path) -> Option<PathBuf> {
        let inner = normalized(path.components());
        // A file on the way may be a pack.
        let is_here = inner.ancestors().any(|file| self.get(file).is_some())
            || !self.children(&inner).is_empty();
        (is_here && !path.has_root()).then(|| self.full_path(&inner))
    }

    /// The set that a full path leads into, and the path from its top.
    #[doc(hidden)]
    pub fn holding(path: &Path) -> Option<(Self, PathBuf)> {
        let mut parts = path.components();
        let root = parts.find_map(|part| {
            part.as_os_str().to_str().filter(|name| name.starts_with(ROOT_PREFIX))
        })?;
        let set = lock(&SETS).iter().filter_map(Weak::upgrade).find(|set| set.root == root)?;
        Some((Self(set), normalized(parts)))
    }

    #[doc(hidden)]
    pub fn full_path(&self, inner: &Path) -> PathBuf {
        Path::new(&self.0.root).join(inner)
    }

    #[doc(hidden)]
    pub fn get(&self, inner: &Path) -> Option<Asset> {
        lock(&self.0.files).get(inner).cloned()
    }

    #[doc(hidden)]
    pub fn children(&self, folder: &Path) -> Vec<PathBuf> {
        let files = lock(&self.0.files);
        let inside =
            files.range(folder.to_owned()..).map_while(|file| file.0.strip_prefix(folder).ok());
        let child = |rest: &Path| Some(self.full_path(&folder.join(rest.components().next()?)));
        let mut children = Vec::from_iter(inside.filter_map(child));
        children.dedup();
        children
    }
}

impl Default for Assets {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Assets {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_set().entries(lock(&self.0.files).keys()).finish()
    }
}
