//! Help for the text of one object box, while it is typed.

use crate::completion::{Completion, fitting};
use crate::source::Source;
use crate::workspace::{Workspace, real_path};
use santoor_patch::Format;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct BoxHelp {
    /// The best first.
    pub completions: Vec<Completion>,
    /// That of the class or abstraction that the first word names, as plain text.
    pub reference: Option<String>,
}

/// `typed` is the box's text up to the cursor, and `file` the patch that it is in.
pub fn help_in_box(typed: &str, file: &Path, search_paths: &[PathBuf]) -> BoxHelp {
    let (workspace, path) = (Workspace::new(search_paths), real_path(file));
    let patch = workspace.source(&path).unwrap_or_else(|| Source::new(path.clone(), ""));
    // The box is read as a patch of its own, which searches where its file does.
    let workspace = Workspace::new(&workspace.search_folders(&patch));
    let alone = |text: &str| {
        let text = match patch.format() {
            Format::Wire => format!("[{text}{}]", "]".repeat(open_brackets(text))),
            Format::Pd => {
                let escaped = text.replace(',', " \\, ").replace(';', " \\; ");
                format!("#N canvas;\n#X obj 0 0 {escaped};")
            }
        };
        Source::new(path.clone(), &text).boxes().next()
    };
    let reference = alone(typed).and_then(|it| workspace.reference(&it));
    // The letter makes a word where none has been begun.
    let completions = alone(&format!("{typed}x")).and_then(|it| {
        let word = it.written().words.len().checked_sub(1)?;
        let last = typed.rsplit(char::is_whitespace).next()?;
        let cursor = (word, it.written().words[word].range.end);
        let family = || workspace.with_abstractions(vec![patch.clone()]);
        Some(fitting(workspace.complete_object(&it, cursor, last, &family), last))
    });
    BoxHelp { completions: completions.unwrap_or_default(), reference }
}

fn open_brackets(text: &str) -> usize {
    text.matches('[').count().saturating_sub(text.matches(']').count())
}
