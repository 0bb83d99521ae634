//! Classes that start, repeat and pass on messages.

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    Loadbang::CLASS,
    Bang::CLASS,
    Trigger::CLASS,
    Until::CLASS,
    SendObject::CLASS,
    Receive::CLASS,
];

struct Loadbang;

class! {
    /// Bangs once when the patch has loaded.
    Loadbang as "loadbang" {
        new();
        outlets {
            /// The bang.
            bang,
        }
        hooks { loadbang: fire }
    }
}

impl Loadbang {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    #[inline(always)]
    fn fire(&self, cx: &mut MessageContext) {
        cx.send_bang(0);
    }
}

struct Bang;

class! {
    /// Turns any message into a bang.
    Bang as "bang" | "b" {
        new();
        inlets {
            /// Any message.
            input {
                /// Sends a bang.
                anything() => fire,
            }
        }
        outlets {
            /// The bang.
            bang,
        }
    }
}

impl Bang {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    #[inline(always)]
    fn fire(&self, cx: &mut MessageContext) {
        cx.send_bang(0);
    }
}

#[derive(Clone, Copy)]
enum Conversion {
    Bang,
    Float,
    Symbol,
    List,
    Anything,
    Pointer,
}

impl Conversion {
    /// `message` is a list, or what counts as one.
    #[inline(always)]
    fn send(self, cx: &mut MessageContext, outlet: usize, message: Message) {
        match (self, message) {
            (Self::Bang, _) => cx.send_bang(outlet),
            (Self::Anything, _)
            | (Self::Float, Message::Float(_))
            | (Self::List, Message::List(_)) => cx.send(outlet, message),
            (Self::Float, Message::List(&[Atom::Float(value), ..])) => cx.send_float(outlet, value),
            _ => self.convert(&mut cx.reborrow(), outlet, message.as_list().0),
        }
    }

    /// The other cases, none of which needs more of a list than its first item.
    #[inline(never)]
    fn convert(self, cx: &mut MessageContext, outlet: usize, first: Option<Atom>) {
        match (self, first) {
            (Self::Float, _) => cx.send_float(outlet, 0.0),
            (Self::Symbol, None) => cx.send_symbol(outlet, Symbol::SYMBOL),
            (Self::Symbol, Some(first)) => {
                cx.send_symbol(outlet, first.symbol().unwrap_or(Symbol::FLOAT))
            }
            (Self::Pointer, Some(Atom::Pointer(pointer))) => {
                cx.send(outlet, Message::Pointer(pointer))
            }
            (Self::Pointer, _) => {
                cx.error("a `p` outlet needs a pointer; use `a` for other messages")
            }
            _ => cx.send_list(outlet, first.as_slice()),
        }
    }
}

struct Trigger {
    conversions: Box<[Conversion]>,
}

class! {
    /// Sends a message out of each outlet, from right to left. Each argument makes an outlet and
    /// says what it sends: `b` a bang, `f` a number, `s` a symbol, `l` a list, `p` a pointer, `a` what came in.
    Trigger as "trigger" | "t" {
        new(types: &[Atom]);
        inlets {
            /// What to send.
            input {
                /// Goes to every outlet. A number or symbol is taken from the first item.
                list(message: Message, items: &[Atom]) => list,
                /// Goes to the `a` and `b` outlets only.
                anything(message: Message) => other,
            }
        }
        outlets {
            /// The message, as the argument has it converted.
            output [count],
        }
    }
}

impl Trigger {
    fn new(cx: &mut BuildContext, types: &[Atom]) -> Self {
        let conversion = |atom: &Atom| {
            let name = cx.text(atom.symbol().unwrap_or(Symbol::FLOAT));
            match name.chars().next() {
                Some('b') => Conversion::Bang,
                Some('f') => Conversion::Float,
                Some('s') => Conversion::Symbol,
                Some('l') => Conversion::List,
                Some('a') => Conversion::Anything,
                Some('p') => Conversion::Pointer,
                _ => {
                    cx.error(format_args!("`{name}` is no type; use b, f, s, l, p or a"));
                    Conversion::Float
                }
            }
        };
        let types = if types.is_empty() { &[Atom::Symbol(Symbol::BANG); 2] } else { types };
        Self { conversions: types.iter().map(conversion).collect() }
    }

