//! A message: a selector and its arguments, with the common selectors told apart.

use super::element::{Atom, Pointer};
use super::symbol::Symbol;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Message<'a> {
    Bang,
    Float(f64),
    Symbol(Symbol),
    Pointer(Pointer),
    List(&'a [Atom]),
    /// Any other selector. Build it with [`Message::new`] unless the selector is a known constant.
    Other(Symbol, &'a [Atom]),
}

impl<'a> Message<'a> {
    /// Like Pd, drops the arguments that `bang`, `float` and `symbol` have no use for.
    #[inline(always)]
    pub fn new(selector: Symbol, arguments: &'a [Atom]) -> Self {
        match (selector, arguments.first()) {
            (Symbol::BANG, _) => Self::Bang,
            (Symbol::FLOAT, None) => Self::Float(0.0),
            (Symbol::FLOAT, Some(&Atom::Float(value))) => Self::Float(value),
            (Symbol::SYMBOL, Some(&Atom::Symbol(symbol))) => Self::Symbol(symbol),
            (Symbol::SYMBOL, _) => Self::Symbol(Symbol::EMPTY),
            (Symbol::POINTER, Some(&Atom::Pointer(pointer))) => Self::Pointer(pointer),
            (Symbol::LIST, _) => Self::List(arguments),
            _ => Self::Other(selector, arguments),
        }
    }

    /// What a message box with these words sends: a leading symbol is the selector.
    #[inline(always)]
    pub fn from_words(words: &'a [Atom]) -> Self {
        match words {
            [] => Self::Bang,
            [Atom::Float(value)] => Self::Float(*value),
            [Atom::Symbol(selector), arguments @ ..] => Self::new(*selector, arguments),
            _ => Self::List(words),
        }
    }

    /// A list as it is, unless it starts with a symbol, which then becomes the selector.
    #[inline(always)]
    pub fn trimmed(items: &'a [Atom]) -> Self {
        match items {
            [Atom::Symbol(selector), arguments @ ..] => Self::new(*selector, arguments),
            _ => Self::List(items),
        }
    }

    /// A number as a float message, a symbol as a symbol message.
    #[inline(always)]
    pub fn from_atom(atom: Atom) -> Self {
        match atom {
            Atom::Float(value) => Self::Float(value),
            Atom::Symbol(symbol) | Atom::DollarSymbol(symbol) => Self::Symbol(symbol),
            Atom::Pointer(pointer) => Self::Pointer(pointer),
            _ => Self::Bang,
        }
    }

    #[inline(always)]
    pub fn selector(self) -> Symbol {
        match self {
            Self::Bang => Symbol::BANG,
            Self::Float(_) => Symbol::FLOAT,
            Self::Symbol(_) => Symbol::SYMBOL,
            Self::Pointer(_) => Symbol::POINTER,
            Self::List(_) => Symbol::LIST,
            Self::Other(selector, _) => selector,
        }
    }

    /// The atoms of a list, or those after another selector. A bang, float, symbol or pointer has none.
    #[inline(always)]
    pub fn atoms(self) -> &'a [Atom] {
        match self {
            Self::List(atoms) | Self::Other(_, atoms) => atoms,
            _ => &[],
        }
    }

    /// The message as the `list` classes see it, a first atom and the rest: any other selector
    /// counts as the first atom.
    #[inline(always)]
    pub fn as_list(self) -> (Option<Atom>, &'a [Atom]) {
        match self {
            Self::Bang | Self::List([]) => (None, &[]),
            Self::Float(value) => (Some(Atom::Float(value)), &[]),
            Self::Symbol(symbol) => (Some(Atom::Symbol(symbol)), &[]),
            Self::Pointer(pointer) => (Some(Atom::Pointer(pointer)), &[]),
            Self::List([first, rest @ ..]) => (Some(*first), rest),
            Self::Other(selector, arguments) => (Some(Atom::Symbol(selector)), arguments),
        }
    }

    /// Appends the atoms of [`Message::as_list`].
    #[inline(always)]
    pub fn append_to(self, list: &mut Vec<Atom>) {
        let (first, rest) = self.as_list();
        list.extend(first);
        list.extend_from_slice(rest);
    }
}
