//! What a signal node asks of its context: its scalars, and to declare what it shares when the graph is rebuilt.

use super::format::Format;
use super::properties::{Resource, Use};
use crate::id::NodeId;
use crate::model::{NodeContext, PrepareContext};
use std::ops::Deref;

impl NodeContext<'_> {
    /// The last float that one of its signal or scalar inlets got.
    #[inline]
    pub fn scalar(&self, inlet: usize) -> f32 {
        self.node.scalar_index(inlet).map_or(0.0, |index| self.world.scalars.get(index))
    }
}

impl<'a> PrepareContext<'a> {
    pub fn new(cx: NodeContext<'a>, format: Format, uses: &'a mut Vec<Use>) -> Self {
        Self { format, cx, uses }
    }

    /// Declares reading, where the order among readers makes no difference.
    pub fn shares(&mut self, resource: Resource, holder: Option<NodeId>) {
        self.declare(resource, holder, false);
    }

    /// Declares adding to a sum. The order of its terms changes only the rounding, so only exact mode keeps it.
    pub fn adds_to(&mut self, resource: Resource, holder: Option<NodeId>) {
        self.declare(resource, holder, self.world.settings.exact);
    }

    pub fn changes(&mut self, resource: Resource, holder: Option<NodeId>) {
        self.declare(resource, holder, true);
    }

    /// A box that can get a `set` message is ordered against everything of that kind, so that
    /// `set` needs no new plan.
    fn declare(&mut self, resource: Resource, holder: Option<NodeId>, exclusive: bool) {
        let node = self.cx.node;
        if node.has_message_input.get()
            && resource != Resource::DelayLine
            && holder != Some(node.id)
        {
            self.uses.push(Use { resource, holder: None, exclusive });
        } else if holder.is_some() {
            self.uses.push(Use { resource, holder, exclusive });
        }
    }
}

impl<'a> Deref for PrepareContext<'a> {
    type Target = NodeContext<'a>;

    fn deref(&self) -> &NodeContext<'a> {
        &self.cx
    }
}
