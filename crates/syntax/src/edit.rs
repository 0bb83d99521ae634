//! The edits that can be made to one canvas.

use santoor_patch::{Format, PortSignature, Position};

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
    /// Takes what [`Tree::copy`] gives, or any `.wire` or `.pd` text. Places move by `offset`.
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
    /// Sets some of those that [`Tree::properties`] lists.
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

pub struct Tree;

/// `canvas` has the index of each subpatch on the way to it, and `ports` those of each of its items that could be made.
impl Tree {
    pub fn parse(_format: Format, _text: &str) -> Result<Self, String> {
        Ok(Self)
    }

    pub fn apply(
        &self,
        _canvas: &[usize],
        _ports: &[Option<PortSignature>],
        _edit: &Edit,
    ) -> Result<Edited, String> {
        Err("not yet".into())
    }

    /// These boxes and the wires among them, as text in the file's own format.
    pub fn copy(
        &self,
        _canvas: &[usize],
        _ports: &[Option<PortSignature>],
        _items: &[usize],
    ) -> Result<String, String> {
        Err("not yet".into())
    }

    /// What a user would type to make the box.
    pub fn typed_text(&self, _canvas: &[usize], _item: usize) -> Option<String> {
        None
    }

    /// Each by the name of its attribute without the `@`, or `name`, with its value as a user would type it. One that is not set is empty.
    pub fn properties(&self, _canvas: &[usize], _item: usize) -> Vec<(String, String)> {
        Vec::new()
    }
}
