//! Classes that need Pd's windows. They load, so that a patch keeps its wires, and stay quiet.

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Keys::CLASS, Panel::CLASS, Subprocess::CLASS];

struct Keys {
    outlets: usize,
}

class! {
    /// Reports the keyboard in Pd, and nothing here. Send such events by OSC.
    Keys as "key" | "keyup" | "keyname" {
        new();
        outlets {
            /// The key. `[keyname]` has two outlets.
            key[count],
        }
    }
}

impl Keys {
    fn new(cx: &mut BuildContext) -> Self {
        Self { outlets: if cx.name == "keyname" { 2 } else { 1 } }
    }

    fn count(&self) -> usize {
        self.outlets
    }
}

struct Panel;

class! {
    /// Asks for a file in Pd, and does nothing here. Send the path by OSC.
    Panel as "openpanel" | "savepanel" {
        new();
        inlets {
            /// Would open the panel.
            open {
                /// Does nothing.
                bang() => ignore,
                /// Does nothing.
                symbol() => ignore,
            }
        }
        outlets {
            /// The file that was chosen, which never comes.
            path,
        }
    }
}

impl Panel {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn ignore(&self, _: &mut MessageContext) {}
}

struct Subprocess;

class! {
    /// Runs a second Pd, which santoor does not. The box says so, and is left out.
    Subprocess as "pd~" {
        new();
    }
}

impl Subprocess {
    fn new(_: &mut BuildContext) -> Result<Self, String> {
        Err("santoor starts no second Pd; use that patch as an abstraction instead".into())
    }
}
