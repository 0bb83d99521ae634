//! Where an external's remarks and errors go.

use crate::frame::{self, Frame, Phase};
use crate::host;
use std::fmt::Display;
use std::io::Write;

fn say(line: impl Display, to_patch: impl FnOnce(&Frame)) {
    let said = frame::with(|frame| (frame.phase != Phase::Repeat).then(|| to_patch(frame)));
    if said.is_none() && !host::print(&line.to_string()) {
        // There is nowhere else to say that this has failed.
        let _ = writeln!(std::io::stderr(), "{line}");
    }
}

/// A line for standard error.
pub fn post(line: &str) {
    say(line, |Frame { cx, phase, .. }| {
        if !cx.world.suppresses_side_effects() || *phase == Phase::Setup {
            cx.world.outbox.borrow_mut().notice(line);
        }
    });
}

/// A line for standard output, as from `[print]`.
pub fn print(line: &str) {
    let is_printed =
        frame::with(|it| matches!(it.phase, Phase::Setup | Phase::Constructor | Phase::Repeat));
    if is_printed == Some(false) { say(line, |frame| frame.cx.print(line)) } else { post(line) }
}

/// A box that complains while it is made may still work, so that is only a warning.
pub fn error(message: impl Display) {
    say(&message, |Frame { cx, patch, phase, .. }| match phase {
        Phase::Setup => {
            patch.setup_error.borrow_mut().get_or_insert_with(|| message.to_string());
            cx.warn(&message)
        }
        Phase::Constructor => cx.warn(&message),
        _ => cx.error(&message),
    });
}
