//! The text of one patch's symbols.
//!
//! A table never grows. Its owner replaces it by a [larger](Symbols::grown) or a [swept](Symbols::swept) copy, which
//! any thread can make.

use super::element::Atom;
use super::number;
use super::recent::RecentSymbols;
use super::symbol::Symbol;
use super::word::Escaped;
use rustc_hash::FxHashMap;
use std::fmt::{self, Display, Write};

/// The selectors that a message has without any box having named them.
const BUILT_IN: [&str; 6] = ["", "bang", "float", "symbol", "list", "pointer"];

/// A number of symbols, and the bytes of their text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TableSize {
    pub count: usize,
    pub bytes: usize,
}

impl TableSize {
    pub fn of(text: &str) -> Self {
        Self { count: 1, bytes: text.len() }
    }

    pub const fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, bytes: self.bytes + other.bytes }
    }

    #[inline]
    pub fn fits_in(self, room: Self) -> bool {
        self.count <= room.count && self.bytes <= room.bytes
    }
}

/// Why a text was not added.
#[derive(Debug, PartialEq)]
pub enum NotInterned {
    NeedsRoom,
    OverLimit,
    /// Another text has the same hash.
    Collision,
}

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    /// Whether it has been interned or marked since the last sweep.
    is_marked: bool,
}

pub struct Symbols {
    entries: FxHashMap<Symbol, Entry>,
    text: String,
    /// The size at which a sweep is worth its cost.
    sweep_at: TableSize,
    /// Whether a text has been over the limit since the last sweep.
    pub has_refused: bool,
    pub recent: RecentSymbols,
}

impl Default for Symbols {
    fn default() -> Self {
        let mut symbols = Self::with_room(Self::SPARE, Self::MIN_GROWTH);
        BUILT_IN.iter().for_each(|text| symbols.insert(Symbol::of(text), text, true));
        symbols
    }
}

impl Symbols {
    /// What a patch may hold.
    pub const LIMIT: TableSize = TableSize { count: 1 << 22, bytes: 1 << 27 };
    /// Words from outside have room beyond that, so that a full patch can still be told things.
    pub const OUTSIDE_LIMIT: TableSize =
        Self::LIMIT.plus(TableSize { count: 1 << 18, bytes: 1 << 24 });
    /// The room that a new table has at least.
    pub const SPARE: TableSize = TableSize { count: 1 << 14, bytes: 1 << 19 };
    /// Between two sweeps.
    const MIN_GROWTH: TableSize = TableSize { count: 1 << 16, bytes: 1 << 22 };

    fn with_room(room: TableSize, sweep_at: TableSize) -> Self {
        let entries = FxHashMap::with_capacity_and_hasher(room.count, Default::default());
        Self {
            entries,
            text: String::with_capacity(room.bytes),
            sweep_at,
            has_refused: false,
            recent: RecentSymbols::default(),
        }
    }

    fn insert(&mut self, symbol: Symbol, text: &str, is_marked: bool) {
        let start = self.text.len() as u32;
        self.text.push_str(text);
        self.entries.insert(symbol, Entry { start, end: self.text.len() as u32, is_marked });
    }

    /// Never allocates.
    #[inline]
    pub fn intern(&mut self, text: &str, limit: TableSize) -> Result<Symbol, NotInterned> {
        self.known(text.as_bytes()).map_or_else(|| self.add(text, limit), Ok)
    }

    /// Does what [`Symbols::intern`] does, if the table has this text already.
    #[inline]
    pub fn known(&mut self, bytes: &[u8]) -> Option<Symbol> {
        let symbol = Symbol::of_bytes(bytes);
        let entry = self.entries.get_mut(&symbol)?;
        entry.is_marked = true;
        (self.text.as_bytes()[entry.start as usize..entry.end as usize] == *bytes).then_some(symbol)
    }

    #[inline(never)]
    fn add(&mut self, text: &str, limit: TableSize) -> Result<Symbol, NotInterned> {
        let symbol = Symbol::of(text);
        if self.contains(symbol) {
            return Err(NotInterned::Collision);
        }
        if !self.size().plus(TableSize::of(text)).fits_in(limit) {
            self.has_refused = true;
            return Err(NotInterned::OverLimit);
        }
        if !self.has_room_for(TableSize::of(text)) {
            return Err(NotInterned::NeedsRoom);
        }
        self.insert(symbol, text, true);
        Ok(symbol)
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        self.entries.get(&symbol).map_or("", |entry| self.text_of(entry))
    }

    #[inline]
    fn text_of(&self, entry: &Entry) -> &str {
        &self.text[entry.start as usize..entry.end as usize]
    }

