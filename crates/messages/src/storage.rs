//! Classes that hold one number or symbol.

use crate::message_box::report_no_receiver;
use santoor_patch::atom::number::{self, are_equal};
use santoor_runtime::prelude::*;
use santoor_runtime::shared::variable::Variable;

pub const CLASSES: &[&Class] =
    &[Float::CLASS, Int::CLASS, SymbolObject::CLASS, Value::CLASS, Swap::CLASS, Change::CLASS];

fn send_number_to(cx: &mut MessageContext, name: Symbol, value: f64) {
    if !cx.try_send_to(name, Message::Float(value)) {
        report_no_receiver(cx, name.into());
    }
}

struct Float {
    value: Cell<f64>,
}

class! {
    /// Holds a number.
    Float as "float" | "f" {
        new(value: f64 = 0.0);
        inlets {
            /// Sends the number.
            input {
                /// Sends it as it is.
                bang() => output,
                /// Stores this number and sends it.
                float(value: f64) => float,
                /// Stores and sends the number that the symbol starts with.
                symbol(text: Symbol) => read,
                /// Sends it to a name instead of the outlet.
                send(name: Symbol) => send,
            }
            /// Changes the number without sending it.
            value {
                /// Stores it.
                float(value: f64) => value.set,
            }
        }
        outlets {
            /// The number.
            value,
        }
        state { value }
    }
}

impl Float {
    fn new(_: &mut BuildContext, value: f64) -> Self {
        Self { value: Cell::new(value) }
    }

    #[inline(always)]
    fn output(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.value.get());
    }

    #[inline(always)]
    fn float(&self, cx: &mut MessageContext, value: f64) {
        self.value.set(value);
        self.output(cx);
    }

    fn read(&self, cx: &mut MessageContext, text: Symbol) {
        let text = cx.text(text);
        match number::parse_start(&text) {
            Some(value) => self.float(cx, f64::from(value as f32)),
            None => cx.error(format_args!("the symbol `{text}` does not start with a number")),
        }
    }

    fn send(&self, cx: &mut MessageContext, name: Symbol) {
        send_number_to(cx, name, self.value.get());
    }
}

struct Int {
    value: Cell<f32>,
}

class! {
    /// Holds a number, and sends it without its fraction.
    Int as "int" | "i" {
        new(value: f32 = 0.0);
        inlets {
            /// Sends the whole number.
            input {
                /// Sends it as it is.
                bang() => output,
                /// Stores this number and sends it.
                float(value: f32) => float,
                /// Sends it to a name instead of the outlet.
                send(name: Symbol) => send,
            }
            /// Changes the number without sending it.
            value {
                /// Stores it.
                float(value: f32) => value.set,
            }
        }
        outlets {
            /// The number, rounded towards zero.
            value,
        }
        state { value }
    }
}

impl Int {
    fn new(_: &mut BuildContext, value: f32) -> Self {
        Self { value: Cell::new(value) }
    }

    fn whole(&self) -> f64 {
        number::truncate_wide(self.value.get()) as f64
    }

    #[inline(always)]
    fn output(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.whole());
    }

    #[inline(always)]
    fn float(&self, cx: &mut MessageContext, value: f32) {
        self.value.set(value);
        self.output(cx);
    }

    fn send(&self, cx: &mut MessageContext, name: Symbol) {
        send_number_to(cx, name, self.whole());
    }
}

struct SymbolObject {
    value: Cell<Symbol>,
}

class! {
    /// Holds a symbol.
    SymbolObject as "symbol" {
        new(value: Option<Atom>);
        inlets {
            /// Sends the symbol.
            input {
                /// Sends it as it is.
                bang() => output,
                /// Stores this symbol and sends it.
                symbol(value: Symbol) => symbol,
                /// Stores and sends the message's selector.
                anything(message: Message) => selector,
            }
            /// Changes the symbol without sending it.
            value {
                /// Stores it.
                symbol(value: Symbol) => value.set,
            }
        }
        outlets {
            /// The symbol.
            value,
        }
        state { value }
    }
}

impl SymbolObject {
    /// As in Pd, a number gives the empty symbol, by which abstractions tell what kind of argument they have.
    fn new(_: &mut BuildContext, value: Option<Atom>) -> Self {
        Self { value: Cell::new(value.and_then(Atom::symbol).unwrap_or(Symbol::EMPTY)) }
    }

    fn output(&self, cx: &mut MessageContext) {
        cx.send_symbol(0, self.value.get());
    }