    fn count(&self) -> usize {
        self.conversions.len()
    }

    #[inline(always)]
    fn list(&self, cx: &mut MessageContext, message: Message, _: &[Atom]) {
        // Apart from the loop, so that nothing follows the send.
        if let [only] = *self.conversions {
            return only.send(cx, 0, message);
        }
        for outlet in (0..self.count()).rev() {
            self.conversions[outlet].send(cx, outlet, message);
        }
    }

    fn other(&self, cx: &mut MessageContext, message: Message) {
        for (outlet, conversion) in self.conversions.iter().enumerate().rev() {
            match conversion {
                Conversion::Bang => cx.send_bang(outlet),
                Conversion::Anything => cx.send(outlet, message),
                _ => cx.error(format_args!(
                    "a `{}` message can only leave by an `a` or `b` outlet; put a [list] before this box",
                    cx.text(message.selector())
                )),
            }
        }
    }
}

struct Until {
    /// Shared with any loop that starts inside this one, as in Pd.
    iterations_left: Cell<u64>,
}

class! {
    /// Bangs a number of times, or until it is stopped.
    Until as "until" {
        new();
        inlets {
            /// Starts the loop.
            start {
                /// Loops until the right inlet gets a bang.
                bang() => forever,
                /// Loops this many times.
                float(turns: f32) => count,
            }
            /// Ends the loop.
            stop {
                /// Ends it after the present turn.
                bang() => stop,
            }
        }
        outlets {
            /// A bang for each turn.
            turn,
        }
    }
}

impl Until {
    fn new(_: &mut BuildContext) -> Self {
        Self { iterations_left: Cell::new(0) }
    }

    fn forever(&self, cx: &mut MessageContext) {
        self.count(cx, f32::INFINITY);
    }

    #[inline(always)]
    fn count(&self, cx: &mut MessageContext, turns: f32) {
        self.iterations_left.set(turns as u64);
        while self.iterations_left.get() > 0 && cx.spend(1) {
            self.iterations_left.set(self.iterations_left.get() - 1);
            cx.send_bang(0);
        }
    }

    fn stop(&self, _: &mut MessageContext) {
        self.iterations_left.set(0);
    }
}

pub struct SendObject {
    pub name: Cell<Symbol>,
    is_unnamed: bool,
}

class! {
    /// Sends messages to everything of a name.
    SendObject as "send" | "s" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// What to send.
            message {
                /// Goes to the name, or nowhere if nothing has it.
                anything(message: Message) => pass,
            }
            /// Only a box with no name has this inlet.
            name [name_inlets] {
                /// Sets the name.
                symbol(name: Symbol) => name.set,
            }
        }
        state { name }
    }
}

impl SendObject {
    fn new(_: &mut BuildContext, name: Symbol) -> Self {
        Self { name: Cell::new(name), is_unnamed: name == Symbol::EMPTY }
    }

    fn name_inlets(&self) -> usize {
        self.is_unnamed.into()
    }

    #[inline(always)]
    fn pass(&self, cx: &mut MessageContext, message: Message) {
        cx.send_to(self.name.get(), message);
    }
}

struct Receive;

class! {
    /// Gets what is sent to a name, from within the patch or as OSC.
    Receive as "receive" | "r" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// Messages to the name.
            name: Hidden {
                /// Passes through unchanged.
                anything(message: Message) => pass,
            }
        }
        outlets {
            /// What was sent.
            message,
        }
    }
}

impl Receive {
    fn new(cx: &mut BuildContext, name: Symbol) -> Self {
        cx.listen_and_pass_on(name);
        Self
    }

    #[inline(always)]
    fn pass(&self, cx: &mut MessageContext, message: Message) {
        cx.send(0, message);
    }
}
