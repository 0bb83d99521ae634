//! How nodes and canvases are named, and where a box was written.

use santoor_patch::atom::Symbol;
use std::hash::Hash;

const INDEX_BITS: u32 = 20;
/// Generation 0 is never given twice, so an id from loading stays unique. The last is the empty pointer's.
const GENERATIONS: u32 = (1 << (u32::BITS - INDEX_BITS)) - 2;

/// A node's slot, and above that its generation, so that the id of a deleted node does not lead to the next one
/// in its slot. An id comes round again only after 4,094 of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct NodeId(pub u32);

impl NodeId {
    #[inline(always)]
    pub(crate) fn index(self) -> u32 {
        self.0 % (1 << INDEX_BITS)
    }

    /// The id of the next node in this slot.
    pub(crate) fn successor(self) -> Self {
        Self(((self.0 >> INDEX_BITS) % GENERATIONS + 1) << INDEX_BITS | self.index())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
