//! Help for the text of one object box, while it is typed.

use std::path::{Path, PathBuf};

pub struct Completion {
    /// It takes the place of the last word.
    pub word: String,
    /// One line.
    pub summary: String,
}

#[derive(Default)]
pub struct BoxHelp {
    /// The best first.
    pub completions: Vec<Completion>,
    /// That of the class or abstraction that the first word names, as plain text.
    pub reference: Option<String>,
}

/// `typed` is the box's text up to the cursor, and `file` the patch that it is in.
pub fn help_in_box(_typed: &str, _file: &Path, _search_paths: &[PathBuf]) -> BoxHelp {
    BoxHelp::default()
}
