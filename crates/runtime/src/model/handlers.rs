//! The functions that wires and names call. They are chosen when the wire is made or the name is looked up.
//!
//! Each kind of message has its own, so that the message stays in registers. Nothing follows the call in a send, so
//! a box that sends last jumps to the next, and a chain of such boxes takes no stack.
#![allow(unsafe_code)]

use super::{ClassHandlers, Handlers, MessageContext, Node, NodeContext, Object, Target, World};
use crate::class::coercion;
use crate::class::dispatch::{Methods, ObjectInlet};
use santoor_patch::atom::{Atom, Message, Symbol};
use std::any::TypeId;

// SAFETY: the address is followed only while its world is borrowed, and so on its thread.
unsafe impl Send for Target {}

/// Takes messages in place of an object. `index` means what the relay wants it to.
pub(super) trait Relay {
    fn relay(cx: NodeContext<'_>, index: usize, delivery: Delivery<'_>);
}

/// A message on its way. A float goes in both widths, so that no conversion lies between two boxes that compute.
#[derive(Clone, Copy)]
pub(super) struct Delivery<'a> {
    pub message: Message<'a>,
    single: f32,
}

impl<'a> From<Message<'a>> for Delivery<'a> {
    #[inline(always)]
    fn from(message: Message<'a>) -> Self {
        Self {
            message,
            single: if let Message::Float(value) = message { value as f32 } else { 0.0 },
        }
    }
}

impl Handlers {
    /// A message to nowhere. These alone never follow the address that they get.
    const IGNORE: Self = Self {
        bang: |_, _, _| {},
        float: |_, _, _, _, _| {},
        symbol: |_, _, _, _| {},
        list: |_, _, _, _| {},
        other: |_, _, _, _, _| {},
    };

    pub(super) const fn of_relay<R: Relay>() -> Self {
        macro_rules! handler {
            (($($argument:ident: $type:ty),*) => $message:expr) => {{
                #[inline(never)]
                unsafe fn handler<R: Relay>(world: &World, node: *const Node, index: usize $(, $argument: $type)*) {
                    // SAFETY: `Target::deliver` passes the node of a target, which its caller vouches for.
                    R::relay(NodeContext { world, node: unsafe { &*node } }, index, $message.into());
                }
                handler::<R>
            }};
        }
        Self {
            bang: handler!(() => Message::Bang),
            float: handler!((value: f64, single: f32) => Delivery { message: Message::Float(value), single }),
            symbol: handler!((symbol: Symbol) => Message::Symbol(symbol)),
            list: handler!((atoms: &[Atom]) => Message::List(atoms)),
            other: handler!((selector: Symbol, atoms: &[Atom]) => Message::Other(selector, atoms)),
        }
    }
}

/// Defines the handler of a class `T` for one kind of message.
macro_rules! class_handler {
    ($name:ident($($argument:ident: $type:ty),*), $offer:ident($($offered:ident),*), $single:expr, $message:expr) => {
        unsafe fn $name<T: Object + Methods, const IS_FIRST: bool>(
            world: &World,
            node: *const Node,
            inlet: usize
            $(, $argument: $type)*
        ) {
            // SAFETY: `Target::deliver` passes the node of a target, which its caller vouches for. `Node::inlet`
            // took this handler from the node's object, whose type `ErasedObject::new` has compared with `T`.
            let (node, object) = unsafe { (&*node, (*node).erased().unwrap_unchecked().get_unchecked::<T>()) };
            let (mut cx, inlet) = (MessageContext::new(NodeContext { world, node }), if IS_FIRST { 0 } else { inlet });
            object.note_message(world);
            if !coercion::$offer(&mut ObjectInlet { object, cx: &mut cx, inlet, single: $single } $(, $offered)*) {
                NodeContext { world, node }.hand_to(&UNCLAIMED, inlet, $message.into());
            }
        }
    };
}

class_handler!(bang(), offer_bang(), None, Message::Bang);
class_handler!(float(value: f64, single: f32), offer_float(value), Some(single), Message::Float(value));
class_handler!(symbol(symbol: Symbol), offer_symbol(symbol), None, Message::Symbol(symbol));
class_handler!(list(atoms: &[Atom]), offer_list(atoms), None, Message::List(atoms));
class_handler!(
    other(selector: Symbol, atoms: &[Atom]),
    offer_other(selector, atoms),
    None,
    Message::Other(selector, atoms)
);

