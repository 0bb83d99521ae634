//! `[pipelist]`, which patches put between `[unpackOSC]` and `[routeOSC]` to keep to time tags.

use santoor_messages::PendingEvents;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[PipeList::CLASS];

/// What the queue has room for at first.
const USUAL_WORDS: usize = 4;

struct PipeList {
    delay_ms: Cell<f32>,
    /// Each is a selector and its arguments.
    pending: PendingEvents,
}

class! {
    /// Delays messages of any kind and length.
    PipeList as "pipelist" | "osc/pipelist" | "mrpeach/pipelist" {
        new(delay_ms: f32 = 0.0);
        inlets {
            /// The messages.
            input {
                /// Sends it after the delay, or at once if that is 0 or less.
                anything(message: Message) => delay,
                /// Sends all that wait, newest first.
                flush() => flush,
                /// Drops them.
                clear() => clear,
            }
            /// The delay in milliseconds.
            delay {
                /// Sets it for the messages that follow.
                float(delay_ms: f32) => delay_ms.set,
            }
        }
        outlets {
            /// The delayed messages.
            out,
        }
        state { delay_ms, pending.queue }
        hooks { tick: tick }
    }
}

fn send(cx: &mut MessageContext, words: &[Atom]) {
    cx.send(0, Message::trimmed(words));
}

impl PipeList {
    fn new(_: &mut BuildContext, delay_ms: f32) -> Self {
        Self { delay_ms: delay_ms.into(), pending: PendingEvents::new(USUAL_WORDS) }
    }

    fn delay(&self, cx: &mut MessageContext, message: Message) {
        if self.delay_ms.get() > 0.0 {
            let mut words = cx.list();
            // `append` adds only the selector of a message that is not one of the basic kinds.
            if !matches!(message, Message::Other(..)) {
                words.push(message.selector().into());
            }
            cx.append(&mut words, message);
            self.pending.add(cx, self.delay_ms.get(), words.iter().copied());
        } else {
            cx.send(0, message);
        }
    }

    fn flush(&self, cx: &mut MessageContext) {
        self.pending.flush(cx, send);
    }

    fn clear(&self, cx: &mut MessageContext) {
        self.pending.clear(cx);
    }

    fn tick(&self, cx: &mut MessageContext) {
        self.pending.send_due(cx, send);
    }
}
