//! Timelines as text: a beat, a message and a semicolon. A line that starts with `#` is a comment.

use crate::atom::Word;
use crate::lexer::{Lexer, without_comments};
use crate::score::likely_typos;
use crate::{Span, SyntaxError};

#[derive(Debug, PartialEq)]
pub struct Entry {
    pub beat: f64,
    pub message: Vec<Word>,
}

/// What makes no sense is left out, and returned beside the rest.
pub fn read(text: &str) -> (Vec<Entry>, Vec<SyntaxError>) {
    let words: Vec<(Word, Span)> = Lexer::new(&without_comments(text)).collect();
    let (mut entries, mut errors) = (Vec::new(), Vec::new());
    for line in words.split(|(word, _)| *word == Word::Semicolon) {
        errors.extend(likely_typos(line, |rest| matches!(rest, [(Word::Number(_), _), _, ..])));
        match line {
            [] => {}
            [(Word::Number(beat), _), rest @ ..] if beat.is_finite() => {
                let words = Vec::from_iter(rest.iter().map(|(word, _)| word.clone()));
                let messages = words.split(|word| *word == Word::Comma);
                entries.extend(messages.map(|words| Entry { beat: *beat, message: words.into() }));
            }
            [(_, span), ..] => {
                errors.push(SyntaxError::new(
                    *span,
                    "a line must start with its beat, as in `0 note 60;`",
                ));
            }
        }
    }
    (entries, errors)
}
