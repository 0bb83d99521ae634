//! Answers the messages that an original has and its stand-in lacks.

use santoor_runtime::prelude::*;

pub trait NeedsWindow {
    fn needs_window(&self, cx: &mut MessageContext, message: Message) {
        let selector = cx.text(message.selector());
        cx.warn(format_args!("`{selector}` needs a window of Pd's, and does nothing here"));
    }
}

impl<T: Object> NeedsWindow for T {}

/// Without a name, the original would ask for one in a dialog.
pub fn file_name(cx: &NodeContext, name: Symbol) -> Option<Symbol> {
    if name == Symbol::EMPTY {
        cx.error("there is no dialog to choose a file in; give its name");
    }
    (name != Symbol::EMPTY).then_some(name)
}
