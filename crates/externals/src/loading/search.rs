//! Where Pd looks for a binary, and what it may be called.

use santoor_files::{self as files, vfs};
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const STANDARD_FOLDERS: &[&str] = if cfg!(target_os = "macos") {
    &["~/Documents/Pd/externals", "~/Library/Pd", "/Library/Pd"]
} else {
    &[
        "~/Documents/Pd/externals",
        "~/.local/lib/pd/extra",
        "~/pd-externals",
        "/usr/local/lib/pd-externals",
        "/usr/local/lib/pd/extra",
        "/usr/lib/puredata/extra",
        "/usr/lib/pd/extra",
    ]
};

/// In the order that they are tried.
static EXTENSIONS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let processor = match ARCH {
        "x86_64" => "amd64",
        "x86" => "i386",
        "aarch64" => "arm64",
        other => other,
    };
    let (system, universal) = if OS == "macos" { ("darwin", Some("fat")) } else { (OS, None) };
    let processors = || std::iter::once(processor).chain(universal);
    // The number is the size of a float, and 0 stands for any.
    let tagged = processors().flat_map(|it| [32, 0].map(|bits| format!("{system}-{it}-{bits}.so")));
    let older = processors().chain((ARCH == "x86_64" && OS == "linux").then_some("ia64"));
    let older = older.map(|it| format!("{}_{it}", &system[..1]));
    tagged.chain(older).chain([format!("pd_{system}"), "so".into()]).collect()
});

/// Those that exist.
pub fn standard_folders() -> Vec<PathBuf> {
    let all = STANDARD_FOLDERS.iter().map(|folder| files::resolve(Path::new("/"), folder));
    all.filter(|folder| folder.is_dir()).collect()
}

/// `object` for `library/object`.
pub fn last_part(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// `[kit]` may be `kit.EXTENSION` or `kit/kit.EXTENSION`.
pub fn binary_in(folder: &Path, name: &str) -> Option<PathBuf> {
    let stems = [name.to_owned(), format!("{name}/{}", last_part(name))];
    let names =
        stems.iter().flat_map(|stem| EXTENSIONS.iter().map(move |it| format!("{stem}.{it}")));
    names.map(|name| files::resolve(folder, &name)).find(|path| vfs::is_file(path))
}
