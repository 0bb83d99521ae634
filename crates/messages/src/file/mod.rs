//! The functions of `[file]`. As in Pd each has finished by the time it answers. Live, the worker does the work.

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
