//! A file both as a tree of its text and as what it says.

use crate::{pd, wire};
use santoor_patch::atom::Word;
use santoor_patch::wire::words;
use santoor_patch::{self as patch, Canvas, Document, Format, Item, ItemKind, SyntaxError};
use std::fmt;

pub const EMPTY_PD: &str = "#N canvas 60 60 450 300 12;\n";

pub struct File {
    pub document: Document,
    pub syntax: Syntax,
}

#[derive(Clone)]
pub enum Syntax {
    Pd(pd::Records),
    Wire(wire::Lines),
}

pub fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

pub fn read(format: Format, text: &str) -> Result<Document, String> {
    let describe = |error: &SyntaxError| format!("line {}: {}", error.span.line, error.message);
    match format {
        _ if is_blank(text) => Ok(Document::default()),
        Format::Pd => patch::pd::read(text).map_err(|error| describe(&error)),
        Format::Wire => patch::wire::read(text).map_err(|errors| describe(&errors[0])),
    }
}

/// The record that opens a subpatch repeats its name.
pub fn window_title(subpatch: &Item) -> Word {
    let name = subpatch.words.get(1).filter(|word| word.symbol().is_some_and(|it| !it.is_empty()));
    name.cloned().unwrap_or_else(|| Word::Symbol("(subpatch)".into()))
}

/// That of a subpatch, closed.
pub fn window([width, height]: [i32; 2], title: Word) -> Vec<Word> {
    let number = |value: i32| Word::Number(value.into());
    vec![number(60), number(60), number(width), number(height), title, number(0)]
}

impl File {
    pub fn parse(format: Format, text: &str) -> Result<Self, String> {
        let document = read(format, text)?;
        let syntax = match format {
            Format::Pd => Syntax::Pd(pd::Records::parse(text, &document.root)),
            Format::Wire => Syntax::Wire(wire::Lines::parse(text)?),
        };
        Ok(Self { document, syntax })
    }

    /// As the format's writer puts it. Ports must be numbers, and for a `.pd` file all must be laid out.
    pub fn write(format: Format, document: &Document) -> Result<Self, String> {
        let text = match format {
            Format::Pd => patch::pd::write(document),
            Format::Wire => patch::wire::write(document),
        };
        Self::parse(format, &text)
    }

    pub fn of_items(format: Format, mut items: Vec<Item>) -> Result<Self, String> {
        for item in &mut items {
            let title = window_title(item);
            if let ItemKind::Subpatch(inside) = &mut item.kind
                && inside.window.is_empty()
            {
                inside.window = window([450, 300], title);
            }
        }
        let root = Canvas { window: words("60 60 450 300 12"), items, ..Canvas::default() };
        Self::write(format, &Document { root, ..Document::default() })
    }

    pub fn format(&self) -> Format {
        match self.syntax {
            Syntax::Pd(_) => Format::Pd,
            Syntax::Wire(_) => Format::Wire,
        }
    }

    pub fn canvas(&self, path: &[usize]) -> Option<&Canvas> {
        path.iter()
            .try_fold(&self.document.root, |canvas, &index| canvas.items.get(index)?.inside())
    }

    /// The boxes and wires of one canvas, as a file of their own.
    pub fn excerpt(&self, path: &[usize]) -> Result<Self, String> {
        let text = match &self.syntax {
            Syntax::Pd(records) => records.excerpt(path, EMPTY_PD)?,
            Syntax::Wire(lines) => lines.excerpt(path)?,
        };
        let excerpt = Self::parse(self.format(), &text)?;
        if self.canvas(path).map(|it| it.items.len()) != Some(excerpt.document.root.items.len()) {
            return Err(
                "the records of this canvas are damaged, and it can be edited only as text".into(),
            );
        }
        Ok(excerpt)
    }
}

impl fmt::Display for Syntax {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&match self {
            Self::Pd(records) => records.text(),
            Self::Wire(lines) => lines.text(),
        })
    }
}
