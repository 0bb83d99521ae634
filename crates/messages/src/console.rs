//! Classes for looking at messages.

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Print::CLASS, Trace::CLASS];

struct Print {
    prefix: String,
}

class! {
    /// Writes each message as a line of output, after its label. The label `-n` means none.
    Print as "print" {
        new(label: &[Atom]);
        inlets {
            /// What to print.
            message {
                /// Prints it.
                anything(message: Message) => print,
            }
        }
    }
}

impl Print {
    fn new(cx: &mut BuildContext, label: &[Atom]) -> Self {
        let label = match *label {
            [] => "print".into(),
            [Atom::Symbol(name)] if name == Symbol::of("-n") => String::new(),
            [Atom::Symbol(name)] => cx.text(name).to_string(),
            _ => cx.show(label).to_string(),
        };
        Self { prefix: if label.is_empty() { label } else { label + ": " } }
    }

    fn print(&self, cx: &mut MessageContext, message: Message) {
        let prefix = &self.prefix;
        let words = |selector, atoms: &[Atom]| {
            let space = if atoms.is_empty() { "" } else { " " };
            cx.print(format_args!("{prefix}{}{space}{}", cx.text(selector), cx.show(atoms)));
        };
        let numbers = |atoms: &[Atom]| cx.print(format_args!("{prefix}{}", cx.show(atoms)));
        match message {
            Message::Bang | Message::List([]) => words(Symbol::BANG, &[]),
            Message::Float(value) => numbers(&[Atom::Float(value)]),
            Message::Symbol(symbol) => words(Symbol::SYMBOL, &[symbol.into()]),
            Message::Pointer(pointer) => numbers(&[Atom::Pointer(pointer)]),
            Message::List(atoms @ ([Atom::Float(_), ..] | [Atom::Pointer(_)])) => numbers(atoms),
            Message::List(atoms @ [_]) => words(Symbol::SYMBOL, atoms),
            Message::List(atoms) => words(Symbol::LIST, atoms),
            Message::Other(selector, atoms) => words(selector, atoms),
        }
    }
}

struct Trace;

class! {
    /// Passes messages on. In Pd's editor it also shows where they came from.
    Trace as "trace" {
        new();
        inlets {
            /// What to pass on.
            message {
                /// Passes through unchanged.
                anything(message: Message) => pass,
            }
            /// How many messages Pd's editor should trace.
            count {
                /// Has no effect here.
                float() => ignore,
            }
        }
        outlets {
            /// What came in.
            message,
        }
    }
}

impl Trace {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn pass(&self, cx: &mut MessageContext, message: Message) {
        cx.send(0, message);
    }

    fn ignore(&self, _: &mut MessageContext) {}
}
