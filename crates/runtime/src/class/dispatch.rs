//! Delivers a message to an object's methods, and reports one that it has no use for.

use super::coercion::{self, Inlet};
use super::table::{Accepted, Port, Usage};
use crate::model::{MessageContext, NodeContext};
use santoor_patch::atom::{Atom, Message, Symbol};

pub trait Methods {
    /// Runs the inlet's method for exactly this selector, if it has one.
    fn call(
        &self,
        cx: &mut MessageContext<'_>,
        inlet: usize,
        selector: Symbol,
        atoms: &[Atom],
        message: Message<'_>,
    ) -> bool;
}

struct ObjectInlet<'a, 'b, T> {
    object: &'a T,
    cx: &'a mut MessageContext<'b>,
    inlet: usize,
}

impl<T: Methods> Inlet for ObjectInlet<'_, '_, T> {
    #[inline(always)]
    fn call(&mut self, selector: Symbol, atoms: &[Atom], message: Message<'_>) -> bool {
        self.object.call(self.cx, self.inlet, selector, atoms, message)
    }

    #[inline(always)]
    fn set_scalar(&mut self, value: f32) -> bool {
        self.cx.set_scalar(self.inlet, value)
    }
}

/// Inlined into each class, where the constant selectors reduce it to a direct call.
#[inline(always)]
pub fn dispatch(
    object: &impl Methods,
    cx: &mut MessageContext<'_>,
    inlet: usize,
    message: &Message<'_>,
) {
    if !coercion::offer(&mut ObjectInlet { object, cx, inlet }, *message) {
        cx.spread_or_reject(inlet, *message);
    }
}

impl MessageContext<'_> {
    fn spread_or_reject(&mut self, inlet: usize, message: Message<'_>) {
        match (coercion::list_to_spread(inlet, message), message) {
            (Some(atoms), _) => self.spread(atoms),
            // Pointers are rare, so they take the path of lists and add no code to each class.
            (None, Message::Pointer(pointer)) => {
                self.receive(inlet, Message::List(&[Atom::Pointer(pointer)]))
            }
            (None, Message::List(&[Atom::Pointer(pointer)])) => {
                self.reject(inlet, Message::Pointer(pointer))
            }
            (None, _) => self.reject(inlet, message),
        }
    }

    /// Hands a list's atoms to this box's inlets, the first inlet last.
    pub fn spread(&mut self, atoms: &[Atom]) {
        coercion::spread(self.node.shape(), atoms)
            .for_each(|(inlet, atom)| self.receive(inlet, Message::from_atom(atom)));
    }

    /// Sends a message to one of this box's own inlets.
    #[inline]
    pub fn receive(&mut self, inlet: usize, message: Message<'_>) {
        self.node.receive(self.world, inlet, message);
    }
}

impl NodeContext<'_> {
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
