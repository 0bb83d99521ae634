//! Pd's coercions: what happens when a message meets an inlet with no method of its own for it.

use crate::class::{Port, Usage};
use crate::context::{Context, Site};
use santoor_patch::atom::{Atom, Message, Pointer, Symbol};
use std::fmt;

const ANYTHING: Symbol = Symbol::of("anything");

pub trait Methods {
    /// Runs the inlet's method for exactly this selector, if it has one.
    fn call(
        &self,
        cx: &mut Context<'_>,
        inlet: usize,
        selector: Symbol,
        atoms: &[Atom],
        message: Message<'_>,
    ) -> bool;
}

/// Inlined into each class, where the constant selectors reduce it to a direct call.
#[inline(always)]
pub fn dispatch(object: &impl Methods, cx: &mut Context<'_>, inlet: usize, message: Message<'_>) {
    let taken = match message {
        Message::Bang => {
            object.call(cx, inlet, Symbol::BANG, &[], message)
                || object.call(cx, inlet, Symbol::LIST, &[], message)
        }
        Message::Float(value) => {
            let atoms = &[Atom::Float(value)];
            object.call(cx, inlet, Symbol::FLOAT, atoms, message)
                || cx.set_level(inlet, value as f32)
                || object.call(cx, inlet, Symbol::LIST, atoms, message)
        }
        Message::Symbol(symbol) => {
            let atoms = &[Atom::Symbol(symbol)];
            object.call(cx, inlet, Symbol::SYMBOL, atoms, message)
                || object.call(cx, inlet, Symbol::LIST, atoms, message)
        }
        Message::Pointer(pointer) => return cx.receive_as_list(inlet, pointer),
        Message::List(atoms) => {
            object.call(cx, inlet, Symbol::LIST, atoms, message)
                || unwrap_list(object, cx, inlet, atoms)
        }
        Message::Other(selector, atoms) => object.call(cx, inlet, selector, atoms, message),
    };
    if !taken && !object.call(cx, inlet, ANYTHING, &[], message) {
        cx.spread_or_reject(inlet, message);
    }
}

/// A list of no atom or one is a bang, float or symbol, if the inlet has a method for that.
#[inline(always)]
fn unwrap_list(object: &impl Methods, cx: &mut Context<'_>, inlet: usize, atoms: &[Atom]) -> bool {
    match *atoms {
        [] => object.call(cx, inlet, Symbol::BANG, atoms, Message::Bang),
        [Atom::Float(value)] => {
            object.call(cx, inlet, Symbol::FLOAT, atoms, Message::Float(value))
                || cx.set_level(inlet, value as f32)
        }
        [Atom::Symbol(symbol)] => {
            object.call(cx, inlet, Symbol::SYMBOL, atoms, Message::Symbol(symbol))
        }
        [Atom::Pointer(_)] => object.call(cx, inlet, Symbol::POINTER, atoms, Message::List(atoms)),
        _ => false,
    }
}

impl Context<'_> {
    /// Pointers are rare, so they take the path of lists and add no code to each class.
    #[cold]
    fn receive_as_list(&mut self, inlet: usize, pointer: Pointer) {
        self.receive(inlet, Message::List(&[Atom::Pointer(pointer)]));
    }

    fn spread_or_reject(&mut self, inlet: usize, message: Message<'_>) {
        match message {
            Message::List(&[Atom::Pointer(pointer)]) => {
                self.reject(inlet, Message::Pointer(pointer))
            }
            Message::List(atoms @ [_, ..]) if inlet == 0 => self.spread(atoms),
            _ => self.reject(inlet, message),
        }
    }

    /// Hands a list's atoms to this box's inlets, the first inlet last. Spare atoms are dropped.
    pub fn spread(&mut self, atoms: &[Atom]) {
        let inlets = &self.node.shape().inlets;
        for (inlet, (atom, (kind, _))) in atoms.iter().zip(inlets).enumerate().skip(1) {
            if !kind.is_hidden() {
                self.receive(inlet, Message::from_atom(*atom));
            }
        }
        if let Some(first) = atoms.first() {
            self.receive(0, Message::from_atom(*first));
        }
    }

    /// Sends a message to one of this box's own inlets.
    #[inline]
    pub fn receive(&mut self, inlet: usize, message: Message<'_>) {
        self.node.receive(self.world, inlet, message);
    }
}

impl Site<'_> {
    fn port(&self, inlet: usize) -> Option<&'static Port> {
        self.node.shape().inlets.get(inlet).map(|(_, port)| *port)
    }

    /// Reports that an inlet has no use for this message, and lists what it takes.
    #[cold]
    pub fn reject(&self, inlet: usize, message: Message<'_>) {
        let selector = self.text(message.selector());
        match self.port(inlet) {
            Some(port) => {
                let name = port.name;
                self.error(format_args!(
                    "no method for `{selector}`; its `{name}` inlet takes {}",
                    Accepted(port)
                ));
            }
            None => self.error(format_args!("no method for `{selector}`")),
        }
    }

    #[cold]
    pub fn reject_arguments(&self, inlet: usize, selector: Symbol) {
        let mut methods = self.port(inlet).into_iter().flat_map(|port| port.methods);
        if let Some(method) = methods.find(|method| Symbol::of(method.selector) == selector) {
            self.error(format_args!(
                "bad arguments; write `{}`",
                Usage(method.selector, method.arguments)
            ));
        }
    }
}

/// Lists what an inlet takes.
pub struct Accepted(pub &'static Port);

impl fmt::Display for Accepted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Port { kind, methods, .. } = self.0;
        let implied =
            [kind.is_signal().then_some("a signal"), kind.has_level().then_some("a number")];
        let mut names =
            implied.into_iter().flatten().chain(methods.iter().map(|method| method.selector));
        out.write_str(names.next().unwrap_or("nothing"))?;
        names.try_for_each(|name| write!(out, ", {name}"))
    }
}
