//! Gets from one context to another.

use super::{BuildContext, MessageContext, Node, NodeContext};
use std::ops::Deref;

impl<'a> MessageContext<'a> {
    #[inline(always)]
    pub(crate) fn new(cx: NodeContext<'a>) -> Self {
        Self(cx)
    }

    /// A context in which to send from another box.
    pub fn on_behalf_of<'b>(&'b mut self, node: &'b Node) -> MessageContext<'b> {
        MessageContext(NodeContext { world: self.world, node })
    }
}

impl<'a> Deref for MessageContext<'a> {
    type Target = NodeContext<'a>;

    #[inline(always)]
    fn deref(&self) -> &NodeContext<'a> {
        &self.0
    }
}

impl<'a> Deref for BuildContext<'a> {
    type Target = NodeContext<'a>;

    fn deref(&self) -> &NodeContext<'a> {
        &self.cx
    }
}
