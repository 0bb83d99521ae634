//! Gets from one context to another.

use super::{BuildContext, MessageContext, Node, NodeContext};
use std::ops::Deref;

impl<'a> MessageContext<'a> {
    #[inline(always)]
    pub(crate) fn new(cx: NodeContext<'a>) -> Self {
        Self(cx)
    }

    /// Lends the right to send to another box, to act for it.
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
