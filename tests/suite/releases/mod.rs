//! The two promises of `docs/releases.md`, held against each folder of `tests/releases`.

#[cfg(target_os = "linux")]
mod c_program;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod freeze;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod inventory;
#[cfg(feature = "cli")]
mod stored;

use std::path::{Path, PathBuf};

/// Each release's Rust program is a module here.
macro_rules! releases {
    ($($name:literal: $module:ident = $program:literal),* $(,)?) => {
        const RELEASES: &[&str] = &[$($name),*];
        // A frozen program cannot follow later advice.
        $(#[allow(deprecated, clippy::all)] #[path = $program] mod $module;)*
    };
}

releases! {
    "5d6f268": rust_5d6f268 = "../../releases/5d6f268/programs/api.rs",
}

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn folder(release: &str) -> PathBuf {
    Path::new(ROOT).join("tests/releases").join(release)
}

/// Where `cargo test` leaves `libsantoor`: beside this program, and not beside the command.
#[cfg(target_os = "linux")]
fn library_folder() -> PathBuf {
    std::env::current_exe().unwrap().parent().unwrap().into()
}

#[test]
fn every_frozen_release_is_listed() {
    let entries = folder("").read_dir().unwrap().map(Result::unwrap);
    let mut found =
        Vec::from_iter(entries.filter(|it| it.path().is_dir()).map(|it| it.file_name()));
    let mut listed = RELEASES.to_vec();
    found.sort();
    listed.sort_unstable();
    assert_eq!(found, listed);
}
