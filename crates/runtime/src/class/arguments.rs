//! Turns the atoms of a box or message into the typed arguments that its declaration names.

use santoor_patch::atom::{Atom, Message, Pointer, Symbol};

pub struct Arguments<'a> {
    pub message: Message<'a>,
    pub atoms: &'a [Atom],
    /// The number of a float message, as its sender rounded it.
    pub single: Option<f32>,
    pub nth: usize,
    /// An unfilled `$1` in a box is the number 0, which then passes for the empty symbol.
    pub creating: bool,
}

impl Arguments<'_> {
    #[inline(always)]
    fn next(&mut self) -> Option<Atom> {
        let (first, rest) = self.atoms.split_first()?;
        self.atoms = rest;
        Some(*first)
    }
}

/// Which of a repeated inlet's copies a message came to, from 0. It takes no atom.
#[derive(Clone, Copy)]
pub struct Nth(pub usize);

pub trait FromArguments<'a>: Sized {
    /// How the manual names this type; empty for what the user does not write.
    const KIND: &'static str;
    const OPTIONAL: bool = false;

    /// `None` if the atom is missing or of the wrong kind. As in Pd, spare atoms are ignored.
    fn take(arguments: &mut Arguments<'a>) -> Option<Self>;
}

impl FromArguments<'_> for f32 {
    const KIND: &'static str = "number";

    #[inline(always)]
    fn take(arguments: &mut Arguments<'_>) -> Option<Self> {
        let atom = arguments.next()?;
        arguments.single.or(atom.float())
    }
}

/// For classes that only store or route a number, and so pass all of its digits on.
impl FromArguments<'_> for f64 {
    const KIND: &'static str = "number";

    #[inline(always)]
    fn take(arguments: &mut Arguments<'_>) -> Option<Self> {
        match arguments.next()? {
            Atom::Float(value) => Some(value),
            _ => None,
        }
    }
}

impl FromArguments<'_> for Symbol {
    const KIND: &'static str = "symbol";

    #[inline(always)]
    fn take(arguments: &mut Arguments<'_>) -> Option<Self> {
        match arguments.next()? {
            Atom::Symbol(symbol) => Some(symbol),
            Atom::Float(0.0) if arguments.creating => Some(Symbol::EMPTY),
            _ => None,
        }
    }
}

impl FromArguments<'_> for Pointer {
    const KIND: &'static str = "pointer";

    fn take(arguments: &mut Arguments<'_>) -> Option<Self> {
        match arguments.next()? {
            Atom::Pointer(pointer) => Some(pointer),
            _ => None,
        }
    }
}

impl FromArguments<'_> for Atom {
    const KIND: &'static str = "number or symbol";

    #[inline(always)]
    fn take(arguments: &mut Arguments<'_>) -> Option<Self> {
        arguments.next()
    }
}

impl<'a, T: FromArguments<'a>> FromArguments<'a> for Option<T> {
    const KIND: &'static str = T::KIND;
    const OPTIONAL: bool = true;

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Option<Self> {
        if arguments.atoms.is_empty() { Some(None) } else { T::take(arguments).map(Some) }
    }
}

/// All atoms that are left.
impl<'a> FromArguments<'a> for &'a [Atom] {
    const KIND: &'static str = "list";
    const OPTIONAL: bool = true;

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Option<Self> {
        Some(std::mem::take(&mut arguments.atoms))
    }
}

/// The whole message as it arrived.
impl<'a> FromArguments<'a> for Message<'a> {
    const KIND: &'static str = "";

    #[inline(always)]
    fn take(arguments: &mut Arguments<'a>) -> Option<Self> {
        Some(arguments.message)
    }
}

impl FromArguments<'_> for Nth {
    const KIND: &'static str = "";

    #[inline(always)]
    fn take(arguments: &mut Arguments<'_>) -> Option<Self> {
        Some(Self(arguments.nth))
    }
}
