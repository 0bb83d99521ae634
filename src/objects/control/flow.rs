//! Classes that start, repeat and pass on messages.

use crate::runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Loadbang::CLASS, Until::CLASS, Receive::CLASS];

struct Loadbang;

class! {
    /// Bangs once when the patch has loaded.
    Loadbang as "loadbang" {
        new();
        outlets {
            /// The bang.
            bang,
        }
        hooks { loadbang: fire }
    }
}

impl Loadbang {
    fn new(_: &mut Creation) -> Self {
        Self
    }

    fn fire(&self, cx: &mut Context) {
        cx.send_bang(0);
    }
}

struct Until {
    /// Shared with any loop that starts inside this one, as in Pd.
    turns_left: Cell<u64>,
}

class! {
    /// Bangs a number of times, or until it is stopped.
    Until as "until" {
        new();
        inlets {
            /// Starts the loop.
            start {
                /// Loops until the right inlet gets a bang.
                bang() => forever,
                /// Loops this many times.
                float(turns: f32) => count,
            }
            /// Ends the loop.
            stop {
                /// Ends it after the present turn.
                bang() => stop,
            }
        }
        outlets {
            /// A bang for each turn.
            turn,
        }
    }
}

impl Until {
    fn new(_: &mut Creation) -> Self {
        Self { turns_left: Cell::new(0) }
    }

    fn forever(&self, cx: &mut Context) {
        self.count(cx, f32::INFINITY);
    }

    fn count(&self, cx: &mut Context, turns: f32) {
        self.turns_left.set(turns as u64);
        while self.turns_left.get() > 0 && cx.spend(1) {
            self.turns_left.set(self.turns_left.get() - 1);
            cx.send_bang(0);
        }
    }

    fn stop(&self, _: &mut Context) {
        self.turns_left.set(0);
    }
}

struct Receive;

class! {
    /// Gets what is sent to a name, from within the patch or as OSC.
    Receive as "receive" | "r" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// Messages to the name.
            name: Hidden {
                /// Passes through unchanged.
                anything(message: Message) => pass,
            }
        }
        outlets {
            /// What was sent.
            message,
        }
    }
}

impl Receive {
    fn new(creation: &mut Creation, name: Symbol) -> Self {
        creation.listen(name, 0);
        Self
    }

    fn pass(&self, cx: &mut Context, message: Message) {
        cx.send(0, message);
    }
}
