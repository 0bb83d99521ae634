//! A box that works on several channels gets a twin for each after the first, so that every kernel
//! still sees plain signals.

use crate::context::Site;
use crate::node::{Node, NodeId};
use rustc_hash::FxHashMap;
use std::cell::RefCell;

/// In one wire.
pub const MAX_CHANNELS: usize = 1024;

#[derive(Default)]
pub struct Twins {
    by_channel: RefCell<FxHashMap<(NodeId, usize), NodeId>>,
    leaders: RefCell<FxHashMap<NodeId, (NodeId, usize)>>,
}

impl<'a> Site<'a> {
    pub fn made_twin(&self, channel: usize) -> Option<&'a Node> {
        self.world.node(*self.world.twins.by_channel.borrow().get(&(self.node.id, channel))?)
    }

    /// The box that does this one's work for a channel: itself, if it needs no twin.
    pub fn twin(&self, channel: usize) -> Self {
        let (twins, key) = (&self.world.twins, (self.node.id, channel));
        if channel == 0 {
            return *self;
        }
        let node = self.made_twin(channel).or_else(|| {
            let twin = self.add_aide(self.canvas(), self.node.object()?.signal()?.make_twin()?)?;
            twin.steerable.set(self.node.steerable.get());
            twins.by_channel.borrow_mut().insert(key, twin.id);
            twins.leaders.borrow_mut().insert(twin.id, key);
            Some(twin)
        });
        Site { node: node.unwrap_or(self.node), ..*self }
    }

    /// The box that this one is a twin of, or else itself, and which channel this one has.
    pub fn leader(&self) -> (Self, usize) {
        let found = self.world.twins.leaders.borrow().get(&self.node.id).copied();
        let found = found.and_then(|(id, channel)| Some((self.world.node(id)?, channel)));
        found.map_or((*self, 0), |(node, channel)| (Site { node, ..*self }, channel))
    }

    /// Has this box's twins copy its settings again before the next block.
    pub fn tell_twins(&self) {
        if self.world.twins.by_channel.borrow().contains_key(&(self.node.id, 1)) {
            self.world.relink();
        }
    }
}
