//! The tree of a `.wire` file: its statements, each with its spaces and comments.
//!
//! A box, its mentions and a comment have the index of their item on its canvas.

mod attributes;
mod boxes;
mod comments;
mod connect;
mod excerpt;
mod follow;
mod names;
mod parse;
mod print;
mod split;
mod style;

use santoor_patch::Arrow;

#[derive(Clone)]
pub struct Lines {
    root: Vec<Line>,
    line_end: &'static str,
}

/// A statement, which may go on over several lines of the file.
#[derive(Clone, Default)]
struct Line {
    indent: String,
    body: Body,
    comment: Option<Comment>,
    /// With any spaces before the line end.
    end: String,
}

#[derive(Clone, Default)]
enum Body {
    #[default]
    Blank,
    /// What is left of a `sub` line after its attributes. A comment there belongs to the canvas inside.
    Opening,
    Chain(Chain),
    Keyed(Keyed),
    /// A version, `canvas`, `struct` or `declare`, which make no item.
    Setting(String),
}

/// An item whose statement starts with a keyword.
#[derive(Clone)]
struct Keyed {
    /// With the spaces after it.
    keyword: String,
    term: Term,
    /// The lines of a subpatch.
    inside: Option<Vec<Line>>,
    /// An array's `=` and values, or a subpatch's `end` with its indentation.
    rest: String,
}

#[derive(Clone, Default)]
struct Chain {
    groups: Vec<Group>,
    /// One between each two groups.
    joints: Vec<Joint>,
}

#[derive(Clone)]
struct Group {
    terms: Vec<Term>,
    /// One before each term and one after the last, with the parentheses and commas.
    gaps: Vec<Gap>,
}

#[derive(Clone)]
struct Joint {
    before: String,
    arrow: Arrow,
    after: Gap,
}

/// Spaces and punctuation within a chain, and the comments among them.
#[derive(Clone, Default)]
struct Gap {
    /// Each with all that is between it and the one before.
    comments: Vec<(String, Comment)>,
    rest: String,
}

#[derive(Clone, Default)]
struct Comment {
    space: String,
    /// With its `#`.
    text: String,
    /// `None` if it has no words. The lines of one comment have the same.
    item: Option<usize>,
}

#[derive(Clone, Default)]
struct Term {
    item: usize,
    /// Empty if the box has none.
    name: String,
    /// `None` for a mention.
    definition: Option<Definition>,
    port: Option<String>,
}

#[derive(Clone, Default)]
struct Definition {
    /// Between a name and the text.
    equals: String,
    /// With its brackets or braces, or an array's name and size. Empty for `sub NAME`.
    text: String,
    attributes: Vec<Attribute>,
}

#[derive(Clone)]
struct Attribute {
    space: String,
    /// With its `@`.
    name: String,
    /// With the spaces before it, and its braces.
    value: String,
}

impl Gap {
    fn of(text: &str) -> Self {
        Self { comments: Vec::new(), rest: text.into() }
    }
}

impl Group {
    fn of(terms: Vec<Term>) -> Self {
        let mut gaps = vec![Gap::of(", "); terms.len() + 1];
        [gaps[0], gaps[terms.len()]] =
            if terms.len() > 1 { ["(", ")"] } else { ["", ""] }.map(Gap::of);
        Self { terms, gaps }
    }

    fn sole(&self) -> Option<&Term> {
        self.terms.first().filter(|_| self.terms.len() == 1)
    }
}

impl Joint {
    fn of(arrow: Arrow) -> Self {
        Self { before: " ".into(), arrow, after: Gap::of(" ") }
    }
}

impl Term {
    fn mention(item: usize, port: Option<String>) -> Self {
        Self { item, port, ..Self::default() }
    }

    fn defines(&self, item: usize) -> bool {
        self.item == item && self.definition.is_some()
    }
}

impl Keyed {
    /// `array NAME SIZE`, and not `array {...}`.
    fn is_short_array(&self) -> bool {
        self.keyword.starts_with("array")
            && self.term.definition.as_ref().is_some_and(|it| !it.text.starts_with('{'))
    }
}

impl Chain {
    fn of(term: Term) -> Self {
        Self { groups: vec![Group::of(vec![term])], joints: Vec::new() }
    }

    /// In the order of the text.
    fn gaps(&mut self) -> impl Iterator<Item = &mut Gap> {
        let joints = self.joints.iter_mut().map(Some).chain([None]);
        let pairs = self.groups.iter_mut().zip(joints);
        pairs.flat_map(|(group, joint)| group.gaps.iter_mut().chain(joint.map(|it| &mut it.after)))
    }

    fn comments(&mut self) -> impl Iterator<Item = &mut Comment> {
        self.gaps().flat_map(|gap| gap.comments.iter_mut().map(|(_, comment)| comment))
    }
}

impl Line {
    fn new(indent: &str, body: Body, end: &str) -> Self {
        Self { indent: indent.into(), body, comment: None, end: end.into() }
    }

    fn is_empty(&self) -> bool {
        matches!(self.body, Body::Blank) && self.comment.is_none()
    }

    fn chain(&self) -> Option<&Chain> {
        if let Body::Chain(chain) = &self.body { Some(chain) } else { None }
    }

    fn chain_mut(&mut self) -> Option<&mut Chain> {
        if let Body::Chain(chain) = &mut self.body { Some(chain) } else { None }
    }

    fn keyed(&self) -> Option<&Keyed> {
        if let Body::Keyed(keyed) = &self.body { Some(keyed) } else { None }
    }

    fn inside(&self) -> Option<&Vec<Line>> {
        self.keyed()?.inside.as_ref()
    }

    fn terms(&self) -> impl Iterator<Item = &Term> {
        let groups = self.chain().into_iter().flat_map(|chain| &chain.groups);
        groups.flat_map(|group| &group.terms).chain(self.keyed().map(|keyed| &keyed.term))
    }

    fn terms_mut(&mut self) -> impl Iterator<Item = &mut Term> {
        let (groups, term) = match &mut self.body {
            Body::Chain(chain) => (&mut chain.groups[..], None),
            Body::Keyed(keyed) => (&mut [][..], Some(&mut keyed.term)),
            _ => (&mut [][..], None),
        };
        groups.iter_mut().flat_map(|group| &mut group.terms).chain(term)
    }

    fn defines(&self, item: usize) -> bool {
        self.terms().any(|term| term.defines(item))
    }

    /// Those within its chain, and the one at its end.
    fn comments(&mut self) -> impl Iterator<Item = &mut Comment> {
        let chain = if let Body::Chain(chain) = &mut self.body { Some(chain) } else { None };
        chain.into_iter().flat_map(Chain::comments).chain(&mut self.comment)
    }
}

/// The graph of an `array` statement has no lines of its own.
const NO_LINES: &str =
    "this graph holds only its array, which is edited from the canvas that shows it";

impl Lines {
    fn canvas(&self, path: &[usize]) -> Result<&Vec<Line>, String> {
        let inside = path.iter().try_fold(&self.root, |lines, &item| {
            lines.iter().find(|it| it.defines(item))?.inside()
        });
        inside.ok_or_else(|| NO_LINES.into())
    }

    fn canvas_mut(&mut self, path: &[usize]) -> Result<&mut Vec<Line>, String> {
        let inside = path.iter().try_fold(&mut self.root, |lines, &item| {
            let Body::Keyed(keyed) = &mut lines.iter_mut().find(|it| it.defines(item))?.body else {
                return None;
            };
            keyed.inside.as_mut()
        });
        inside.ok_or_else(|| NO_LINES.into())
    }
}