    fn symbol(&self, cx: &mut MessageContext, value: Symbol) {
        self.value.set(value);
        self.output(cx);
    }

    fn selector(&self, cx: &mut MessageContext, message: Message) {
        self.symbol(cx, message.selector());
    }
}

struct Value {
    name: Cell<Symbol>,
    own: Variable,
    is_unnamed: bool,
}

class! {
    /// Holds a number that all boxes of the same name share. `[send]` and `[expr]` reach it too.
    Value as "value" | "v" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// Reads and writes the number.
            input {
                /// Sends it.
                bang() => output,
                /// Stores it.
                float(value: f64) => store,
                /// Sends it to a name instead of the outlet.
                send(name: Symbol) => send,
            }
            /// Only a box with no name has this inlet.
            name [name_inlets] {
                /// Changes to the number of this name.
                symbol(name: Symbol) => rename,
            }
            /// Messages to the name.
            named: Hidden {
                /// Stores it.
                float(value: f64) => own.value.set,
            }
        }
        outlets {
            /// The number.
            value,
        }
        state { own.value, name }
        hooks { shared: own }
    }
}

impl Value {
    fn new(cx: &mut BuildContext, name: Symbol) -> Self {
        let is_unnamed = name == Symbol::EMPTY;
        let value = Self { name: name.into(), own: Variable::default(), is_unnamed };
        value.bind(cx);
        value
    }

    fn name_inlets(&self) -> usize {
        self.is_unnamed.into()
    }

    fn bind(&self, cx: &NodeContext) {
        cx.bind(self.name.get(), 1 + self.name_inlets());
    }

    #[inline(always)]
    fn cell<'a>(&'a self, cx: &NodeContext<'a>) -> &'a Cell<f64> {
        Variable::find(cx, self.name.get()).unwrap_or(&self.own.value)
    }

    fn output(&self, cx: &mut MessageContext) {
        let value = self.cell(cx).get();
        cx.send_float(0, value);
    }

    fn store(&self, cx: &mut MessageContext, value: f64) {
        self.cell(cx).set(value);
    }

    fn send(&self, cx: &mut MessageContext, name: Symbol) {
        let value = self.cell(cx).get();
        send_number_to(cx, name, value);
    }

    /// The number stays with the boxes that keep the old name, and is forgotten if there are none.
    fn rename(&self, cx: &mut MessageContext, name: Symbol) {
        let value = self.cell(cx).get();
        cx.unbind(self.name.get());
        self.store(cx, value);
        self.own.value.set(0.0);
        self.name.set(name);
        self.bind(cx);
    }
}

struct Swap {
    left: Cell<f64>,
    right: Cell<f64>,
}

class! {
    /// Sends two numbers, each out of the other's side.
    Swap as "swap" | "fswap" {
        new(right: f64 = 0.0);
        inlets {
            /// The number for the right outlet.
            left {
                /// Sends both numbers again.
                bang() => output,
                /// Stores it and sends both.
                float(value: f64) => float,
            }
            /// The number for the left outlet.
            right {
                /// Stores it.
                float(value: f64) => right.set,
            }
        }
        outlets {
            /// The right inlet's number.
            left,
            /// The left inlet's number.
            right,
        }
        state { left, right }
    }
}

impl Swap {
    fn new(_: &mut BuildContext, right: f64) -> Self {
        Self { left: Cell::new(0.0), right: Cell::new(right) }
    }

    fn output(&self, cx: &mut MessageContext) {
        cx.send_float(1, self.left.get());
        cx.send_float(0, self.right.get());
    }

    fn float(&self, cx: &mut MessageContext, value: f64) {
        self.left.set(value);
        self.output(cx);
    }
}

struct Change {
    last: Cell<f64>,
}

class! {
    /// Passes a number only if it differs from the last one.
    Change as "change" {
        new(last: f64 = 0.0);
        inlets {
            /// The numbers to watch.
            input {
                /// Sends the last number.
                bang() => output,
                /// Passes if it is new.
                float(value: f64) => float,
                /// Counts as the last number, without being sent.
                set(value: f64 = 0.0) => last.set,
            }
        }
        outlets {
            /// Each new number.
            value,
        }
        state { last }
    }
}

impl Change {
    fn new(_: &mut BuildContext, last: f64) -> Self {
        Self { last: Cell::new(last) }
    }

    #[inline(always)]
    fn output(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.last.get());
    }

    #[inline(always)]
    fn float(&self, cx: &mut MessageContext, value: f64) {
        if !are_equal(value, self.last.get()) {
            self.last.set(value);
            self.output(cx);
        }
    }
}
