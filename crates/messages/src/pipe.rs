//! A delay line for messages.

use crate::packing::Slots;
use crate::pending::PendingEvents;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Pipe::CLASS];

struct Pipe {
    slots: Slots,
    delay_ms: Cell<f32>,
    pending: PendingEvents,
}

class! {
    /// Delays any number of messages. The last argument is the time in milliseconds; those before
    /// it each make an inlet and an outlet, as in `[pack]`.
    Pipe as "pipe" {
        new(types_and_time: &[Atom]);
        inlets {
            /// The first item.
            first {
                /// Stores its items and delays a copy of all. An item more sets the time.
                list(items: &[Atom]) => list,
                /// Sends all that is waiting at once, newest first.
                flush() => flush,
                /// Forgets all that is waiting.
                clear() => clear,
            }
            /// One of the other items.
            item [other_items] {
                /// Stores it.
                float(inlet: Nth, value: Atom) => store,
                /// Stores it.
                symbol(inlet: Nth, value: Atom) => store,
            }
            /// The delay.
            time {
                /// Sets it, in milliseconds, for the messages to come.
                float(ms: f32) => delay_ms.set,
            }
        }
        outlets {
            /// One of the items, when its time is up.
            item [count],
        }
        state { slots.atoms, delay_ms, pending.queue }
        hooks { tick: tick }
    }
}

impl Pipe {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (time, types) = arguments.split_last().unwrap_or((&Atom::Float(0.0), &[]));
        let slots = Slots::new(cx, if types.is_empty() { &[Atom::Float(0.0)] } else { types });
        let pipe = Self {
            pending: PendingEvents::new(slots.atoms.len()),
            slots,
            delay_ms: Cell::new(0.0),
        };
        pipe.set_time(cx, *time);
        Ok(pipe)
    }

    fn count(&self) -> usize {
        self.slots.atoms.len()
    }

    fn other_items(&self) -> usize {
        self.count() - 1
    }

    fn set_time(&self, cx: &NodeContext, time: Atom) {
        match time.float() {
            Some(ms) => self.delay_ms.set(ms),
            None => cx.error(format_args!("the time must be a number, not `{}`", cx.show(&[time]))),
        }
    }

    fn store(&self, cx: &mut MessageContext, Nth(inlet): Nth, value: Atom) {
        self.slots.store(cx, inlet + 1, value);
    }

    fn list(&self, cx: &mut MessageContext, items: &[Atom]) {
        if let Some(time) = items.get(self.count()) {
            self.set_time(cx, *time);
        }
        for (slot, item) in self.slots.atoms.iter().zip(items) {
            // Here Pd converts an item of the wrong type instead of refusing it.
            slot.update(|old| match (old, *item) {
                (Atom::Float(_), Atom::Symbol(_)) => Atom::Float(0.0),
                (Atom::Symbol(_), Atom::Float(_)) => Atom::Symbol(Symbol::FLOAT),
                _ => *item,
            });
        }
        self.pending.add(cx, self.delay_ms.get(), self.slots.atoms.iter().map(Cell::get));
    }

    fn flush(&self, cx: &mut MessageContext) {
        self.pending.flush(cx, send_items);
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.pending.clear(cx);
    }

    fn tick(&self, cx: &mut MessageContext) {
        self.pending.send_due(cx, send_items);
    }
}

fn send_items(cx: &mut MessageContext, items: &[Atom]) {
    for (outlet, item) in items.iter().enumerate().rev() {
        cx.send(outlet, Message::from_atom(*item));
    }
}
