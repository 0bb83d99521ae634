//! Which hidden node computes each further channel of a multichannel box.

use crate::id::NodeId;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// In one wire.
pub const MAX_CHANNELS: usize = 1024;

#[derive(Default)]
pub struct ChannelInstances {
    pub(crate) by_channel: RefCell<FxHashMap<(NodeId, usize), NodeId>>,
    pub(crate) primaries: RefCell<FxHashMap<NodeId, (NodeId, usize)>>,
}
