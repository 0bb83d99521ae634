//! The parts of an outline. Ranges count bytes, and boxes, ends and canvases are given by their indices.

use santoor_patch::Side;
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;
use std::ops::Range;

#[derive(Default)]
pub struct Outline {
    pub boxes: Vec<WrittenBox>,
    pub ends: Vec<End>,
    /// Each joins all the ends of one range to all of the other.
    pub arrows: Vec<[Range<usize>; 2]>,
    /// The first comment, if it comes before the boxes.
    pub heading: String,
    /// The parts of the text that make no sense.
    pub skipped: Vec<Range<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum BoxKind {
    /// Also an atom box.
    Object,
    Message,
    Array,
    Subpatch,
    /// A scalar or a template, or in a `.pd` file a comment.
    Other,
}

pub struct WrittenBox {
    pub kind: BoxKind,
    /// The subpatch that it is in.
    pub canvas: Option<usize>,
    /// A subpatch of a `.wire` file reaches to its `end`.
    pub range: Range<usize>,
    pub name: Option<Range<usize>>,
    pub words: Vec<Token>,
    pub attributes: Vec<Attribute>,
    /// The comment above it or after it.
    pub comment: String,
    /// Its `@port` in a `.wire` file, and its x in a `.pd` file.
    pub order: Option<i64>,
}

pub struct Attribute {
    /// With its `@`.
    pub name: String,
    pub range: Range<usize>,
    pub words: Vec<Token>,
}

/// A box where it stands in a chain, or at one end of a `connect` record.
#[derive(Default)]
pub struct End {
    pub canvas: Option<usize>,
    /// `None` for a name that no box has.
    pub target: Option<usize>,
    /// Set where the box is written elsewhere.
    pub name: Option<Range<usize>>,
    /// Its name or number.
    pub port: Option<Range<usize>>,
    pub is_source: bool,
    pub is_target: bool,
}

#[derive(Clone)]
pub struct Token {
    pub word: Word,
    pub range: Range<usize>,
}

impl Token {
    /// With its `$0` or `$1` as it is typed. A number or a separator names nothing.
    pub fn name(&self) -> Option<String> {
        match &self.word {
            Word::Symbol(text) | Word::DollarSymbol(text) => Some(text.clone()),
            Word::Dollar(index) => Some(format!("${index}")),
            _ => None,
        }
    }
}

/// A cursor at either end of a word is on it.
pub fn touches(range: &Range<usize>, offset: usize) -> bool {
    (range.start..=range.end).contains(&offset)
}

/// The words of a part of a text.
pub fn tokens(text: &str, range: Range<usize>) -> impl Iterator<Item = Token> {
    let start = range.start;
    Lexer::new(&text[range]).map(move |(word, span)| Token {
        word,
        range: start + span.start as usize..start + span.end as usize,
    })
}

impl WrittenBox {
    pub fn new(kind: BoxKind, canvas: Option<usize>, range: Range<usize>) -> Self {
        let (name, words, attributes, comment, order) = Default::default();
        Self { kind, canvas, range, name, words, attributes, comment, order }
    }

    pub fn symbol(&self, index: usize) -> Option<&str> {
        self.words.get(index)?.word.symbol()
    }

    /// The first word of an object box.
    pub fn head(&self) -> Option<&str> {
        self.symbol(0).filter(|_| self.kind == BoxKind::Object)
    }

    pub fn port_side(&self) -> Option<Side> {
        match self.head()? {
            "inlet" | "inlet~" => Some(Side::Inlet),
            "outlet" | "outlet~" => Some(Side::Outlet),
            _ => None,
        }
    }

    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Those of its attributes too.
    pub fn all_words(&self) -> impl Iterator<Item = &Token> {
        self.words.iter().chain(self.attributes.iter().flat_map(|attribute| &attribute.words))
    }
}

impl End {
    /// The sides on which its port may be.
    pub fn sides(&self) -> impl Iterator<Item = Side> + use<> {
        let sides = [(self.is_target, Side::Inlet), (self.is_source, Side::Outlet)];
        sides.into_iter().filter_map(|(is_used, side)| is_used.then_some(side))
    }
}

impl Outline {
    pub fn boxes_on(&self, canvas: Option<usize>) -> impl Iterator<Item = (usize, &WrittenBox)> {
        self.boxes.iter().enumerate().filter(move |(_, written)| written.canvas == canvas)
    }
}
