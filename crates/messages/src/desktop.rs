//! Classes that need Pd's windows. They load, so that a patch keeps its wires, and stay quiet.

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Key::CLASS, OpenSavePanel::CLASS, PdTilde::CLASS];

struct Key {
    outlets: usize,
}

class! {
    /// Reports the keyboard in Pd, and nothing here. Send such events by OSC.
    Key as "key" | "keyup" | "keyname" {
        new();
        outlets {
            /// The key. `[keyname]` has two outlets.
            key[count],
        }
    }
}

impl Key {
    fn new(cx: &mut BuildContext) -> Self {
        Self { outlets: if cx.name == "keyname" { 2 } else { 1 } }
    }

    fn count(&self) -> usize {
        self.outlets
    }
}

struct OpenSavePanel;

class! {
    /// Asks for a file in Pd, and does nothing here. Send the path by OSC.
    OpenSavePanel as "openpanel" | "savepanel" {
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

impl OpenSavePanel {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn ignore(&self, _: &mut MessageContext) {}
}

struct PdTilde;

class! {
    /// Runs a second Pd, which santoor does not. The box says so, and is left out.
    PdTilde as "pd~" {
        new();
    }
}

impl PdTilde {
    fn new(_: &mut BuildContext) -> Result<Self, String> {
        Err("santoor starts no second Pd; use that patch as an abstraction instead".into())
    }
}
