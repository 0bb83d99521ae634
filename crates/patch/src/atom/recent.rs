//! The symbols that formats have given lately. Patches name the same voices, arrays and files again and again.

use super::element::Atom;
use super::symbol::Symbol;

const SLOTS: usize = 2048;

#[derive(Clone, Copy)]
struct Entry {
    format: Symbol,
    value: u64,
    symbol: Symbol,
}

/// Each table of symbols starts with an empty one, so that it never gives a symbol that a sweep has dropped.
pub struct RecentSymbols(Box<[Entry]>);

impl Default for RecentSymbols {
    fn default() -> Self {
        // The empty format does give the empty symbol.
        Self(
            [Entry { format: Symbol::EMPTY, value: 0, symbol: Symbol::EMPTY }].repeat(SLOTS).into(),
        )
    }
}

/// A slot, and the bits of the value. Consecutive whole numbers get consecutive slots.
#[inline(always)]
fn place(format: Symbol, value: Atom) -> Option<(usize, u64)> {
    let (offset, bits) = match value {
        Atom::Float(number) => (number as i32 as u64, number.to_bits()),
        Atom::Symbol(symbol) => (symbol.bits(), symbol.bits()),
        _ => return None,
    };
    Some((format.bits().wrapping_add(offset) as usize % SLOTS, bits))
}

impl RecentSymbols {
    #[inline(always)]
    pub fn get(&self, format: Symbol, value: Atom) -> Option<Symbol> {
        let (slot, value) = place(format, value)?;
        let entry = self.0[slot];
        (entry.format == format && entry.value == value).then_some(entry.symbol)
    }

    /// The symbol must have been interned in this table.
    #[inline]
    pub fn set(&mut self, format: Symbol, value: Atom, symbol: Symbol) {
        if let Some((slot, value)) = place(format, value) {
            self.0[slot] = Entry { format, value, symbol };
        }
    }
}
