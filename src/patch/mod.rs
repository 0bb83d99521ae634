//! Patches as text: the document model, its readers and writers, and its layout.

mod diagnostic;
mod document;
#[cfg(feature = "cli")]
mod escape;
mod format;
#[cfg(feature = "cli")]
pub mod layout;
pub mod lexer;
pub mod pd;
mod ports;
pub mod score;
mod spelling;
pub mod timeline;
pub mod wire;

pub use diagnostic::{Diagnostic, Severity};
#[cfg(feature = "cli")]
pub use document::Found;
pub use document::{Canvas, Document, Item, ItemKind, Position, Record, Span, SyntaxError, Wire};
pub use format::Format;
pub use ports::{Face, Port, Side, Socket};
pub use spelling::nearest;
