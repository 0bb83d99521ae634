//! Which files a page may write.

use santoor_files::{vfs, with_slashes};
use santoor_patch::Format;
use std::path::{Path, PathBuf};

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// For a missing file too, if its folder is there.
pub fn real_path(file: &Path) -> Option<PathBuf> {
    let missing = || Some(vfs::real_path(folder_of(file)).ok()?.join(file.file_name()?));
    vfs::real_path(file).ok().or_else(missing)
}

/// The real path of a patch file under the folder of `patch`. The user has named that one, so it may be a link to anywhere.
pub fn check(patch: &Path, file: &Path) -> Result<PathBuf, String> {
    let refusal = |reason: &str| Err(format!("{} is read-only: {reason}", with_slashes(file)));
    if santoor_abstractions::text(file).is_some() {
        return refusal("it is built into santoor");
    }
    if vfs::container(file) != file {
        return refusal("it is in a pack");
    }
    let (Some(real), Ok(folder)) = (real_path(file), vfs::real_path(folder_of(patch))) else {
        return refusal("its folder cannot be found");
    };
    if Format::of(file).is_none() || Format::of(&real).is_none() {
        refusal("it is not a .wire or .pd file")
    } else if !real.starts_with(folder) && file != patch {
        refusal("it is outside the patch's folder")
    } else {
        Ok(real)
    }
}
