//! Lossless syntax trees of `.wire` and `.pd` files, and edits that change only their own text.
//!
//! An edit takes three steps. `edits` turns it into a `Plan`, which says what becomes of each box and wire of one canvas,
//! whatever the format. `pd` or `wire` changes the file's tree to match. `outcome` reads the new text, and compares it
//! with the plan.

mod change;
mod edit;
mod edits;
mod encoding;
mod file;
mod format;
mod lines;
mod outcome;
mod pd;
mod plan;
mod spelling;
#[cfg(test)]
mod tests;
mod tree;
mod view;
mod wire;

pub use change::Change;
pub use edit::{BoxKind, Edit, Edited};
pub use encoding::encode_like;
pub use format::format;
pub use tree::Tree;
