//! Multichannel expansion: a box gets a channel instance for each channel after the first, so that every
//! kernel sees plain signals.

use crate::model::{Node, NodeContext};

impl<'a> NodeContext<'a> {
    pub fn existing_channel_instance(&self, channel: usize) -> Option<&'a Node> {
        self.world.node(
            *self
                .world
                .graph
                .channel_instances
                .by_channel
                .borrow()
                .get(&(self.node.id, channel))?,
        )
    }

    /// Those that it has ever had, each with its channel. A plan may use fewer.
    pub fn existing_channel_instances(&self) -> impl Iterator<Item = (usize, &'a Node)> + use<'a> {
        let cx = *self;
        (1..=self.node.last_channel.get().into())
            .filter_map(move |channel| Some((channel, cx.existing_channel_instance(channel)?)))
    }

    /// The box that does this one's work for a channel: itself, if it needs no channel instance.
    pub fn channel_instance(&self, channel: usize) -> Self {
        let (channel_instances, key) =
            (&self.world.graph.channel_instances, (self.node.id, channel));
        if channel == 0 || self.node.is_deleted.get() {
            return *self;
        }
        let node = self.existing_channel_instance(channel).or_else(|| {
            let instance = self.add_hidden_node(
                self.canvas(),
                self.node.object()?.signal()?.new_channel_instance()?,
            )?;
            self.node.last_channel.update(|last| last.max(channel as u16));
            instance.has_message_input.set(self.node.has_message_input.get());
            channel_instances.by_channel.borrow_mut().insert(key, instance.id);
            channel_instances.primaries.borrow_mut().insert(instance.id, key);
            Some(instance)
        });
        NodeContext { node: node.unwrap_or(self.node), ..*self }
    }

    /// Forgets this box's channel instances, and gives them to be deleted with it.
    pub(crate) fn take_channel_instances(&self) -> impl Iterator<Item = &'a Node> + use<'a> {
        let (world, id) = (self.world, self.node.id);
        // The far end of a bus may have asked for any one channel, so there can be gaps.
        (1..=self.node.last_channel.get().into()).filter_map(move |channel| {
            let instance =
                world.graph.channel_instances.by_channel.borrow_mut().remove(&(id, channel))?;
            world.graph.channel_instances.primaries.borrow_mut().remove(&instance);
            world.node(instance)
        })
    }

    /// The box that this one is a channel instance of, or else itself, and which channel this one has.
    pub fn primary(&self) -> (Self, usize) {
        let found =
            self.world.graph.channel_instances.primaries.borrow().get(&self.node.id).copied();
        let found = found.and_then(|(id, channel)| Some((self.world.node(id)?, channel)));
        found.map_or((*self, 0), |(node, channel)| (NodeContext { node, ..*self }, channel))
    }

    /// Has this box's channel instances copy its settings again before the next block.
    pub fn sync_channel_instances(&self) {
        if self.world.graph.channel_instances.by_channel.borrow().contains_key(&(self.node.id, 1)) {
            self.world.reprepare();
        }
    }
}
