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

/// For a `[receive~]` or `[throw~]`, the box that its signal comes from and the one that it goes to.
pub fn bus_link(node: &santoor_runtime::Node) -> Option<(NodeId, NodeId)> {
    let sender = node.get::<send_receive::ReceiveSignal>().and_then(|it| it.sender.holder.get());
    let catch = node.get::<throw_catch::Throw>().and_then(|it| it.catch.holder.get());
    sender.map(|sender| (sender, node.id)).or(catch.map(|catch| (node.id, catch)))
}
