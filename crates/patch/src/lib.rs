//! Patches as text: the document model, its readers and writers, and its layout.

pub mod atom;
mod diagnostic;
mod document;
mod escape;
mod format;
pub mod layout;
pub mod lexer;
pub mod pd;
mod ports;
pub mod preset;
pub mod score;
mod spelling;
pub mod timeline;
pub mod wire;

pub use diagnostic::{Diagnostic, Severity};
pub use document::Resolved;
pub use document::{Canvas, Document, Item, ItemKind, Position, Record, Span, SyntaxError, Wire};
pub use format::Format;
pub use ports::{Port, PortInfo, PortSignature, Side};
pub use spelling::nearest;

/// Empties the lines that start with `#`.
fn without_comments(text: &str) -> String {
    let lines = text.lines().map(|line| if line.trim_start().starts_with('#') { "" } else { line });
    Vec::from_iter(lines).join("\n")
}
