//! Each release's C program, linked to today's library.

use super::{RELEASES, ROOT, folder, library_folder};
use std::path::Path;
use std::process::Command;

fn compile_and_run(release: &str, headers: &Path) {
    // A quoted include looks beside the source first, so the source is compiled from a copy.
    let scratch = tempfile::tempdir().unwrap();
    std::fs::copy(folder(release).join("programs/api.c"), scratch.path().join("api.c")).unwrap();
    let compiled = Command::new("cc")
        .args(["-std=c11", "-Werror", "-Wno-deprecated-declarations"])
        .args(["api.c", "-o", "api", "-lsantoor", "-I"])
        .arg(headers)
        .arg("-L")
        .arg(library_folder())
        .current_dir(&scratch)
        .output()
        .unwrap();
    assert!(compiled.status.success(), "{release}: {}", String::from_utf8_lossy(&compiled.stderr));

    let ran = Command::new(scratch.path().join("api"))
        .env("LD_LIBRARY_PATH", library_folder())
        .current_dir(&scratch)
        .output()
        .unwrap();
    assert!(ran.status.success() && ran.stdout == b"ok\n", "{release}: {ran:?}");
}

#[test]
fn a_program_built_with_its_own_header_still_runs() {
    for release in RELEASES {
        compile_and_run(release, &folder(release).join("programs"));
    }
}

#[test]
fn a_program_still_builds_with_the_present_header() {
    for release in RELEASES {
        compile_and_run(release, &Path::new(ROOT).join("include"));
    }
}
