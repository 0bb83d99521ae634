//! Looks for the files that a patch names, in a list of folders.

use std::path::{Path, PathBuf};

/// What `name` means to a patch in `folder`. As in Pd, `~/` is the user's home.
pub fn resolve(folder: &Path, name: &str) -> PathBuf {
    let at_home = name.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    at_home.unwrap_or_else(|| folder.join(name))
}

/// The first file of this name in `folders`. An absolute name stands for itself.
pub fn find_file(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    find_any(folders, &[name])
}

/// As in Pd, `[kit]` may be `kit.pd` or `kit/kit.pd`.
pub fn find_abstraction(folders: &[PathBuf], name: &str) -> Option<PathBuf> {
    let last_part = Path::new(name).file_name()?.to_string_lossy();
    find_any(folders, &[&format!("{name}.pd"), &format!("{name}/{last_part}.pd")])
}

fn find_any(folders: &[PathBuf], names: &[&str]) -> Option<PathBuf> {
    let candidates =
        folders.iter().flat_map(|folder| names.iter().map(|name| resolve(folder, name)));
    candidates.into_iter().find(|path| path.is_file())
}
