//! Classes that join numbers and symbols into a list, and take one apart.

use crate::short_list::ShortList;
use santoor_runtime::prelude::*;
use std::mem::discriminant;

pub const CLASSES: &[&Class] = &[Pack::CLASS, Unpack::CLASS];

/// Places that each keep their type, as the arguments `f`, `s` or a number declare them.
pub struct Slots {
    pub atoms: Box<[Cell<Atom>]>,
}

impl Slots {
    pub fn new(cx: &NodeContext, types: &[Atom]) -> Self {
        let first_value = |atom: &Atom| {
            let Some(name) = atom.symbol().map(|name| cx.text(name)) else { return *atom };
            match name.chars().next() {
                Some('s') => return Atom::Symbol(Symbol::SYMBOL),
                Some('p') => return Atom::Pointer(Pointer::EMPTY),
                Some('f') => {}
                _ => cx.error(format_args!("`{name}` is no type; use f, s, p or a number")),
            }
            Atom::Float(0.0)
        };
        Self { atoms: types.iter().map(first_value).map(Cell::new).collect() }
    }

    fn or_two_numbers(cx: &NodeContext, types: &[Atom]) -> Self {
        Self::new(cx, if types.is_empty() { &[Atom::Float(0.0); 2] } else { types })
    }

    /// Whether the atom is of that place's type. If not, that is reported.
    #[inline(always)]
    fn fits(&self, cx: &NodeContext, index: usize, atom: Atom) -> bool {
        let fits = discriminant(&self.atoms[index].get()) == discriminant(&atom);
        if !fits {
            report_type(*cx, index, self.atoms[index].get(), atom);
        }
        fits
    }

    /// False if the atom is of the wrong type.
    #[inline(always)]
    pub fn store(&self, cx: &NodeContext, index: usize, atom: Atom) -> bool {
        match (self.atoms[index].get(), atom) {
            (Atom::Float(_), Atom::Float(value)) => self.atoms[index].set(Atom::Float(value)),
            _ if self.fits(cx, index, atom) => self.atoms[index].set(atom),
            _ => return false,
        }
        true
    }
}

#[cold]
fn report_type(cx: NodeContext, index: usize, held: Atom, atom: Atom) {
    let wanted = match held {
        Atom::Float(_) => "number",
        Atom::Pointer(_) => "pointer",
        _ => "symbol",
    };
    cx.error(format_args!("item {} must be a {wanted}, not `{}`", index + 1, cx.show(&[atom])));
}

struct Pack {
    slots: Slots,
}

class! {
    /// Joins numbers and symbols into a list. Each argument makes an inlet: `f` or a first value
    /// for a number, `s` for a symbol, `p` for a pointer.
    Pack as "pack" {
        new(types: &[Atom]);
        inlets {
            /// The first item.
            first {
                /// Stores as many items as it has, and sends the list. A bang only sends.
                list(items: &[Atom]) => list,
                /// Counts as a list that starts with the selector.
                anything(message: Message) => other,
            }
            /// One of the other items.
            item [other_items] {
                /// Stores it.
                float(inlet: Nth, value: Atom) => store,
                /// Stores it.
                symbol(inlet: Nth, value: Atom) => store,
                /// Stores it.
                pointer(inlet: Nth, value: Atom) => store,
            }
        }
        outlets {
            /// The list.
            list,
        }
        state { slots.atoms }
    }
}

impl Pack {
    fn new(cx: &mut BuildContext, types: &[Atom]) -> Self {
        Self { slots: Slots::or_two_numbers(cx, types) }
    }

    fn other_items(&self) -> usize {
        self.slots.atoms.len() - 1
    }

    #[inline(always)]
    fn store(&self, cx: &mut MessageContext, Nth(inlet): Nth, value: Atom) {
        self.slots.store(cx, inlet + 1, value);
    }

    #[inline(always)]
    fn list(&self, cx: &mut MessageContext, items: &[Atom]) {
        self.other(cx, Message::List(items));
    }

    #[inline(always)]
    fn other(&self, cx: &mut MessageContext, message: Message) {
        let (first, rest) = message.as_list();
        for (index, item) in (1..self.slots.atoms.len()).zip(rest) {
            self.slots.store(cx, index, *item);
        }
        if first.is_none_or(|first| self.slots.store(cx, 0, first)) {
            self.output(cx);
        }
    }

    /// It sends a copy, since the list may come back and change the items.
    #[inline(always)]
    fn output(&self, cx: &mut MessageContext) {
        let mut list = ShortList::default();
        match list.extend(self.slots.atoms.iter().map(Cell::get)) {
            Some(()) => cx.send_list(0, &list),
            None => self.output_long(&mut cx.reborrow()),
        }
    }

    #[inline(never)]
    fn output_long(&self, cx: &mut MessageContext) {
        let mut list = cx.list();
        list.extend(self.slots.atoms.iter().map(Cell::get));
        cx.send_list(0, &list);
    }
}

struct Unpack {
    slots: Slots,
}

class! {
    /// Takes a list apart, from right to left. Each argument makes an outlet: `f` for a number,
    /// `s` for a symbol, `p` for a pointer.
    Unpack as "unpack" {
        new(types: &[Atom]);
        inlets {
            /// The list.
            list {
                /// Sends each item that has an outlet.
                list(items: &[Atom]) => list,
                /// Counts as a list that starts with the selector.
                anything(message: Message) => other,
            }
        }
        outlets {
            /// One of the items.
            item [count],
        }
    }
}

impl Unpack {
    fn new(cx: &mut BuildContext, types: &[Atom]) -> Self {
        Self { slots: Slots::or_two_numbers(cx, types) }
    }

    fn count(&self) -> usize {
        self.slots.atoms.len()
    }

    #[inline(always)]
    fn list(&self, cx: &mut MessageContext, items: &[Atom]) {
        if let Some((first, rest)) = items.split_first() {
            self.output(cx, first, rest);
        }
    }

    #[inline(always)]
    fn other(&self, cx: &mut MessageContext, message: Message) {
        self.output(cx, &message.selector().into(), message.atoms());
    }

    #[inline(always)]
    fn output(&self, cx: &mut MessageContext, first: &Atom, rest: &[Atom]) {
        for outlet in (1..self.count().min(rest.len() + 1)).rev() {
            self.send_item(cx, outlet, &rest[outlet - 1]);
        }
        self.send_item(cx, 0, first);
    }

    #[inline(always)]
    fn send_item(&self, cx: &mut MessageContext, outlet: usize, item: &Atom) {
        match (self.slots.atoms[outlet].get(), item) {
            (Atom::Float(_), &Atom::Float(value)) => cx.send_float(outlet, value),
            _ => self.send_other_item(&mut cx.reborrow(), outlet, item),
        }
    }

    #[inline(never)]
    fn send_other_item(&self, cx: &mut MessageContext, outlet: usize, item: &Atom) {
        if self.slots.fits(cx, outlet, *item) {
            cx.send(outlet, Message::from_atom(*item));
        }
    }
}
