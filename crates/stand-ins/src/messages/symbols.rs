//! zexy's objects that join a list into a symbol, and split one.

use super::stored_list;
use santoor_patch::atom::number;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[ListToSymbol::CLASS, SymbolToList::CLASS];

/// A space, unless the box gives a symbol.
fn separator_of(cx: &NodeContext, argument: Option<Atom>) -> Cell<Symbol> {
    Cell::new(argument.and_then(Atom::symbol).unwrap_or_else(|| cx.intern(" ")))
}

struct ListToSymbol {
    list: StateCell<Vec<Atom>>,
    separator: Cell<Symbol>,
}

class! {
    /// Joins the words of a message into one symbol, as zexy's does.
    ListToSymbol as "list2symbol" | "l2s" | "zexy/list2symbol" | "zexy/l2s" {
        new(separator: Option<Atom>);
        inlets {
            /// The words.
            words {
                /// Joins the last ones again.
                bang() => join,
                /// Joins them.
                list(message: Message) => take,
                /// Joins them, selector and all.
                anything(message: Message) => take,
            }
            /// What stands between them: at first a space.
            separator {
                /// Sets it.
                symbol(separator: Symbol) => separator.set,
            }
        }
        outlets {
            /// The symbol.
            symbol,
        }
        state { list, separator }
    }
}

impl ListToSymbol {
    fn new(cx: &mut BuildContext, separator: Option<Atom>) -> Self {
        Self { list: stored_list::new(&[]), separator: separator_of(cx, separator) }
    }

    fn take(&self, cx: &mut MessageContext, message: Message) {
        stored_list::set(cx, &self.list, message);
        self.join(cx);
    }

    fn join(&self, cx: &mut MessageContext) {
        let (mut joined, separator) = (cx.string(), cx.text(self.separator.get()));
        for (index, atom) in self.list.read(cx).iter().enumerate() {
            joined.push_str(if index > 0 { &separator } else { "" });
            match *atom {
                Atom::Float(value) => number::show(value).append_to(&mut joined),
                Atom::Symbol(word) => joined.push_str(&cx.text(word)),
                _ => joined.push_str("(pointer)"),
            }
            cx.world.checkpoint(1);
            if !cx.may_hold(joined.len()) {
                return;
            }
        }
        if cx.spend_on_moving(joined.len()) {
            let symbol = cx.intern(&joined);
            cx.send_symbol(0, symbol);
        }
    }
}

struct SymbolToList {
    symbol: Cell<Symbol>,
    separator: Cell<Symbol>,
}

class! {
    /// Splits a symbol into a list, as zexy's does. A part that reads as a number becomes one, and so does an empty
    /// part at the end: 0.
    SymbolToList as "symbol2list" | "s2l" | "zexy/symbol2list" | "zexy/s2l" {
        new(separator: Option<Atom>);
        inlets {
            /// The symbol.
            symbol {
                /// Splits the last one again.
                bang() => split,
                /// Splits it.
                symbol(symbol: Symbol) => take,
            }
            /// Where to split: at first at spaces.
            separator {
                /// Sets it. The empty symbol splits into letters.
                symbol(separator: Symbol) => separator.set,
            }
        }
        outlets {
            /// The parts.
            list,
        }
        state { symbol, separator }
    }
}

/// What C's `strtod` reads to its end is a number.
fn part_as_atom(cx: &NodeContext, part: &str) -> Atom {
    let unsigned = part.trim_ascii_start().trim_start_matches(['+', '-']);
    let hex = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X"));
    let number = match hex {
        _ if part.is_empty() => Some(0.0),
        Some(digits) if u64::from_str_radix(digits, 16).is_ok() => number::parse_start(part),
        _ => part.trim_ascii_start().parse().ok(),
    };
    number.map_or_else(|| cx.intern(part).into(), |it| Atom::Float(number::as_loaded(it)))
}

impl SymbolToList {
    fn new(cx: &mut BuildContext, separator: Option<Atom>) -> Self {
        Self { symbol: Cell::new(Symbol::EMPTY), separator: separator_of(cx, separator) }
    }

    fn take(&self, cx: &mut MessageContext, symbol: Symbol) {
        self.symbol.set(symbol);
        self.split(cx);
    }

    fn split(&self, cx: &mut MessageContext) {
        let (text, separator) = (cx.text(self.symbol.get()), cx.text(self.separator.get()));
        if !cx.spend(text.len()) {
            return;
        }
        let (mut list, mut parts) = (cx.list(), text.split(separator.as_str()).peekable());
        while let Some(part) = parts.next() {
            let ends_in_separator =
                parts.peek().is_none() && !text.is_empty() && !separator.is_empty();
            if !part.is_empty() || ends_in_separator {
                list.push(part_as_atom(cx, part));
            }
            cx.world.checkpoint(1);
        }
        cx.send(0, if list.is_empty() { Message::Bang } else { Message::List(&list) });
    }
}
