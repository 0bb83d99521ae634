//! What a patch file says, whatever its format. The order of boxes and of wires is audible.

use crate::atom::{Word, Words};
use crate::ports::{Port, PortSignature};
use std::sync::Arc;

/// The receiver of the contents that cyclone's externals save with a box.
pub const EXTERNAL_RECORD: &str = "#C";

/// Where something stands in its file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    /// Byte offsets into the text.
    pub start: u32,
    pub end: u32,
    /// The line of `start`, counted from 1.
    pub line: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

impl SyntaxError {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self { span, message: message.into() }
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Document {
    pub root: Canvas,
    /// Data-structure templates, from `#N struct` records.
    pub templates: Vec<Record>,
    /// Records that made no sense and were left out. The rest of the patch stands.
    pub skipped: Vec<SyntaxError>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Canvas {
    /// The editor window: its place, size, and font or name.
    pub window: Vec<Word>,
    pub items: Vec<Item>,
    pub wires: Vec<Wire>,
    /// The flags of `declare`, which take effect before any box is made.
    pub declarations: Vec<Record>,
    /// How the canvas shows on its parent, from `#X coords`.
    pub graph: Option<Vec<Word>>,
    /// A graph's ticks and labels, each from its selector on, such as `xticks 0 10 5`.
    pub axes: Vec<Vec<Word>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub words: Vec<Word>,
    pub span: Span,
}

/// Anything that takes an index in its canvas: a box, comment, array or scalar.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub kind: ItemKind,
    pub words: Vec<Word>,
    /// What a `.wire` file calls it: its identity over a reload, and its port's name from outside.
    pub name: Option<String>,
    /// The names from `@fields`. The words have the numbered forms, such as `$1` and `$f1`.
    pub fields: Vec<Field>,
    /// Only x has a meaning: it orders the ports of a subpatch.
    pub position: Position,
    /// False where the file leaves it to a layout to say where the item is drawn.
    pub is_placed: bool,
    /// For a comment of a `.wire` file, the index of the box that it speaks of. Otherwise it speaks of its canvas.
    pub subject: Option<usize>,
    /// In characters.
    pub width: Option<u32>,
    /// Contents saved with the box, one list for each `#A` record. That of a `#C` record starts with
    /// [`EXTERNAL_RECORD`].
    pub saved: Vec<Vec<Word>>,
    /// Filled in by building the box. Readers leave it empty, and so does a box that cannot be
    /// made.
    pub resolved: Option<Box<Resolved>>,
    pub span: Span,
}

/// The name of a word that comes to a message box, or of a port of `[expr]`, `[pack]` and their kin.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// The `s` of `name:s`, which makes an expression's input `$s1`.
    pub letter: Option<char>,
}

impl std::fmt::Display for Field {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.name)?;
        self.letter.map_or(Ok(()), |letter| write!(out, ":{letter}"))
    }
}

/// What only building a box can tell, for those who lay it out, draw it or write it.
#[derive(Clone, Debug, PartialEq)]
pub struct Resolved {
    pub signature: PortSignature,
    /// Whether its text alone decides its ports, with no say for another file or a `$1`.
    pub is_fixed: bool,
    pub abstraction: Option<Arc<Document>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ItemKind {
    Object,
    Message,
    Comment,
    NumberBox,
    SymbolBox,
    ListBox,
    Array,
    Scalar,
    /// The words are `pd NAME`, or `graph`.
    Subpatch(Box<Canvas>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    pub x: i32,
    pub y: i32,
}

/// Joins two items of a canvas by their indices, which a damaged file may have wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Wire {
    pub from: usize,
    pub outlet: Port,
    pub to: usize,
    pub inlet: Port,
    pub arrow: Arrow,
    pub span: Span,
}

/// Which ports a wire of the file stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrow {
    /// `->`: one outlet and one inlet.
    Single,
    /// `=>`: each pair of signal ports.
    Signals,
    /// `->>`: each pair of ports, from the stated ones on.
    All,
}

impl Arrow {
    pub fn text(self) -> &'static str {
        match self {
            Self::Single => "->",
            Self::Signals => "=>",
            Self::All => "->>",
        }
    }

    pub fn of(text: &str) -> Option<Self> {
        [Self::Single, Self::Signals, Self::All].into_iter().find(|arrow| arrow.text() == text)
    }
}

impl Wire {
    pub fn numbered([from, outlet, to, inlet]: [usize; 4], span: Span) -> Self {
        let (outlet, inlet) = (Port::Number(outlet), Port::Number(inlet));
        Self { from, outlet, to, inlet, arrow: Arrow::Single, span }
    }
}

impl Item {
    pub fn new(kind: ItemKind, words: Vec<Word>, span: Span) -> Self {
        let (name, fields, position, is_placed, subject, width, saved, resolved) =
            Default::default();
        Self {
            kind,
            words,
            name,
            fields,
            position,
            is_placed,
            subject,
            width,
            saved,
            resolved,
            span,
        }
    }

    /// The first word of an object box.
    pub fn class(&self) -> Option<&str> {
        self.words.first().filter(|_| self.kind == ItemKind::Object)?.symbol()
    }

    pub fn inside(&self) -> Option<&Canvas> {
        match &self.kind {
            ItemKind::Subpatch(canvas) => Some(canvas),
            _ => None,
        }
    }

    /// How messages name this item: `[osc~ 440]`, or `{1 2}` for a message box.
    pub fn label(&self) -> String {
        let words = Words(&self.words);
        match self.kind {
            ItemKind::Object | ItemKind::Subpatch(_) => format!("[{words}]"),
            ItemKind::Message => format!("{{{words}}}"),
            ItemKind::Comment => "a comment".into(),
            ItemKind::NumberBox => format!("[floatatom {words}]"),
            ItemKind::SymbolBox => format!("[symbolatom {words}]"),
            ItemKind::ListBox => format!("[listbox {words}]"),
            ItemKind::Array => format!("array {}", Words(&self.words[..self.words.len().min(1)])),
            ItemKind::Scalar => "a scalar".into(),
        }
    }
}
