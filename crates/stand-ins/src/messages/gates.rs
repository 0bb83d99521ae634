//! Objects that choose a way for messages by its number.

use super::library::unless_from;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] =
    &[unless_from!(Gate, "iemlib" => IemGate), IemGate::CLASS, Switch::CLASS, Demultiplex::CLASS];

const MAX_WAYS: usize = 100;

/// One of some ways, counted from 1, or 0 for none.
struct Choice {
    ways: usize,
    open: Cell<usize>,
}

impl Choice {
    fn new(fewest: usize, ways: f32, open: f32) -> Self {
        let ways = (ways as usize).clamp(fewest, MAX_WAYS);
        Self { ways, open: Cell::new((open as usize).min(ways)) }
    }

    /// As in Max, a negative number opens the first.
    fn choose(&self, way: f32) {
        self.open.set(if way <= -1.0 { 1 } else { (way as usize).min(self.ways) });
    }

    /// A reload may have left fewer ways.
    fn open(&self) -> usize {
        self.open.get().min(self.ways)
    }
}

struct Gate {
    choice: Choice,
}

class! {
    /// Passes what comes to its right inlet to one of its outlets, or to none, as cyclone's does.
    Gate as "gate" | "cyclone/gate" {
        new(outlets: f32 = 1.0, open: f32 = 0.0);
        inlets {
            /// Which outlet is open.
            open {
                /// Opens one, counted from 1. 0 closes all.
                float(outlet: f32) => choice.choose,
                /// Sends its number from the first outlet.
                bang() => tell,
            }
            /// The messages.
            input {
                /// Leaves by the open outlet.
                anything(message: Message) => pass,
            }
        }
        outlets {
            /// What came while this one was open.
            out[ways],
        }
        state { choice.open }
    }
}

impl Gate {
    fn new(_: &mut BuildContext, outlets: f32, open: f32) -> Self {
        Self { choice: Choice::new(1, outlets, open) }
    }

    fn ways(&self) -> usize {
        self.choice.ways
    }

    fn tell(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.choice.open() as f64);
    }

    fn pass(&self, cx: &mut MessageContext, message: Message) {
        if let Some(outlet) = self.choice.open().checked_sub(1) {
            cx.send(outlet, message);
        }
    }
}

struct IemGate {
    is_open: Cell<f32>,
}

class! {
    /// iemlib's gate, which is a `[spigot]`. A plain `[gate]` is this one in a patch that declares iemlib and not cyclone.
    IemGate as "iemlib/gate" {
        new(open: f32 = 0.0);
        inlets {
            /// The messages.
            input {
                /// Passes while it is open.
                anything(message: Message) => pass,
            }
            /// Whether it is open.
            open {
                /// Any number but 0 opens it.
                float(open: f32) => is_open.set,
            }
        }
        outlets {
            /// What came while it was open.
            out,
        }
        state { is_open }
    }
}

impl IemGate {
    fn new(_: &mut BuildContext, open: f32) -> Self {
        Self { is_open: Cell::new(open) }
    }

    fn pass(&self, cx: &mut MessageContext, message: Message) {
        if self.is_open.get() != 0.0 {
            cx.send(0, message);
        }
    }
}

struct Switch {
    choice: Choice,
}

class! {
    /// Passes on what comes to one of its inlets, or to none, as cyclone's does.
    Switch as "switch" | "cyclone/switch" {
        new(inlets: f32 = 2.0, open: f32 = 0.0);
        inlets {
            /// Which of the other inlets is open.
            open {
                /// Opens one, counted from 1. 0 closes all.
                float(inlet: f32) => choice.choose,
                /// Sends its number.
                bang() => tell,
            }
            /// The messages.
            input[ways] {
                /// Passes if this inlet is open.
                anything(message: Message, nth: Nth) => pass,
            }
        }
        outlets {
            /// What came to the open inlet.
            out,
        }
        state { choice.open }
    }
}

impl Switch {
    fn new(_: &mut BuildContext, inlets: f32, open: f32) -> Self {
        Self { choice: Choice::new(2, inlets, open) }
    }

    fn ways(&self) -> usize {
        self.choice.ways
    }

    fn tell(&self, cx: &mut MessageContext) {
        cx.send_float(0, self.choice.open() as f64);
    }

    fn pass(&self, cx: &mut MessageContext, message: Message, Nth(nth): Nth) {
        if nth + 1 == self.choice.open() {
            cx.send(0, message);
        }
    }
}

struct Demultiplex {
    ways: usize,
    open: Cell<f32>,
}

class! {
    /// Passes each message to one of its outlets, as zexy's does. It has one for each argument, and at least two.
    Demultiplex as "demultiplex" | "demux" | "zexy/demultiplex" | "zexy/demux" {
        new(labels: &[Atom]);
        inlets {
            /// The messages.
            input {
                /// Leaves by the open outlet.
                anything(message: Message) => pass,
            }
            /// Which outlet is open.
            open {
                /// Opens one, counted from 0. The number of no outlet opens the first.
                float(outlet: f32) => open.set,
            }
        }
        outlets {
            /// What came while this one was open.
            out[ways],
        }
        state { open }
    }
}

impl Demultiplex {
    fn new(_: &mut BuildContext, labels: &[Atom]) -> Self {
        Self { ways: labels.len().max(2), open: Cell::new(0.0) }
    }

    fn ways(&self) -> usize {
        self.ways
    }

    fn pass(&self, cx: &mut MessageContext, message: Message) {
        let open = self.open.get();
        let is_outlet = open.fract() == 0.0 && (open as usize) < self.ways;
        cx.send(if is_outlet { open as usize } else { 0 }, message);
    }
}
