//! Prints statements: escapes, line breaks, indentation and blank lines.

use crate::atom::Word;
use crate::escape::typed;
use crate::wire::conventions::{EMPTY_SYMBOL, VERSION};

const LINE_LETTERS: usize = 100;
/// Longer text in braces may be broken over lines.
const WHOLE_LETTERS: usize = 72;
const MAX_INDENT_LEVELS: usize = 12;

fn spelled(word: &Word, is_special: impl Fn(char) -> bool) -> String {
    if word.symbol() == Some("") { EMPTY_SYMBOL.into() } else { typed(word, is_special) }
}

/// Each word, with the commas and semicolons that follow it.
fn pieces(words: &[Word], special: &str) -> Vec<String> {
    let runs = words.chunk_by(|_, next| matches!(next, Word::Comma | Word::Semicolon));
    runs.map(|run| {
        run.iter().map(|word| spelled(word, |letter| special.contains(letter))).collect()
    })
    .collect()
}

pub fn bracketed(words: &[Word]) -> String {
    let text = pieces(words, "").join(" ");
    let depth = text.chars().try_fold(0_usize, |depth, letter| match letter {
        '[' => Some(depth + 1),
        ']' => depth.checked_sub(1),
        _ => Some(depth),
    });
    format!("[{}]", if depth == Some(0) { text } else { pieces(words, "[]").join(" ") })
}

/// A word outside any box.
pub fn bare(word: &Word) -> String {
    let text = spelled(word, |letter| letter.is_whitespace() || "=()[]{}>@#".contains(letter));
    // After a keyword, a dot would be taken for the start of a port.
    if text.starts_with('.') { format!("\\{text}") } else { text }
}

/// A statement as pieces, between any two of which a line may break.
pub struct Phrase(Vec<String>);

impl Phrase {
    pub fn new(start: &str) -> Self {
        Self(vec![start.into()])
    }

    pub fn record(keyword: &str, words: &[Word]) -> Self {
        let mut phrase = Self::new(&format!("{keyword} "));
        phrase.braced(words);
        phrase
    }

    pub fn push(&mut self, piece: &str) {
        self.0.push(piece.into());
    }

    /// Adds to the last piece.
    pub fn glue(&mut self, text: &str) {
        if let Some(last) = self.0.last_mut() {
            last.push_str(text);
        }
    }

    pub fn braced(&mut self, words: &[Word]) {
        let mut pieces = pieces(words, "{}");
        if pieces.iter().map(|piece| piece.chars().count() + 1).sum::<usize>() <= WHOLE_LETTERS {
            pieces = vec![pieces.join(" ")];
        }
        self.glue(&format!("{{{}", pieces.remove(0)));
        self.0.append(&mut pieces);
        self.glue("}");
    }

    pub fn attribute(&mut self, name: &str, words: &[Word]) {
        let is_plain = |word: &Word| match word {
            Word::Comma | Word::Semicolon => false,
            Word::Number(_) => true,
            word => words.len() == 1 && !bare(word).contains('\\'),
        };
        self.push(name);
        if words.len() < 10 && words.iter().all(is_plain) {
            words.iter().for_each(|word| self.glue(&format!(" {}", bare(word))));
        } else {
            self.glue(" ");
            self.braced(words);
        }
    }

    pub fn on_one_line(&self) -> String {
        self.0.join(" ")
    }
}

/// What the last line was.
#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    #[default]
    Opening,
    Comment,
    Statement,
    /// A blank line is due.
    Closing,
}

#[derive(Default)]
pub struct Printer {
    text: String,
    depth: usize,
    last: Last,
}

impl Printer {
    pub fn leave_room(&mut self) {
        if self.last == Last::Statement {
            self.last = Last::Closing;
        }
    }

    fn lines(&mut self, pieces: &[String], continuation: &str, kind: Last) {
        if std::mem::replace(&mut self.last, kind) == Last::Closing {
            self.text.push('\n');
        }
        let indent = "  ".repeat(self.depth.min(MAX_INDENT_LEVELS));
        self.text.push_str(&indent);
        let (mut column, mut ends_message) = (indent.len(), false);
        for (nth, piece) in pieces.iter().enumerate() {
            let letters = piece.chars().count();
            if nth > 0 && (ends_message || column + 1 + letters > LINE_LETTERS) {
                self.text.extend(["\n", &indent, continuation]);
                column = indent.len() + continuation.len();
            } else if nth > 0 {
                self.text.push(' ');
                column += 1;
            }
            self.text.push_str(piece);
            column += letters;
            ends_message = kind != Last::Comment && piece.ends_with(';');
        }
        self.text.push('\n');
    }

    pub fn statement(&mut self, phrase: Phrase) {
        self.lines(&phrase.0, "  ", Last::Statement);
    }

    /// There must be a word.
    pub fn comment(&mut self, words: &[Word]) {
        let mut pieces = pieces(words, "");
        pieces[0].insert_str(0, "# ");
        self.leave_room();
        self.lines(&pieces, "#  ", Last::Comment);
    }

    pub fn begin_sub(&mut self, phrase: Phrase) {
        self.leave_room();
        self.lines(&phrase.0, "    ", Last::Opening);
        self.depth += 1;
    }

    pub fn end_sub(&mut self) {
        (self.depth, self.last) = (self.depth - 1, Last::Statement);
        self.lines(&["end".into()], "", Last::Closing);
    }

    /// An empty file would be taken for a mistake.
    pub fn finish(self) -> String {
        if self.text.is_empty() { format!("wire {VERSION}\n") } else { self.text }
    }
}
