//! Pd's coercions: which method gets a message when the inlet has none for just that selector.
//!
//! Dispatch and `santoor check` both follow these rules, the first on a live object and the second on its table.

use super::table::Shape;
use santoor_patch::atom::{Atom, Message, Symbol};

const ANYTHING: Symbol = Symbol::of("anything");

/// One inlet of one box.
pub trait Inlet {
    /// Runs the method for exactly this selector. False if there is none.
    fn call(&mut self, selector: Symbol, atoms: &[Atom], message: Message<'_>) -> bool;

    /// Stores a float. False unless it is a signal or scalar inlet.
    fn set_scalar(&mut self, value: f32) -> bool;
}

/// Offers a message to an inlet's methods in Pd's order. If none takes it, see [`list_to_spread`].
///
/// A pointer must come as a list of one.
pub fn offer(inlet: &mut impl Inlet, message: Message<'_>) -> bool {
    match message {
        Message::Bang => offer_bang(inlet),
        Message::Float(value) => offer_float(inlet, value),
        Message::Symbol(symbol) => offer_symbol(inlet, symbol),
        Message::Pointer(_) => false,
        Message::List(atoms) => offer_list(inlet, atoms),
        Message::Other(selector, atoms) => offer_other(inlet, selector, atoms),
    }
}

#[inline(always)]
pub(crate) fn offer_bang(inlet: &mut impl Inlet) -> bool {
    inlet.call(Symbol::BANG, &[], Message::Bang)
        || inlet.call(Symbol::LIST, &[], Message::Bang)
        || inlet.call(ANYTHING, &[], Message::Bang)
}

#[inline(always)]
pub(crate) fn offer_float(inlet: &mut impl Inlet, value: f64) -> bool {
    let message = Message::Float(value);
    inlet.call(Symbol::FLOAT, &[Atom::Float(value)], message)
        || inlet.set_scalar(value as f32)
        || inlet.call(Symbol::LIST, &[Atom::Float(value)], message)
        || inlet.call(ANYTHING, &[], message)
}

#[inline(always)]
pub(crate) fn offer_symbol(inlet: &mut impl Inlet, symbol: Symbol) -> bool {
    let (atoms, message) = (&[Atom::Symbol(symbol)], Message::Symbol(symbol));
    inlet.call(Symbol::SYMBOL, atoms, message)
        || inlet.call(Symbol::LIST, atoms, message)
        || inlet.call(ANYTHING, &[], message)
}

#[inline(always)]
pub(crate) fn offer_list(inlet: &mut impl Inlet, atoms: &[Atom]) -> bool {
    let message = Message::List(atoms);
    inlet.call(Symbol::LIST, atoms, message)
        || offer_short_list(inlet, atoms)
        || inlet.call(ANYTHING, &[], message)
}

#[inline(always)]
pub(crate) fn offer_other(inlet: &mut impl Inlet, selector: Symbol, atoms: &[Atom]) -> bool {
    let message = Message::Other(selector, atoms);
    inlet.call(selector, atoms, message) || inlet.call(ANYTHING, &[], message)
}

/// A list of no atom or one is a bang, float or symbol, if the inlet has a method for that.
#[inline(always)]
fn offer_short_list(inlet: &mut impl Inlet, atoms: &[Atom]) -> bool {
    match *atoms {
        [] => inlet.call(Symbol::BANG, atoms, Message::Bang),
        [Atom::Float(value)] => {
            inlet.call(Symbol::FLOAT, atoms, Message::Float(value))
                || inlet.set_scalar(value as f32)
        }
        [Atom::Symbol(symbol)] => inlet.call(Symbol::SYMBOL, atoms, Message::Symbol(symbol)),
        [Atom::Pointer(_)] => inlet.call(Symbol::POINTER, atoms, Message::List(atoms)),
        _ => false,
    }
}

/// A list that the first inlet does not take is [`spread`] over the inlets. Anything else is rejected.
pub fn list_to_spread<'a>(inlet: usize, message: Message<'a>) -> Option<&'a [Atom]> {
    match message {
        Message::List([] | [Atom::Pointer(_)]) => None,
        Message::List(atoms) if inlet == 0 => Some(atoms),
        _ => None,
    }
}

/// The inlet for each atom of a list, with the first inlet last. Spare atoms are dropped.
#[inline]
pub fn spread<'a>(shape: &'a Shape, atoms: &'a [Atom]) -> impl Iterator<Item = (usize, Atom)> {
    let cold = atoms.iter().zip(&shape.inlets).enumerate().skip(1);
    cold.filter(|(_, (_, (kind, _)))| !kind.is_hidden())
        .map(|(inlet, (atom, _))| (inlet, *atom))
        .chain(atoms.first().map(|atom| (0, *atom)))
}
