//! Hands every send to an [`Interceptor`]. It costs nothing otherwise, since it uses the path of sends at a checkpoint.

use super::{Interceptor, Node, NodeContext, World};
use std::any::Any;

impl World {
    /// While `run` runs, messages go only where `interceptor` takes them. Nothing is printed, reported or written, and
    /// only an offload or [`World::suspend`] lets sound be computed.
    pub fn intercept<T: Interceptor>(
        &self,
        interceptor: Box<T>,
        run: impl FnOnce(&T),
    ) -> Option<Box<T>> {
        self.interceptor.replace(Some(interceptor));
        let allowance = self.budget.allowance();
        self.budget.check_every_send(true);
        let was_suppressing = self.status.suppresses_side_effects.replace(true);
        self.guarded(self.host().node, || {
            let held = self.interceptor.borrow();
            held.as_deref().and_then(|it| (it as &dyn Any).downcast_ref()).map(run);
        });
        self.status.suppresses_side_effects.set(was_suppressing);
        self.budget.check_every_send(false);
        // Checking every send has zeroed the allowance, which this block's own messages need if it is late.
        self.budget.allow(allowance);
        (self.interceptor.take()? as Box<dyn Any>).downcast().ok()
    }

    /// Whether a reload is sending again what was sent before. A ramp then only takes its new target.
    #[inline(always)]
    pub fn is_replaying(&self) -> bool {
        self.budget.checks_every_send()
    }
}

impl Node {
    pub fn note_rewiring(&self, world: &World) {
        let cx = NodeContext { world, node: self };
        self.object().inspect(|object| cx.enter(|cx| object.rewired(cx)));
    }
}
