//! The functions of `[file]`. As in Pd they act at once, so they belong in a patch's loading.

mod common;
mod handle;
mod names;
mod system;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    handle::FileHandle::CLASS,
    handle::FileDefine::CLASS,
    names::FilePath::CLASS,
    system::FileQuery::CLASS,
    system::FileChange::CLASS,
];
