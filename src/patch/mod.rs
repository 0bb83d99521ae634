//! Patches as text: the document model, and the readers that fill it.

mod diagnostic;
mod document;
pub mod lexer;
pub mod pd;
pub mod score;

pub use diagnostic::{Diagnostic, Severity};
pub use document::{Canvas, Document, Item, ItemKind, Position, Record, Span, SyntaxError, Wire};
