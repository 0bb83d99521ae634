//! Ramps: `[line~]` moves in whole blocks, and `[vline~]` at exact times.
//!
//! Both sleep while they hold a value, unless they are under a `[switch~]` or reblocked. They wake
//! when any ramp gets a message, or a queued one is due.

mod line;
mod vline;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[line::Line::CLASS, vline::VLine::CLASS];
