//! Patches as text: the document model, and the readers that fill it.

mod diagnostic;
mod document;
mod format;
pub mod lexer;
pub mod pd;
mod ports;
pub mod score;
mod spelling;
pub mod wire;

pub use diagnostic::{Diagnostic, Severity};
pub use document::{Canvas, Document, Item, ItemKind, Position, Record, Span, SyntaxError, Wire};
pub use format::Format;
pub use ports::{Face, Port, Side, Socket};
pub use spelling::nearest;
