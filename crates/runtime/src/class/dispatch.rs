//! Offers a message to an object's methods, and reports one that it has no use for.

use super::arguments::Arguments;
use super::coercion::Inlet;
use super::table::{Accepted, Port, Usage};
use crate::model::{MessageContext, NodeContext, World};
use santoor_patch::atom::{Atom, Message, Symbol};

pub trait Methods {
    /// Whether any inlet is declared to have a scalar, or may be given one by the `kinds` hook.
    const MAY_HAVE_SCALARS: bool;

    /// Runs the inlet's method for exactly this selector, if it has one.
    fn call(
        &self,
        cx: &mut MessageContext<'_>,
        inlet: usize,
        selector: Symbol,
        arguments: Arguments<'_>,
    ) -> bool;

    /// Comes before each message.
    fn note_message(&self, world: &World);
}

/// All of it is inlined into each class, where the constant selectors reduce it to a direct call.
pub(crate) struct ObjectInlet<'a, 'b, T> {
    pub object: &'a T,
    pub cx: &'a mut MessageContext<'b>,
    pub inlet: usize,
    /// See [`Arguments::single`].
    pub single: Option<f32>,
}

impl<T: Methods> Inlet for ObjectInlet<'_, '_, T> {
    #[inline(always)]
    fn call(&mut self, selector: Symbol, atoms: &[Atom], message: Message<'_>) -> bool {
        let arguments = Arguments { message, atoms, single: self.single, nth: 0, creating: false };
        self.object.call(self.cx, self.inlet, selector, arguments)
    }

    #[inline(always)]
    fn set_scalar(&mut self, value: f32) -> bool {
        T::MAY_HAVE_SCALARS && self.cx.set_scalar(self.inlet, self.single.unwrap_or(value))
    }
}

impl NodeContext<'_> {
    fn port(&self, inlet: usize) -> Option<&'static Port> {
        self.node.shape().inlets.get(inlet).map(|(_, port)| *port)
    }

    /// Reports that an inlet has no use for this message, and lists what it takes.
    #[cold]
    pub fn reject(self, inlet: usize, message: Message<'_>) {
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
    pub fn reject_arguments(self, inlet: usize, selector: Symbol) {
        let mut methods = self.port(inlet).into_iter().flat_map(|port| port.methods);
        if let Some(method) = methods.find(|method| Symbol::of(method.selector) == selector) {
            self.error(format_args!(
                "bad arguments; write `{}`",
                Usage(method.selector, method.arguments)
            ));
        }
    }
}
