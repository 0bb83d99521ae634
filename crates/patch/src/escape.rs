//! Writes a word so that the lexer reads the same word back.

use crate::atom::{Word, number};

/// Every digit is kept, where Pd would keep six.
fn exact(value: f64) -> String {
    match value.abs() {
        f64::INFINITY => format!("{}e999", value.signum()),
        size if size == 0.0 || (1e-5..1e15).contains(&size) => value.to_string(),
        _ => format!("{value:e}"),
    }
}

fn expands(text: &str) -> bool {
    text.split('$').skip(1).any(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
}

/// As it is typed in a box. `is_special` picks the letters that the surrounding syntax would take.
pub fn typed(word: &Word, is_special: impl Fn(char) -> bool) -> String {
    let (text, guards_dollars) = match word {
        Word::Number(value) => return exact(*value),
        Word::Symbol(text) => (text, expands(text)),
        Word::DollarSymbol(text) => (text, false),
        _ => return word.to_string(),
    };
    let mut escaped = String::from(if number::parse(text).is_some() { "\\" } else { "" });
    for letter in text.chars() {
        if " \t\r\n,;\\".contains(letter) || (letter == '$' && guards_dollars) || is_special(letter)
        {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

/// As a `.pd` file holds the contents of a box, which are read twice over.
pub fn saved(word: &Word) -> String {
    let plain = |word: &Word| typed(word, |_| false);
    let once_read = match word {
        Word::Number(value) => return exact(*value),
        Word::Symbol(text) if text.is_empty() => "\\".into(),
        Word::Symbol(text) if text == ";" || text == "," || expands(text) => plain(word),
        Word::Symbol(text) | Word::DollarSymbol(text) if !text.contains('\\') => text.clone(),
        _ => plain(word),
    };
    plain(&Word::Symbol(once_read))
}
