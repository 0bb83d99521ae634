//! Lossless syntax trees of `.wire` and `.pd` files, and edits that change only their own text.

mod edit;

pub use edit::{BoxKind, Edit, Edited, Tree};
