//! Editing the playing patch from its pages. Each edit is written to its file, and heard through a reload.

mod canvas_edits;
mod editor;
mod files;
mod store;

pub use editor::{Editor, Pages};
pub use files::empty_patch;
pub use store::Store;
