//! What an original writes to Pd's console.

use santoor_runtime::prelude::NodeContext;
use std::fmt::{Arguments, Write};

/// A line for standard error, where an external's own go too.
pub fn post(cx: &NodeContext, text: Arguments) {
    let mut line = cx.string();
    if !cx.world.suppresses_side_effects() && line.write_fmt(text).is_ok() {
        cx.world.outbox.borrow_mut().notice(&line);
    }
}