    /// Shows atoms as Pd prints them: parted by spaces, with symbols escaped.
    pub fn show(&self, atoms: &[Atom]) -> impl Display {
        fmt::from_fn(move |out| {
            for (index, atom) in atoms.iter().enumerate() {
                if index > 0 {
                    out.write_char(' ')?;
                }
                match *atom {
                    Atom::Float(value) => number::show(value).fmt(out),
                    Atom::Symbol(symbol) => Escaped(self.text(symbol)).fmt(out),
                    Atom::Pointer(_) => out.write_str("(pointer)"),
                    Atom::Semicolon => out.write_char(';'),
                    Atom::Comma => out.write_char(','),
                    Atom::Dollar(index) => write!(out, "${index}"),
                    Atom::DollarSymbol(symbol) => out.write_str(self.text(symbol)),
                }?;
            }
            Ok(())
        })
    }

    pub fn contains(&self, symbol: Symbol) -> bool {
        self.entries.contains_key(&symbol)
    }

    /// In no particular order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.entries.values().map(|entry| self.text_of(entry))
    }

    #[inline]
    pub fn size(&self) -> TableSize {
        TableSize { count: self.entries.len(), bytes: self.text.len() }
    }

    #[inline]
    pub fn has_room_for(&self, more: TableSize) -> bool {
        let room = TableSize { count: self.entries.capacity(), bytes: self.text.capacity() };
        self.size().plus(more).fits_in(room)
    }

    /// A copy with room for this much more, and to spare.
    pub fn grown(&self, more: TableSize) -> Self {
        let TableSize { count, bytes } = self.size();
        let room = TableSize { count: count + count / 2, bytes: bytes + bytes / 2 };
        let mut grown = Self::with_room(room.plus(more).plus(Self::SPARE), self.sweep_at);
        grown.entries.extend(&self.entries);
        grown.text.push_str(&self.text);
        Self { has_refused: self.has_refused, ..grown }
    }

    /// Adds what only `other` has, and goes on counting towards its next sweep. It allocates if there is no room.
    pub fn merge(&mut self, other: &Self) {
        for (&symbol, entry) in &other.entries {
            if !self.contains(symbol) {
                self.insert(symbol, other.text_of(entry), entry.is_marked);
            }
        }
        self.sweep_at = other.sweep_at;
    }

    #[inline]
    pub fn is_due_for_sweep(&self) -> bool {
        !self.size().fits_in(self.sweep_at)
    }

    /// Has the next sweep keep this symbol.
    pub fn mark(&mut self, symbol: Symbol) {
        if let Some(entry) = self.entries.get_mut(&symbol) {
            entry.is_marked = true;
        }
    }

    /// A copy of the symbols that have been interned or marked since the last sweep, with room until the next.
    pub fn swept(&self) -> Self {
        let kept = self
            .entries
            .iter()
            .filter(|(_, entry)| entry.is_marked || BUILT_IN.contains(&self.text_of(entry)));
        let sizes = kept.clone().map(|(_, entry)| TableSize::of(self.text_of(entry)));
        let size = sizes.fold(TableSize::default(), TableSize::plus);
        // The cost of a sweep goes with what it keeps, so a large table is swept less often.
        let quarter = TableSize { count: size.count / 4, bytes: size.bytes / 4 };
        let sweep_at = size.plus(quarter).plus(Self::MIN_GROWTH);
        let mut swept = Self::with_room(sweep_at.plus(Self::SPARE), sweep_at);
        kept.for_each(|(&symbol, entry)| swept.insert(symbol, self.text_of(entry), false));
        swept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_texts_with_one_hash_are_told_apart() {
        let ([first, second], mut symbols) =
            (["8yn0iYCKYHlIj4-BwPqk", "GReLUrM4wMqfg9yzV3KQ"], Symbols::default());
        assert_eq!(symbols.intern(first, Symbols::LIMIT), Ok(Symbol::of(second)));
        assert_eq!(symbols.intern(second, Symbols::LIMIT), Err(NotInterned::Collision));
        assert_eq!(symbols.text(Symbol::of(second)), first);
    }

    #[test]
    fn a_sweep_keeps_what_was_marked_or_interned_since_the_last() {
        let mut symbols = Symbols::default();
        let [held, used, dropped] =
            ["held", "used", "dropped"].map(|text| symbols.intern(text, Symbols::LIMIT).unwrap());
        symbols = symbols.swept();
        symbols.mark(held);
        symbols.intern("used", Symbols::LIMIT).unwrap();
        symbols = symbols.swept();
        assert_eq!(
            [held, used, dropped, Symbol::BANG].map(|symbol| symbols.text(symbol)),
            ["held", "used", "", "bang"]
        );
    }
}
