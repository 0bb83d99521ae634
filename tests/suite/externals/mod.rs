//! Compiled externals. Those of `tests/externals` are built against the system's `m_pd.h`.

mod commands;
mod crashes;
mod interface;
mod loading;
mod playing;

use crate::stage::Stage;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/externals");

/// Makes a binary of some sources, with further flags such as `-DNAME=1`.
fn compile(binary: &Path, words: &[&str]) {
    std::fs::create_dir_all(binary.parent().unwrap()).unwrap();
    let compiled = Command::new("cc")
        .args(
            "-std=gnu11 -Wall -Werror -g -shared -fPIC -pthread -isystem /usr/include/pd"
                .split(' '),
        )
        .args(words)
        .arg("-o")
        .arg(binary)
        .current_dir(SOURCES)
        .output()
        .unwrap();
    let complaints = String::from_utf8_lossy(&compiled.stderr);
    assert!(compiled.status.success(), "this needs Pd's headers, of puredata-dev:\n{complaints}");
}

/// The folder of the library `kit`, which a process must load from one place only.
static KIT: LazyLock<PathBuf> = LazyLock::new(|| {
    let files = Path::new(SOURCES).join("kit").read_dir().unwrap().map(|it| it.unwrap().path());
    let sources = Vec::from_iter(files.filter(|file| file.extension().is_some_and(|it| it == "c")));
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("externals");
    // Another run of these tests may have the old file open.
    let fresh = folder.join(format!("{}.tmp", std::process::id()));
    compile(&fresh, &Vec::from_iter(sources.iter().map(|file| file.to_str().unwrap())));
    std::fs::rename(fresh, folder.join("kit.pd_linux")).unwrap();
    folder
});

/// A folder with `main.wire` and the library `kit`.
fn stage(main: &str) -> Stage {
    let stage = Stage::new("");
    stage.write("main.wire", main);
    std::fs::copy(KIT.join("kit.pd_linux"), stage.path("kit.pd_linux")).unwrap();
    stage
}

/// Classes and symbols last for ever, and are reachable until the end.
fn under_valgrind(program: impl AsRef<std::ffi::OsStr>) -> Command {
    let mut command = Command::new("valgrind");
    command.args(["--quiet", "--error-exitcode=99", "--leak-check=full"]);
    command.args(["--show-leak-kinds=definite", "--errors-for-leak-kinds=definite"]).arg(program);
    command
}
