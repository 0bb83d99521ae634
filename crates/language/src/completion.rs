//! What may be typed at a place, and which of it fits what has been typed.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Class,
    Box,
    Port,
    Message,
    Attribute,
    Name,
    Keyword,
}

#[derive(Clone, Debug)]
pub struct Completion {
    /// It takes the place of the last word.
    pub word: String,
    /// One line.
    pub summary: String,
    pub kind: CompletionKind,
}

impl Completion {
    pub(crate) fn new(kind: CompletionKind, word: &str, summary: &str) -> Self {
        let sentence = summary.split_inclusive(". ").next().unwrap_or_default();
        let summary = Vec::from_iter(sentence.split_whitespace()).join(" ");
        Self { word: word.into(), summary, kind }
    }
}

/// Those that have `typed` in them, each once. The word itself comes first, and then those that start with it.
pub(crate) fn fitting(mut all: Vec<Completion>, typed: &str) -> Vec<Completion> {
    let mut seen = rustc_hash::FxHashSet::default();
    all.retain(|it| it.word.contains(typed) && seen.insert(it.word.clone()));
    if !typed.is_empty() {
        all.sort_by_key(|it| (!it.word.starts_with(typed), it.word.contains('/'), it.word.len()));
    }
    all
}
