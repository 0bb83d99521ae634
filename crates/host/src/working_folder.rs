//! Keeps the process in the folder of the name that it started in.
//!
//! A process stays in a folder that has been deleted or moved aside, so its relative paths would
//! never see the folder that took that one's place.

use std::env;
use std::path::PathBuf;
use std::sync::LazyLock;

static FOLDER: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let real = env::current_dir().ok();
    // The shell's name for it keeps the links on the way, which may later point elsewhere.
    let named = env::var_os("PWD").map(PathBuf::from).filter(|named| {
        named.is_absolute() && named.canonicalize().is_ok_and(|path| Some(path) == real)
    });
    named.or(real)
});

/// The first call notes the name. While no folder has it, the process stays where it is.
pub fn enter_again() {
    if let Some(path) = &*FOLDER {
        let _ = env::set_current_dir(path);
    }
}
