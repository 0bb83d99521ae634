//! A file both as a tree of its text and as what it says.

use crate::plan::Plan;
use crate::{pd, wire};
use santoor_patch::{self as patch, Canvas, Document, Format, Item, SyntaxError, layout};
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

impl File {
    pub fn parse(format: Format, text: &str) -> Result<Self, String> {
        let document = read(format, text)?;
        let syntax = match format {
            Format::Pd => Syntax::Pd(pd::Records::parse(text, &document.root)),
            Format::Wire => Syntax::Wire(wire::Lines::parse(text)?),
        };
        Ok(Self { document, syntax })
    }

    /// As the format's writer puts it. Ports must be numbers.
    pub fn write(format: Format, mut document: Document) -> Result<Self, String> {
        let text = match format {
            Format::Pd => {
                layout::arrange(&mut document);
                patch::pd::write(&document)
            }
            Format::Wire => patch::wire::write(&document),
        };
        Self::parse(format, &text)
    }

    pub fn of_items(format: Format, items: Vec<Item>) -> Result<Self, String> {
        Self::write(
            format,
            Document { root: Canvas { items, ..Canvas::default() }, ..Document::default() },
        )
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
        Self::parse(self.format(), &text)
    }
}

impl Syntax {
    pub fn follow(&mut self, plan: &Plan) -> Result<(), String> {
        match self {
            Self::Pd(records) => records.follow(plan, EMPTY_PD),
            Self::Wire(lines) => lines.follow(plan),
        }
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
