//! Words are atoms that own their text: what files hold before an engine interns them.

use std::fmt::{self, Write};

#[derive(Clone, Debug, PartialEq)]
pub enum Word {
    /// As written. A patch rounds it to f32 when it loads, unless it is whole.
    Number(f64),
    Symbol(String),
    Semicolon,
    Comma,
    Dollar(u32),
    DollarSymbol(String),
}

impl Word {
    /// A word that holds at least one `$` with a digit after it.
    pub fn with_dollars(text: String) -> Self {
        let digits =
            text.strip_prefix('$').filter(|rest| rest.bytes().all(|byte| byte.is_ascii_digit()));
        match digits.and_then(|digits| digits.parse().ok()) {
            Some(index) => Self::Dollar(index),
            None => Self::DollarSymbol(text),
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(*value),
            _ => None,
        }
    }

    pub fn symbol(&self) -> Option<&str> {
        match self {
            Self::Symbol(text) => Some(text),
            _ => None,
        }
    }
}

/// Shows the word as it is typed in a box.
impl fmt::Display for Word {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(value) => write!(out, "{value}"),
            Self::Symbol(text) => Escaped(text).fmt(out),
            Self::Semicolon => out.write_char(';'),
            Self::Comma => out.write_char(','),
            Self::Dollar(index) => write!(out, "${index}"),
            Self::DollarSymbol(text) => out.write_str(text),
        }
    }
}

/// Shows words as they are typed in a box.
pub struct Words<'a>(pub &'a [Word]);

impl fmt::Display for Words<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, word) in self.0.iter().enumerate() {
            if index > 0 && !matches!(word, Word::Comma | Word::Semicolon) {
                out.write_char(' ')?;
            }
            word.fmt(out)?;
        }
        Ok(())
    }
}

/// Shows a symbol with a backslash before whatever would otherwise split or expand it.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut letters = self.0.chars().peekable();
        while let Some(letter) = letters.next() {
            let expands = letter == '$' && letters.peek().is_some_and(char::is_ascii_digit);
            if expands || matches!(letter, ' ' | ',' | ';' | '\\') {
                out.write_char('\\')?;
            }
            out.write_char(letter)?;
        }
        Ok(())
    }
}
