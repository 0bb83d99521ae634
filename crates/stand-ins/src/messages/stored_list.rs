//! A list that a box keeps between messages.

use santoor_runtime::prelude::*;

/// What it can hold before it has to allocate.
const RESERVED_ATOMS: usize = 64;

pub fn new(atoms: &[Atom]) -> StateCell<Vec<Atom>> {
    let mut list = Vec::with_capacity(RESERVED_ATOMS);
    list.extend_from_slice(atoms);
    StateCell::new(list)
}

/// A selector becomes its first atom.
pub fn set(cx: &NodeContext, list: &StateCell<Vec<Atom>>, message: Message) {
    let list = &mut *list.edit(cx);
    list.clear();
    cx.append(list, message);
}
