//! Symbols are hashes of their text, so they mean the same in every thread and every load.

use rustc_hash::FxHashMap;
use std::ops::Range;

const ADDRESS_BIT: u64 = 1 << 63;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(u64);

impl Symbol {
    pub const EMPTY: Self = Self::of("");
    pub const BANG: Self = Self::of("bang");
    pub const FLOAT: Self = Self::of("float");
    pub const SYMBOL: Self = Self::of("symbol");
    pub const LIST: Self = Self::of("list");
    pub const POINTER: Self = Self::of("pointer");

    /// For comparing and looking up. A symbol that may be printed must come from [`Symbols`].
    pub const fn of(text: &str) -> Self {
        // 64-bit FNV-1a.
        let bytes = text.as_bytes();
        let mut hash = 0xcbf2_9ce4_8422_2325_u64;
        let mut index = 0;
        while index < bytes.len() {
            hash = (hash ^ bytes[index] as u64).wrapping_mul(0x0100_0000_01b3);
            index += 1;
        }
        Self(hash & !ADDRESS_BIT | if matches!(bytes, [b'/', ..]) { ADDRESS_BIT } else { 0 })
    }

    /// Whether its text starts with a slash. Every send asks, so the answer is one of its bits.
    #[inline]
    pub fn is_address(self) -> bool {
        self.0 & ADDRESS_BIT != 0
    }
}

impl Default for Symbol {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// The text of one patch's symbols. Adding one allocates only when the reserved room is used up.
pub struct Symbols {
    places: FxHashMap<Symbol, Range<u32>>,
    text: String,
}

impl Default for Symbols {
    fn default() -> Self {
        Self::new()
    }
}

impl Symbols {
    pub const MAX_COUNT: usize = 1 << 22;
    pub const MAX_BYTES: usize = 1 << 27;

    pub fn new() -> Self {
        let mut symbols = Self { places: FxHashMap::default(), text: String::new() };
        for text in ["", "bang", "float", "symbol", "list"] {
            symbols.intern(text);
        }
        symbols
    }

    /// `None` once the table is at its limit.
    pub fn intern(&mut self, text: &str) -> Option<Symbol> {
        let symbol = Symbol::of(text);
        if !self.places.contains_key(&symbol) {
            let (start, end) = (self.text.len(), self.text.len() + text.len());
            if self.places.len() >= Self::MAX_COUNT || end > Self::MAX_BYTES {
                return None;
            }
            self.text.push_str(text);
            self.places.insert(symbol, start as u32..end as u32);
        }
        Some(symbol)
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        self.places
            .get(&symbol)
            .map_or("", |place| &self.text[place.start as usize..place.end as usize])
    }

    /// In no particular order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.places.keys().map(|&symbol| self.text(symbol))
    }

    /// How many symbols there are, and how many bytes they take.
    pub fn size(&self) -> (usize, usize) {
        (self.places.len(), self.text.len())
    }

    pub fn reserve(&mut self, (count, bytes): (usize, usize)) {
        self.places.reserve(count);
        self.text.reserve(bytes);
    }

    pub fn merge(&mut self, other: &Self) {
        for &symbol in other.places.keys() {
            self.intern(other.text(symbol));
        }
    }
}
