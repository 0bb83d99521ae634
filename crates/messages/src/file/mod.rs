//! The functions of `[file]`. As in Pd they act at once, so they belong in a patch's loading.

mod common;
mod handle;
mod names;
mod system;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    handle::Handle::CLASS,
    handle::Define::CLASS,
    names::Names::CLASS,
    system::Query::CLASS,
    system::Change::CLASS,
];
