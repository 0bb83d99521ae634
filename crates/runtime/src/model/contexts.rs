//! Gets from one context to another.

use super::{BuildContext, MessageContext, Node, NodeContext};
use std::ops::Deref;

impl<'a> NodeContext<'a> {
    /// Calls into a box that no message has led to. What it sends nests inside the cascade that is under way.
    #[inline(always)]
    pub fn enter(self, call: impl FnOnce(&mut MessageContext<'a>)) {
        let mut cx = MessageContext::new(self);
        call(&mut cx);
        self.world.budget.set_headroom(cx.headroom);
    }
}

impl<'a> MessageContext<'a> {
    #[inline(always)]
    pub(super) fn new(cx: NodeContext<'a>) -> Self {
        Self { cx, headroom: cx.world.budget.headroom() }
    }

    /// A context in which to send from another box.
    #[inline(always)]
    pub fn on_behalf_of<'b>(&'b mut self, node: &'b Node) -> MessageContext<'b> {
        MessageContext { cx: NodeContext { world: self.world, node }, headroom: self.headroom }
    }

    /// A copy to lend to a rare call, so that the usual path can keep this one in registers.
    #[inline(always)]
    pub fn reborrow(&mut self) -> MessageContext<'_> {
        self.on_behalf_of(self.node)
    }
}

impl<'a> Deref for MessageContext<'a> {
    type Target = NodeContext<'a>;

    #[inline(always)]
    fn deref(&self) -> &NodeContext<'a> {
        &self.cx
    }
}

impl<'a> Deref for BuildContext<'a> {
    type Target = NodeContext<'a>;

    fn deref(&self) -> &NodeContext<'a> {
        &self.cx
    }
}
