//! How nodes and canvases are named, and where a box was written.

use santoor_patch::atom::Symbol;
use std::hash::Hash;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CanvasId(pub(crate) u32);

/// Where a box was written.
#[derive(Clone, Copy)]
pub struct Origin {
    pub file: Symbol,
    /// 0 for the whole file.
    pub line: u32,
    /// The box as typed, before `$` is expanded.
    pub label: Symbol,
}
