//! The two objects called `[prepend]`.

use super::library::unless_from;
use super::stored_list;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[unless_from!(Prepend, "iemlib" => IemPrepend), IemPrepend::CLASS];

/// With an empty head, the message passes unchanged.
fn send_behind(cx: &mut MessageContext, head: &StateCell<Vec<Atom>>, message: Message) {
    let mut words = cx.list();
    cx.append(&mut words, Message::List(&head.read(cx)));
    if words.is_empty() {
        return cx.send(0, message);
    }
    cx.append(&mut words, message);
    if cx.may_hold(words.len()) {
        cx.send(0, Message::from_words(&words));
    }
}

struct Prepend {
    head: StateCell<Vec<Atom>>,
}

class! {
    /// Puts its arguments before each message, as cyclone's does. A first symbol becomes the selector.
    Prepend as "prepend" | "cyclone/prepend" {
        new(head: &[Atom]);
        inlets {
            /// The messages.
            input {
                /// Leaves behind the head, as the word `bang`.
                bang() => send_bang,
                /// Leaves behind the head, even if it is empty.
                list(message: Message) => send,
                /// Replaces the head.
                set(head: &[Atom]) => set,
                /// Leaves behind the head, selector and all.
                anything(message: Message) => send,
            }
        }
        outlets {
            /// The joined message.
            out,
        }
        state { head }
    }
}

impl Prepend {
    fn new(_: &mut BuildContext, head: &[Atom]) -> Self {
        Self { head: stored_list::new(head) }
    }

    fn set(&self, cx: &mut MessageContext, head: &[Atom]) {
        stored_list::set(cx, &self.head, Message::List(head));
    }

    fn send_bang(&self, cx: &mut MessageContext) {
        let is_empty = self.head.read(cx).is_empty();
        self.send(cx, if is_empty { Message::Bang } else { Message::Symbol(Symbol::BANG) });
    }

    fn send(&self, cx: &mut MessageContext, message: Message) {
        send_behind(cx, &self.head, message);
    }
}

struct IemPrepend {
    head: StateCell<Vec<Atom>>,
}

class! {
    /// iemlib's prepend, which takes its head at an inlet. A plain `[prepend]` is this one in a patch that declares
    /// iemlib and not cyclone.
    IemPrepend as "iemlib/prepend" {
        new(head: &[Atom]);
        inlets {
            /// The messages.
            input {
                /// Leaves behind the head. A bang sends the head alone.
                anything(message: Message) => send,
            }
            /// The head.
            head {
                /// Replaces it. A bang empties it.
                anything(message: Message) => set,
            }
        }
        outlets {
            /// The joined message.
            out,
        }
        state { head }
    }
}

impl IemPrepend {
    fn new(_: &mut BuildContext, head: &[Atom]) -> Self {
        Self { head: stored_list::new(head) }
    }

    fn set(&self, cx: &mut MessageContext, message: Message) {
        stored_list::set(cx, &self.head, message);
    }

    fn send(&self, cx: &mut MessageContext, message: Message) {
        send_behind(cx, &self.head, message);
    }
}
