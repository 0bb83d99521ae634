//! Where each box, word and wire stands in a text. A statement that makes no sense is skipped, and the rest is read.

mod model;
mod pd;
pub mod wire;

pub use model::{BoxKind, End, Outline, Token, WrittenBox, tokens, touches};
use santoor_patch::Format;

pub fn read(format: Format, text: &str) -> Outline {
    match format {
        Format::Pd => pd::read(text),
        Format::Wire => wire::read(text),
    }
}