impl ClassHandlers {
    pub const fn of<T: Object + Methods>() -> Self {
        let any_inlet = Handlers {
            bang: bang::<T, false>,
            float: float::<T, false>,
            symbol: symbol::<T, false>,
            list: list::<T, false>,
            other: other::<T, false>,
        };
        let first_inlet = Handlers { float: float::<T, true>, ..any_inlet };
        Self { object_type: TypeId::of::<T>(), first_inlet, any_inlet }
    }
}

/// For a message that no method of the inlet has taken.
static UNCLAIMED: Handlers = Handlers::of_relay::<Unclaimed>();
struct Unclaimed;

impl Relay for Unclaimed {
    #[inline(always)]
    fn relay(cx: NodeContext<'_>, inlet: usize, Delivery { message, .. }: Delivery<'_>) {
        match (coercion::list_to_spread(inlet, message), message) {
            (Some(atoms), _) => {
                let mut cx = MessageContext::new(cx);
                for (inlet, atom) in coercion::spread(cx.node.shape(), atoms) {
                    cx.receive(inlet, Message::from_atom(atom));
                }
            }
            (None, Message::List(&[Atom::Pointer(pointer)])) => {
                cx.reject(inlet, Message::Pointer(pointer))
            }
            (None, _) => cx.reject(inlet, message),
        }
    }
}

/// For a box that had no object yet when its handlers were asked for.
static UNRESOLVED: Handlers = Handlers::of_relay::<Unresolved>();
struct Unresolved;

impl Relay for Unresolved {
    #[inline(always)]
    fn relay(cx: NodeContext<'_>, inlet: usize, delivery: Delivery<'_>) {
        if cx.node.erased().is_some() {
            cx.node.deliver(cx.world, inlet, delivery);
        }
    }
}

impl Target {
    pub(super) const NOWHERE: Self =
        Self { node: std::ptr::null(), handlers: &Handlers::IGNORE, index: 0 };

    /// `relay` must come from [`Handlers::of_relay`].
    #[inline(always)]
    pub(super) fn relay(node: &Node, relay: &'static Handlers, index: usize) -> Self {
        Self { node, handlers: relay, index }
    }

    /// # Safety
    /// Its node, if it has one, must not have been removed from its world.
    #[inline(always)]
    pub(super) unsafe fn deliver(self, world: &World, Delivery { message, single }: Delivery<'_>) {
        let Self { node, handlers, index } = self;
        // SAFETY: the caller vouches for the node, and a target is made only with handlers that suit it.
        unsafe {
            match message {
                Message::Bang => (handlers.bang)(world, node, index),
                Message::Float(value) => (handlers.float)(world, node, index, value, single),
                Message::Symbol(symbol) => (handlers.symbol)(world, node, index, symbol),
                // Pointers are rare, so they take the path of lists and add no code to each class.
                Message::Pointer(pointer) => {
                    (handlers.list)(world, node, index, &[Atom::Pointer(pointer)])
                }
                Message::List(atoms) => (handlers.list)(world, node, index, atoms),
                Message::Other(selector, atoms) => {
                    (handlers.other)(world, node, index, selector, atoms)
                }
            }
        }
    }
}

impl Node {
    #[inline(always)]
    pub(super) fn inlet(&self, inlet: usize) -> Target {
        let handlers = match self.erased() {
            Some(erased) if inlet == 0 => &erased.handlers.first_inlet,
            Some(erased) => &erased.handlers.any_inlet,
            None => &UNRESOLVED,
        };
        Target { node: self, handlers, index: inlet }
    }

    /// The headroom must have been set for the call, and is left as the call leaves it.
    #[inline(always)]
    pub(super) fn deliver(&self, world: &World, inlet: usize, delivery: Delivery<'_>) {
        // SAFETY: the node is borrowed.
        unsafe { self.inlet(inlet).deliver(world, delivery) }
    }

    /// For a message that no box sends. A method uses [`MessageContext::receive`].
    pub fn receive(&self, world: &World, inlet: usize, message: Message<'_>) {
        NodeContext { world, node: self }.enter(|cx| cx.receive(inlet, message));
    }
}

impl NodeContext<'_> {
    #[inline(always)]
    pub(super) fn hand_to(self, relay: &'static Handlers, index: usize, delivery: Delivery<'_>) {
        // SAFETY: the node is borrowed.
        unsafe { Target::relay(self.node, relay, index).deliver(self.world, delivery) }
    }
}

impl MessageContext<'_> {
    /// Sends a message to one of this box's own inlets.
    #[inline]
    pub fn receive(&mut self, inlet: usize, message: Message<'_>) {
        self.world.budget.set_headroom(self.headroom);
        self.node.deliver(self.world, inlet, message.into());
    }
}
