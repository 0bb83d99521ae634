//! Runs clocks in order, each as an event of its own.

use crate::id::NodeId;
use crate::model::{Node, NodeContext, World};
use crate::time::{Due, FIRST_TICKET, Time};

/// What running a clock counts as at a checkpoint.
const TICK_WORK: usize = 4;

impl World {
    #[inline]
    pub fn now(&self) -> Time {
        self.clocks.now.get()
    }

    #[inline]
    fn is_current(&self, due: Due, node: NodeId) -> bool {
        self.node(node).is_some_and(|node| node.due.get() == Some(due))
    }

    pub(crate) fn set_clock(&self, node: &Node, due: Due) {
        if node.due.replace(Some(due)) != Some(due) {
            self.clocks.push(due, node.id, |due, node| self.is_current(due, node));
        }
    }

    /// Takes the next clock that comes before `limit`, and moves time to it.
    #[inline(always)]
    fn take_clock(&self, limit: Due) -> Option<&Node> {
        loop {
            let (due, node) = self.clocks.pop_before(limit)?;
            let Some(node) = self.node(node).filter(|node| node.due.get() == Some(due)) else {
                continue;
            };
            self.clocks.now.set(due.time);
            if due.ticket < FIRST_TICKET && self.musical.gathered_at.replace(due.time) != due.time {
                self.gather_musical_events();
                continue;
            }
            node.due.set(None);
            return Some(node);
        }
    }

    /// Runs every clock that comes before `limit`, each at its own time, and moves on to `limit`.
    pub fn run_until(&self, limit: Due) {
        while let Some(node) = self.take_clock(limit) {
            let cx = NodeContext { world: self, node };
            let whole = self.cascade(node, || {
                if let Some(object) =
                    node.object().filter(|_| !node.is_deleted.get() && cx.spend(1))
                {
                    cx.enter(|cx| object.tick(cx));
                }
            });
            self.checkpoint(TICK_WORK);
            // A runaway that has set itself again would keep this block from ever ending.
            if !whole && cx.clock().is_some_and(|due| due.time < self.block_end()) {
                cx.stop_clock();
            }
        }
        self.clocks.now.set(limit.time);
    }
}
