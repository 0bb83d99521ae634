//! The edits that can be made to one canvas.

use santoor_patch::{PortSignature, Position};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxKind {
    /// Also a control, an atom box as `floatatom`, and a new subpatch as `pd NAME`.
    Object,
    Message,
    Comment,
    /// An array in a graph of its own, as `NAME SIZE`.
    Array,
}

/// Boxes are given by their indices among the canvas's items, and wires as source, outlet, target and inlet.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Only a `.pd` file keeps the place. With `source`, that box's first outlet is wired to the new one.
    Put {
        kind: BoxKind,
        text: String,
        at: Position,
        source: Option<usize>,
    },
    /// With the new box's `ports`, wires keep their numbers, and those to ports that it lacks are removed.
    Retype {
        item: usize,
        text: String,
        ports: Option<PortSignature>,
    },
    /// With no place, a box of a `.wire` file goes back to its automatic one.
    Move(Vec<(usize, Option<Position>)>),
    Connect([usize; 4]),
    Delete {
        items: Vec<usize>,
        wires: Vec<[usize; 4]>,
    },
    /// Takes what [`crate::Tree::copy`] gives, or any `.wire` or `.pd` text. Places move by `offset`.
    Paste {
        text: String,
        offset: Position,
    },
    /// Moves boxes into a new subpatch. `places` has where each item of the canvas is drawn.
    Wrap {
        items: Vec<usize>,
        name: String,
        places: Vec<Position>,
    },
    /// Sets some of those that [`crate::Tree::properties`] lists.
    SetProperties {
        item: usize,
        values: Vec<(String, String)>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Edited {
    pub text: String,
    /// The boxes that were made or changed, by their new indices.
    pub items: Vec<usize>,
    /// What the edit has done besides what was asked, such as removing a wire.
    pub notes: Vec<String>,
}
