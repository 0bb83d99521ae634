//! Objects that act while a patch loads.

use santoor_patch::atom::Word;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[InitBang::CLASS, Import::CLASS];

struct InitBang;

class! {
    /// Bangs when its abstraction has been built, before the parent makes wires to it and before any loadbang. So
    /// an abstraction can make its own inlets and outlets.
    InitBang as "initbang" | "iemguts/initbang" {
        new();
        outlets {
            /// The bang.
            bang,
        }
        hooks { initbang: fire }
    }
}

impl InitBang {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn fire(&self, cx: &mut MessageContext) {
        cx.send_bang(0);
    }
}

struct Import {
    libraries: Box<[Symbol]>,
    listed: Cell<usize>,
}

class! {
    /// Acts as `[declare -path NAME -lib NAME]` for each of its arguments, on the boxes that are made after it.
    Import as "import" | "import/import" {
        new(libraries: &[Atom]);
        inlets {
            /// Lists the libraries.
            list {
                /// Sends the next name.
                bang() => send_next,
                /// Goes back to the first.
                reset() => reset,
            }
        }
        outlets {
            /// A name.
            name,
            /// A bang when there are no more.
            end,
        }
        state { listed }
    }
}

impl Import {
    fn new(cx: &mut BuildContext, libraries: &[Atom]) -> Self {
        let libraries: Box<_> = libraries.iter().filter_map(|name| name.symbol()).collect();
        for &library in &libraries {
            let name = cx.text(library);
            let flags = ["-path", name.as_str(), "-lib", name.as_str()];
            cx.declare(flags.map(|word| Word::Symbol(word.into())).into());
        }
        Self { libraries, listed: Cell::new(0) }
    }

    fn send_next(&self, cx: &mut MessageContext) {
        let Some(&name) = self.libraries.get(self.listed.get()) else { return cx.send_bang(1) };
        self.listed.update(|count| count + 1);
        cx.send_symbol(0, name);
    }

    fn reset(&self, _: &mut MessageContext) {
        self.listed.set(0);
    }
}
