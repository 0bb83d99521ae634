//! Patches as text: the document model, its readers and writers, and its layout.

pub mod atom;
mod diagnostic;
mod document;
pub mod escape;
mod format;
pub mod layout;
pub mod lexer;
mod path;
pub mod pd;
mod ports;
pub mod preset;
mod resolve;
pub mod score;
mod spelling;
pub mod stereo;
pub mod timeline;
pub mod wire;

pub use diagnostic::{Diagnostic, Severity};
pub use document::{
    Arrow, Canvas, Document, EXTERNAL_RECORD, Field, Item, ItemKind, Position, Record, Resolved,
    Span, SyntaxError, Wire,
};
pub use format::Format;
pub use path::{split_drive, with_slashes};
pub use ports::{Port, PortInfo, PortSignature, Side};
pub use spelling::nearest;
