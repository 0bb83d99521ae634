//! Classes that choose where a message goes.

use santoor_patch::atom::number::are_equal;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Route::CLASS, Select::CLASS, Spigot::CLASS, Moses::CLASS];

/// What a box looks for: all numbers or all symbols, as the first argument decides.
struct Keys {
    atoms: Box<[Cell<Atom>]>,
    are_numbers: bool,
}

impl Keys {
    fn new(arguments: &[Atom]) -> Self {
        let arguments = if arguments.is_empty() { &[Atom::Float(0.0)] } else { arguments };
        let are_numbers = arguments[0].float().is_some();
        let key = |atom: &Atom| match (atom, are_numbers) {
            (Atom::Float(_), true) => *atom,
            (_, true) => Atom::Float(0.0),
            (_, false) => Atom::from(atom.symbol().unwrap_or_default()),
        };
        Self { atoms: arguments.iter().map(key).map(Cell::new).collect(), are_numbers }
    }

    fn len(&self) -> usize {
        self.atoms.len()
    }

    #[inline(always)]
    fn position(&self, atom: Atom) -> Option<usize> {
        match atom {
            Atom::Float(number) => self
                .atoms
                .iter()
                .position(|key| matches!(key.get(), Atom::Float(key) if are_equal(key, number))),
            _ => self.atoms.iter().position(|key| key.get().symbol() == atom.symbol()),
        }
    }

    fn replace(&self, cx: &NodeContext, key: Atom) {
        if key.float().is_some() == self.are_numbers {
            self.atoms[0].set(key);
        } else {
            let kind = if self.are_numbers { "number" } else { "symbol" };
            cx.error(format_args!("the right inlet takes a {kind}, as the argument is one"));
        }
    }
}

struct Route {
    keys: Keys,
}

class! {
    /// Sends a message out of the outlet whose argument matches its first word, without that word.
    /// The arguments `bang`, `float`, `symbol` and `list` match messages of those types.
    Route as "route" {
        new(keys: &[Atom]);
        inlets {
            /// What to route.
            message {
                /// Is matched by its first number, or by its type if the arguments are symbols.
                list(items: &[Atom]) => list,
                /// Is matched by its selector.
                anything(message: Message) => other,
            }
            /// Only a box with one argument or none has this inlet.
            key [key_inlets] {
                /// Sets the number to match.
                float(key: Atom) => set_key,
                /// Sets the selector to match.
                symbol(key: Atom) => set_key,
            }
        }
        outlets {
            /// The rest of a message that matched.
            matched [count],
            /// A message that matched nothing, whole.
            rest,
        }
        state { keys.atoms }
    }
}

impl Route {
    fn new(_: &mut BuildContext, keys: &[Atom]) -> Self {
        Self { keys: Keys::new(keys) }
    }

    fn count(&self) -> usize {
        self.keys.len()
    }

    fn key_inlets(&self) -> usize {
        (self.count() == 1).into()
    }

    fn set_key(&self, cx: &mut MessageContext, key: Atom) {
        self.keys.replace(cx, key);
    }

    #[inline(always)]
    fn list(&self, cx: &mut MessageContext, items: &[Atom]) {
        let (outlet, matched) = match *items {
            [key @ Atom::Float(_), ref rest @ ..] if self.keys.are_numbers => {
                (self.keys.position(key), Message::trimmed(rest))
            }
            [] => (self.position(Symbol::BANG), Message::Bang),
            [Atom::Float(value)] => (self.position(Symbol::FLOAT), Message::Float(value)),
            [Atom::Pointer(pointer)] => (self.position(Symbol::POINTER), Message::Pointer(pointer)),
            [item] => (self.position(Symbol::SYMBOL), Message::from_atom(item)),
            _ => (self.position(Symbol::LIST), Message::trimmed(items)),
        };
        match outlet {
            Some(outlet) => cx.send(outlet, matched),
            None => cx.send_list(self.count(), items),
        }
    }

    #[inline(always)]
    fn position(&self, selector: Symbol) -> Option<usize> {
        self.keys.position(selector.into())
    }

    #[inline(always)]
    fn other(&self, cx: &mut MessageContext, message: Message) {
        match self.position(message.selector()) {
            Some(outlet) => cx.send(outlet, Message::trimmed(message.as_list().1)),
            None => cx.send(self.count(), message),
        }
    }
}

struct Select {
    keys: Keys,
}

class! {
    /// Bangs the outlet whose argument equals the number or symbol that came in.
    Select as "select" | "sel" {
        new(keys: &[Atom]);
        inlets {
            /// What to compare.
            input {
                /// Is compared with each argument in turn.
                float(value: Atom) => select,
                /// Is compared with each argument in turn.
                symbol(value: Atom) => select,
            }
            /// Only a box with one argument or none has this inlet.
            key [key_inlets] {
                /// Sets the number to look for.
                float(key: Atom) => set_key,
                /// Sets the symbol to look for.
                symbol(key: Atom) => set_key,
            }
        }
        outlets {
            /// A bang for a match.
            matched [count],
            /// What matched nothing.
            rest,
        }
        state { keys.atoms }
    }
}

impl Select {
    fn new(_: &mut BuildContext, keys: &[Atom]) -> Self {
        Self { keys: Keys::new(keys) }
    }

    fn count(&self) -> usize {
        self.keys.len()
    }

    fn key_inlets(&self) -> usize {
        (self.count() == 1).into()
    }

    fn set_key(&self, cx: &mut MessageContext, key: Atom) {
        self.keys.replace(cx, key);
    }

    #[inline(always)]
    fn select(&self, cx: &mut MessageContext, value: Atom) {
        match self.keys.position(value) {
            Some(outlet) => cx.send_bang(outlet),
            None => cx.send(self.count(), Message::from_atom(value)),
        }
    }
}

struct Spigot {
    open: Cell<f32>,
}

class! {
    /// Passes messages or holds them back.
    Spigot as "spigot" {
        new(open: f32 = 0.0);
        inlets {
            /// What to pass.
            message {
                /// Passes while the spigot is open.
                anything(message: Message) => pass,
            }
            /// Opens and shuts the spigot.
            open {
                /// Zero shuts it, and any other number opens it.
                float(open: f32) => open.set,
            }
        }
        outlets {
            /// What passed.
            message,
        }
        state { open }
    }
}

impl Spigot {
    fn new(_: &mut BuildContext, open: f32) -> Self {
        Self { open: Cell::new(open) }
    }

    #[inline(always)]
    fn pass(&self, cx: &mut MessageContext, message: Message) {
        if self.open.get() != 0.0 {
            cx.send(0, message);
        }
    }
}

struct Moses {
    threshold: Cell<f32>,
}

class! {
    /// Parts numbers into those below a threshold and the others.
    Moses as "moses" {
        new(threshold: f32 = 0.0);
        inlets {
            /// The numbers to part.
            input {
                /// Leaves by one of the outlets.
                float(value: f64) => part,
            }
            /// Where to part them.
            threshold {
                /// Sets the lowest number that goes right.
                float(threshold: f32) => threshold.set,
            }
        }
        outlets {
            /// Numbers below the threshold.
            below,
            /// Numbers at or above it.
            above,
        }
        state { threshold }
    }
}

impl Moses {
    fn new(_: &mut BuildContext, threshold: f32) -> Self {
        Self { threshold: Cell::new(threshold) }
    }

    #[inline(always)]
    fn part(&self, cx: &mut MessageContext, value: f64) {
        if (value as f32) < self.threshold.get() {
            cx.send_float(0, value)
        } else {
            cx.send_float(1, value)
        }
    }
}
