//! Charges a cascade's time to its boxes. In a timed block the budget diverts sends to the path that they take at a
//! checkpoint, so other blocks pay nothing for this.

use crate::id::NodeId;
use crate::model::{Node, World};
use santoor_platform::clock::Instant;

/// Between two samples. It is a prime, so that all boxes of a loop get their turn.
const WORK_PER_SAMPLE: i64 = 61;

impl World {
    /// Decides whether the block of that number is timed. `None` if there is no telemetry request.
    #[inline]
    pub fn begin_telemetry(&self, count: u64) -> Option<Instant> {
        let (telemetry, is_timing) = (&self.telemetry, self.telemetry.times_block(count));
        if telemetry.is_timing.replace(is_timing) != is_timing {
            self.budget.divert_sends(is_timing);
        }
        telemetry.is_on.get().then(Instant::now)
    }

    /// Charges the running box, and goes on with a cascade that is in `next`. Returns the box that was running.
    #[inline]
    pub(crate) fn switch_cascade(&self, next: Option<NodeId>) -> Option<NodeId> {
        if !self.telemetry.is_on.get() {
            return None;
        }
        self.time_each_send();
        self.telemetry.hand_over(next)
    }

    #[cold]
    fn time_each_send(&self) {
        self.telemetry.quick_sends.set(0);
        self.budget.divert_after(0);
    }

    /// Whether a send that has been diverted is to charge the boxes that it reaches.
    #[cold]
    pub(crate) fn times_send(&self, sender: &Node) -> bool {
        let is_sample = self.telemetry.is_sample(sender.id);
        // The send that overdraws it counts too.
        self.budget.divert_after(if is_sample { WORK_PER_SAMPLE - 1 } else { 0 });
        !is_sample
    }

    /// Charges `work` to this box, but for what it passes on to others.
    pub(crate) fn charged_to(&self, node: &Node, work: impl FnOnce()) {
        let telemetry = &self.telemetry;
        let (outer, sends) = (telemetry.switch_box(node.id), telemetry.quick_sends.get());
        work();
        if telemetry.has_sampled_loop(sends) {
            self.time_each_send();
        }
        outer.and_then(|outer| telemetry.switch_box(outer));
    }
}
