//! The functions of `[file]`. As in Pd they act at once, so they belong in a patch's loading.

mod handle;
mod names;
mod system;

use santoor_files as files;
use santoor_runtime::prelude::*;
use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub const CLASSES: &[&Class] = &[
    handle::Handle::CLASS,
    handle::Define::CLASS,
    names::Names::CLASS,
    system::Query::CLASS,
    system::Change::CLASS,
];

/// What one call to the file system costs, in messages.
const CALL_WORK: usize = 2000;

/// Where `[file cwd]` has moved to. The process's own folder belongs to the host.
#[derive(Default)]
struct WorkingFolder(RefCell<PathBuf>);

fn full_path(cx: &NodeContext, name: Symbol) -> PathBuf {
    cx.note_blocking("uses the file system");
    let folder = cx.world.loader.working_folder.join(&*cx.singleton::<WorkingFolder>().0.borrow());
    files::resolve(&folder, &cx.text(name))
}

fn symbol(cx: &NodeContext, path: &Path) -> Symbol {
    cx.intern(&path.to_string_lossy())
}

/// Whether a box reports failures besides banging its right outlet: `-v` says so, and `-q` not.
fn verbosity(flags: &[Atom]) -> Cell<bool> {
    Cell::new(flags.contains(&Symbol::of("-v").into()))
}
