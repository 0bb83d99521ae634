//! Splits Pd's text format into words. Patches, scores and `[text]` files all share it.

use crate::Span;
use crate::atom::{Word, number};
use nom::branch::alt;
use nom::bytes::complete::{is_not, take_while};
use nom::character::complete::{anychar, char, one_of};
use nom::combinator::{opt, recognize};
use nom::multi::many1_count;
use nom::sequence::preceded;
use nom::{IResult, Parser};

/// Text that is pasted from a web page has these. To Pd it is a letter.
pub const NO_BREAK_SPACE: char = '\u{a0}';
pub const NO_BREAK_ADVICE: &str =
    "this line has a no-break space, which does not part words; type a plain one";

/// The words of a text, each with its place. Any text can be split, so there are no errors.
pub struct Lexer<'a> {
    length: usize,
    rest: &'a str,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { length: text.len(), rest: text, line: 1 }
    }

    fn advance(&mut self, taken: &str, rest: &'a str) -> u32 {
        self.line += line_starts(self.rest, taken.len()).count() as u32;
        self.rest = rest;
        (self.length - rest.len()) as u32
    }
}

impl Iterator for Lexer<'_> {
    type Item = (Word, Span);

    fn next(&mut self) -> Option<Self::Item> {
        let (rest, blank) = blanks(self.rest).ok()?;
        let start = self.advance(blank, rest);
        let line = self.line;
        let (rest, token) = token(self.rest).ok()?;
        let end = self.advance(token, rest);
        Some((classify(token), Span { start, end, line }))
    }
}

/// Where each further line starts, for the line ends among the first `bytes`. They may be LF, CR LF or CR.
pub fn line_starts(text: &str, bytes: usize) -> impl Iterator<Item = usize> {
    let text = text.as_bytes();
    let ends_line = move |&at: &usize| match text[at..] {
        [b'\r', b'\n', ..] => false,
        _ => matches!(text[at], b'\r' | b'\n'),
    };
    (0..bytes).filter(ends_line).map(|at| at + 1)
}

fn blanks(text: &str) -> IResult<&str, &str> {
    take_while(|letter| matches!(letter, ' ' | '\t' | '\r' | '\n')).parse(text)
}

fn token(text: &str) -> IResult<&str, &str> {
    let escape = recognize(preceded(char('\\'), opt(anychar)));
    let word = many1_count(alt((is_not(" \t\r\n;,\\"), escape)));
    alt((recognize(one_of(";,")), recognize(word))).parse(text)
}

fn classify(token: &str) -> Word {
    match token {
        ";" => Word::Semicolon,
        "," => Word::Comma,
        _ => number::parse(token).map_or_else(|| unescape(token), Word::Number),
    }
}

fn unescape(token: &str) -> Word {
    let mut text = String::with_capacity(token.len());
    if unescape_into(token, &mut text) { Word::with_dollars(text) } else { Word::Symbol(text) }
}

/// Appends a word without its backslashes. True if it has a `$1` to expand.
pub fn unescape_into(token: &str, text: &mut String) -> bool {
    let mut expands = false;
    let mut letters = token.chars().peekable();
    while let Some(letter) = letters.next() {
        expands |= letter == '$' && letters.peek().is_some_and(char::is_ascii_digit);
        text.extend(if letter == '\\' { letters.next() } else { Some(letter) });
    }
    expands
}

/// Undoes the second layer of escapes that the contents of a box get when they are saved.
/// A symbol that looks like a number stays a symbol.
pub fn restore(word: Word) -> Word {
    match word {
        Word::Symbol(text) if text == ";" || text == "," => classify(&text),
        Word::Symbol(text) if text.contains(['\\', '$']) => unescape(&text),
        word => word,
    }
}

/// Empties the lines that start with `#`. A lone carriage return ends a line too.
pub(crate) fn without_comments(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let kept = lines.map(|line| if line.trim_start().starts_with('#') { "" } else { line });
    Vec::from_iter(kept).join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn symbol(text: &str) -> Word {
        Word::Symbol(text.into())
    }

    #[test]
    fn separators_need_no_spaces_and_escapes_join_words() {
        let words: Vec<_> = Lexer::new("a\\ b,1;\\1 $2 x$3 \\$4\\").map(|(word, _)| word).collect();
        let expected = [
            symbol("a b"),
            Word::Comma,
            Word::Number(1.0),
            Word::Semicolon,
            symbol("1"),
            Word::Dollar(2),
            Word::DollarSymbol("x$3".into()),
            symbol("$4"),
        ];
        assert_eq!(words, expected);
    }

    #[test]
    fn spans_count_lines_and_bytes() {
        let spans: Vec<_> = Lexer::new("é\r\n\n  b").map(|(_, span)| span).collect();
        assert_eq!(spans, [Span { start: 0, end: 2, line: 1 }, Span { start: 7, end: 8, line: 3 }]);
        let lines = Lexer::new("a\rb\r\rc\\\r\nd").map(|(_, span)| span.line);
        assert_eq!(Vec::from_iter(lines), [1, 2, 4, 5]);
    }
}
