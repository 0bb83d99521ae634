//! Editing the playing patch from its pages. Each edit is written to its file, and heard through a reload.

mod canvas_edits;
mod editor;
mod files;
mod lines;
mod merge;
mod pages;
mod source;
mod store;

pub use editor::Editor;
pub use files::empty_patch;
pub use pages::Pages;
pub use store::Store;
