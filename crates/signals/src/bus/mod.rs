//! Signals that travel by name. The sort order decides whether one arrives in this block or the
//! next.

mod buffer;
mod send_receive;
mod throw_catch;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[
    send_receive::SendSignal::CLASS,
    send_receive::ReceiveSignal::CLASS,
    throw_catch::Catch::CLASS,
    throw_catch::Throw::CLASS,
];
