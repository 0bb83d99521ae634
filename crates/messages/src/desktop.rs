//! Classes that need a window. The panel gives them its keyboard, and the others load so that a patch keeps its wires.

use santoor_runtime::World;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[Key::CLASS, OpenSavePanel::CLASS, PdTilde::CLASS];

/// The names that `[key]`, `[keyup]` and `[keyname]` receive, as in Pd.
const KEY_NAMES: [&str; 3] = ["#key", "#keyup", "#keyname"];

pub fn takes_keys(world: &World) -> bool {
    KEY_NAMES.iter().any(|name| world.names.has_bindings(Symbol::of(name)))
}

pub fn press_key(cx: &mut MessageContext, is_down: bool, number: f32, name: Symbol) {
    let [down, up, named] = KEY_NAMES.map(Symbol::of);
    cx.send_to(if is_down { down } else { up }, Message::Float(number.into()));
    cx.send_to(named, Message::List(&[f32::from(is_down).into(), name.into()]));
}

struct Key {
    outlets: usize,
}

class! {
    /// Reports the keys that go down, or for `[keyup]` up, in the panel. `[keyname]` reports both.
    Key as "key" | "keyup" | "keyname" {
        new();
        inlets {
            /// The keyboard.
            keyboard: Hidden {
                /// The number of a key, or 1 or 0 and its name.
                list(words: &[Atom]) => report,
            }
        }
        outlets {
            /// The key's number, which is 0 if it types nothing. `[keyname]` has two outlets: 1 for down or 0 for up,
            /// and the name.
            key[count],
        }
    }
}

impl Key {
    fn new(cx: &mut BuildContext) -> Self {
        cx.bind(cx.intern(&format!("#{}", cx.name)), 0);
        Self { outlets: if cx.name == "keyname" { 2 } else { 1 } }
    }

    fn count(&self) -> usize {
        self.outlets
    }

    fn report(&self, cx: &mut MessageContext, words: &[Atom]) {
        for (outlet, word) in words.iter().take(self.outlets).enumerate().rev() {
            cx.send(outlet, Message::from_atom(*word));
        }
    }
}

struct OpenSavePanel;

class! {
    /// Asks for a file in Pd. Here it opens nothing, and warns of that under the panel. Send the path by OSC.
    OpenSavePanel as "openpanel" | "savepanel" {
        new();
        inlets {
            /// Would open the panel.
            open {
                /// Opens nothing.
                bang() => ignore,
                /// Opens nothing.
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

    /// Whoever has clicked in the panel waits for a dialog.
    fn ignore(&self, cx: &mut MessageContext) {
        if cx.world.settings.internal.is_inspectable {
            cx.warn(
                "santoor has no file dialog; send the path by OSC, or type it into a symbol box",
            );
        }
    }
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
