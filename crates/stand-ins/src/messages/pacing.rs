//! Objects that spread messages out in time.

use super::library::is_from;
use super::stored_list;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[SpeedLimit::CLASS, Drip::CLASS];

struct SpeedLimit {
    gap_ms: Cell<f32>,
    /// That of the message that waits for the box's clock.
    selector: Cell<Option<Symbol>>,
    arguments: StateCell<Vec<Atom>>,
    takes_stop: bool,
}

class! {
    /// Lets a message through at most once in so many milliseconds. Of those that come too early, the last one waits.
    SpeedLimit as "speedlim" | "cyclone/speedlim" | "maxlib/speedlim" | "iemlib/speedlim" {
        new(ms: f32 = 0.0);
        inlets {
            /// The messages.
            input {
                /// In iemlib's, drops what waits and ends the wait. The others pass it on.
                stop(message: Message) => stop,
                /// Passes now, or when the time is over.
                anything(message: Message) => offer,
            }
            /// The shortest time between two.
            ms {
                /// Sets it, from the next message that passes.
                float(ms: f32) => gap_ms.set,
            }
        }
        outlets {
            /// The messages that pass.
            out,
        }
        state { gap_ms, selector, arguments }
        hooks { tick: release }
    }
}

impl SpeedLimit {
    fn new(cx: &mut BuildContext, ms: f32) -> Self {
        Self {
            gap_ms: Cell::new(ms),
            selector: Cell::new(None),
            arguments: stored_list::new(&[]),
            takes_stop: is_from(cx, "iemlib"),
        }
    }

    fn stop(&self, cx: &mut MessageContext, message: Message) {
        if !self.takes_stop {
            return self.offer(cx, message);
        }
        self.selector.set(None);
        cx.stop_clock();
    }

    fn offer(&self, cx: &mut MessageContext, message: Message) {
        if cx.clock().is_none() {
            return self.pass(cx, message);
        }
        self.selector.set(Some(message.selector()));
        let arguments =
            if let Message::Other(_, atoms) = message { Message::List(atoms) } else { message };
        stored_list::set(cx, &self.arguments, arguments);
    }

    fn pass(&self, cx: &mut MessageContext, message: Message) {
        if self.gap_ms.get() > 0.0 {
            cx.set_clock(cx.due_in_ms(self.gap_ms.get().into()));
        }
        cx.send(0, message);
    }

    fn release(&self, cx: &mut MessageContext) {
        let Some(selector) = self.selector.take() else { return };
        let mut arguments = cx.list();
        cx.append(&mut arguments, Message::List(&self.arguments.read(cx)));
        self.pass(cx, Message::new(selector, &arguments));
    }
}

struct Drip {
    gap_ms: Cell<f32>,
    /// The atoms that have yet to leave, last first.
    waiting: StateCell<Vec<Atom>>,
    flushes: bool,
}

class! {
    /// Sends the atoms of a message one by one, as zexy's does: at once, or with `[drip MS]` that far apart. A new
    /// message drops what is left of the last, or with `[drip MS flush]` sends it first.
    Drip as "drip" | "zexy/drip" {
        new(ms: Option<Atom>, mode: Option<Atom>);
        inlets {
            /// The messages.
            input {
                /// Passes at once.
                bang() => pass_bang,
                /// Sends each atom.
                list(message: Message) => start,
                /// Sends the selector, and then each atom.
                anything(message: Message) => start,
            }
            /// The time between two atoms.
            ms {
                /// Sets it. With a negative time they leave at once.
                float(ms: f32) => gap_ms.set,
            }
        }
        outlets {
            /// Each atom.
            atom,
        }
        state { gap_ms, waiting }
        hooks { tick: send_next }
    }
}

impl Drip {
    fn new(_: &mut BuildContext, ms: Option<Atom>, mode: Option<Atom>) -> Self {
        Self {
            gap_ms: Cell::new(ms.map_or(-1.0, |ms| ms.float().unwrap_or(0.0))),
            waiting: stored_list::new(&[]),
            flushes: mode == Some(Symbol::of("flush").into()),
        }
    }

    fn pass_bang(&self, cx: &mut MessageContext) {
        cx.send_bang(0);
    }

    fn start(&self, cx: &mut MessageContext, message: Message) {
        if self.flushes {
            let mut rest = cx.list();
            rest.append(&mut self.waiting.edit(cx));
            rest.iter().rev().for_each(|atom| cx.send(0, Message::from_atom(*atom)));
        }
        if self.gap_ms.get() < 0.0 {
            let (first, rest) = message.as_list();
            first.iter().chain(rest).for_each(|atom| cx.send(0, Message::from_atom(*atom)));
        } else {
            stored_list::set(cx, &self.waiting, message);
            self.waiting.edit(cx).reverse();
            self.send_next(cx);
        }
    }

    fn send_next(&self, cx: &mut MessageContext) {
        let Some(atom) = self.waiting.edit(cx).pop() else { return };
        if self.waiting.read(cx).is_empty() {
            cx.stop_clock();
        } else {
            cx.set_clock(cx.due_in_ms(self.gap_ms.get().max(0.0).into()));
        }
        cx.send(0, Message::from_atom(atom));
    }
}
