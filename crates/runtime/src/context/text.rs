//! Scratch lists and strings, and the text of symbols.

use crate::model::{NodeContext, World};
use crate::parts::scratch::Scratch;
use santoor_patch::atom::{Atom, Escaped, Symbol, Symbols, number};
use std::fmt::Write;
use std::fmt::{self, Display};

impl<'a> NodeContext<'a> {
    /// An empty list to build a message in.
    #[inline]
    pub fn list(&self) -> Scratch<'a, Vec<Atom>> {
        self.world.scratch.lists.take()
    }

    /// An empty string to build a symbol or line in.
    #[inline]
    pub fn string(&self) -> Scratch<'a, String> {
        self.world.scratch.strings.take()
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> Scratch<'a, String> {
        let mut text = self.string();
        text.push_str(self.world.symbols.borrow().text(symbol));
        text
    }

    pub fn intern(&self, text: &str) -> Symbol {
        let symbol = self.world.symbols.borrow_mut().intern(text);
        symbol.unwrap_or_else(|| {
            let (count, megabytes) = (Symbols::MAX_COUNT, Symbols::MAX_BYTES >> 20);
            self.error(format_args!(
                "over the limit of {count} symbols or {megabytes} MiB of their text"
            ));
            Symbol::EMPTY
        })
    }

    /// Shows atoms as Pd prints them: parted by spaces, with symbols escaped.
    pub fn show<'b>(&self, atoms: &'b [Atom]) -> Shown<'b>
    where
        'a: 'b,
    {
        Shown { world: self.world, atoms }
    }
}

pub struct Shown<'a> {
    world: &'a World,
    atoms: &'a [Atom],
}

impl Display for Shown<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let symbols = self.world.symbols.borrow();
        for (index, atom) in self.atoms.iter().enumerate() {
            if index > 0 {
                out.write_char(' ')?;
            }
            match *atom {
                Atom::Float(value) => number::show(value).fmt(out),
                Atom::Symbol(symbol) => Escaped(symbols.text(symbol)).fmt(out),
                Atom::Pointer(_) => out.write_str("(pointer)"),
                Atom::Semicolon => out.write_char(';'),
                Atom::Comma => out.write_char(','),
                Atom::Dollar(index) => write!(out, "${index}"),
                Atom::DollarSymbol(symbol) => out.write_str(symbols.text(symbol)),
            }?;
        }
        Ok(())
    }
}
