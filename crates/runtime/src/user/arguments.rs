//! The words that a user's object gets and sends. They borrow their text, so that nothing is allocated.

use crate::class::table::Argument;
use santoor_patch::atom::{Atom, Symbols};
use std::fmt;

/// One word of a message: a [`Value`](santoor_patch::atom::value::Value) that borrows its text.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[warn(missing_docs)]
pub enum Word<'a> {
    /// A whole number keeps all of its digits.
    Number(f64),
    /// A symbol, even if it looks like a number or has spaces.
    Symbol(&'a str),
}

impl From<f64> for Word<'_> {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<f32> for Word<'_> {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

impl<'a> From<&'a str> for Word<'a> {
    fn from(text: &'a str) -> Self {
        Self::Symbol(text)
    }
}

/// The words after a box's name or a message's selector, counted from 0.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    atoms: &'a [Atom],
    declared: &'a [Argument],
    symbols: &'a Symbols,
}

/// The atoms must include no pointer.
pub fn lend<'a>(
    atoms: &'a [Atom],
    declared: &'a [Argument],
    symbols: &'a Symbols,
) -> Arguments<'a> {
    Arguments { atoms, declared, symbols }
}

#[warn(missing_docs)]
impl<'a> Arguments<'a> {
    /// The number at this place. Where there is none, its declared default, or else 0.
    pub fn number(self, index: usize) -> f64 {
        match self.atoms.get(index) {
            Some(&Atom::Float(number)) => number,
            _ => self.declared.get(index).and_then(|it| it.default.parse().ok()).unwrap_or(0.0),
        }
    }

    /// The symbol at this place. Where there is none, it is empty.
    pub fn symbol(self, index: usize) -> &'a str {
        match self.atoms.get(index).map(|atom| self.word(atom)) {
            Some(Word::Symbol(text)) => text,
            _ => "",
        }
    }

    /// The words as they were given, with no defaults.
    pub fn words(self) -> impl ExactSizeIterator<Item = Word<'a>> + Clone {
        self.atoms.iter().map(move |atom| self.word(atom))
    }

    fn word(self, atom: &Atom) -> Word<'a> {
        Word::Symbol(match *atom {
            Atom::Float(number) => return Word::Number(number),
            Atom::Symbol(symbol) | Atom::DollarSymbol(symbol) => self.symbols.text(symbol),
            Atom::Semicolon => ";",
            Atom::Comma => ",",
            Atom::Dollar(_) | Atom::Pointer(_) => "",
        })
    }
}

impl fmt::Debug for Arguments<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_list().entries(self.words()).finish()
    }
}
