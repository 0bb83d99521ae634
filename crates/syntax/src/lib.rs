//! Lossless syntax trees of `.wire` and `.pd` files, and edits that change only their own text.

mod change;
mod edit;
mod encoding;
mod format;

pub use change::Change;
pub use edit::{BoxKind, Edit, Edited, Tree};
pub use encoding::encode_like;
pub use format::format;
