//! The elements of a message: atoms, and the pointers that they may hold.

use super::symbol::Symbol;

/// A place among a patch's data structures. It is checked at each use, so it may be out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub node: u32,
    pub record: u32,
    pub stamp: u32,
}

impl Pointer {
    pub const EMPTY: Self = Self { node: u32::MAX, record: 0, stamp: 0 };
}

impl Default for Pointer {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// One item of a message. The last four kinds occur only in stored text, such as a message box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atom {
    /// Travels as f64 so that a 32-bit seed from outside arrives whole; classes compute in f32.
    Float(f64),
    Symbol(Symbol),
    Pointer(Pointer),
    Semicolon,
    Comma,
    /// `$1` on its own.
    Dollar(u32),
    /// A word with `$1` inside it, such as `$1-level`.
    DollarSymbol(Symbol),
}

impl Atom {
    /// The number as Pd would hold it.
    #[inline]
    pub fn float(self) -> Option<f32> {
        match self {
            Self::Float(value) => Some(value as f32),
            _ => None,
        }
    }

    #[inline]
    pub fn symbol(self) -> Option<Symbol> {
        match self {
            Self::Symbol(symbol) => Some(symbol),
            _ => None,
        }
    }
}

impl From<f32> for Atom {
    #[inline]
    fn from(value: f32) -> Self {
        Self::Float(value.into())
    }
}

impl From<Symbol> for Atom {
    #[inline]
    fn from(symbol: Symbol) -> Self {
        Self::Symbol(symbol)
    }
}
