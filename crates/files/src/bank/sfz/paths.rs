//! Finds the files that an instrument names, as the system that it was made on would.

use crate::search::resolve;
use crate::vfs;
use rustc_hash::FxHashMap;
use std::path::{Component, Path, PathBuf};

const MAX_FOLDER_ENTRIES: usize = 100_000;

/// It keeps each folder that it had to look through, by the names in lower case.
#[derive(Default)]
pub struct Finder(FxHashMap<PathBuf, FxHashMap<String, PathBuf>>);

impl Finder {
    /// `name` may have backslashes, and letters in another case than the disk has.
    pub fn find(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let name = name.replace('\\', "/");
        let exact = resolve(folder, &name);
        if vfs::is_file(&exact) {
            return Some(exact);
        }
        let mut path = folder.to_owned();
        for part in Path::new(&name).components() {
            let exact = path.join(part);
            path = match part {
                Component::Normal(part) if !vfs::is_folder(&exact) && !vfs::is_file(&exact) => {
                    self.entries(&path)?.get(&part.to_string_lossy().to_lowercase())?.clone()
                }
                _ => exact,
            };
        }
        vfs::is_file(&path).then_some(path)
    }

    fn entries(&mut self, folder: &Path) -> Option<&FxHashMap<String, PathBuf>> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        Some(self.0.entry(vfs::real_path(folder).ok()?).or_insert_with(|| {
            let mut paths = vfs::list(folder, MAX_FOLDER_ENTRIES).unwrap_or_default();
            paths.sort();
            let name = |path: &Path| Some(path.file_name()?.to_string_lossy().to_lowercase());
            paths.into_iter().filter_map(|path| Some((name(&path)?, path))).collect()
        }))
    }
}
