//! Sends initbang, with which an abstraction can make its own ports before its parent wires it.

use crate::model::{NodeContext, World};
use crate::parts::canvas::Canvas;
use std::cell::Cell;

/// An initbang may make an abstraction that has one too. Building takes far more of the stack than a send does.
const MAX_DEPTH: u32 = 16;

#[derive(Default)]
struct Depth(Cell<u32>);

impl Canvas {
    /// To the boxes of its subpatches, and then to its own. Its abstractions have had theirs.
    pub(crate) fn initbang(&self, world: &World) {
        self.visit_boxes(world, &|cx| {
            if cx.node.object().is_some_and(|object| object.has_initbang()) {
                cx.initbang();
            }
        });
    }
}

impl NodeContext<'_> {
    fn initbang(self) {
        let (world, Depth(depth)) = (self.world, self.singleton());
        if depth.get() == MAX_DEPTH {
            return self.error(format_args!(
                "each initbang makes a box with another, beyond the limit of {MAX_DEPTH}"
            ));
        }
        let (loader, status) = (&world.loader, &world.status);
        let is_dry_run = !loader.restores || loader.is_reload && !status.has_started.get();
        let was_suppressing = status.suppresses_side_effects.get();
        status.suppresses_side_effects.set(was_suppressing || is_dry_run);
        let outer = depth.replace(depth.get() + 1);
        let fire = || {
            self.node.object().inspect(|object| self.enter(|cx| object.initbang(cx)));
        };
        // If a message has made the box, this is a part of that cascade, and shares its budget.
        if outer > 0 || world.budget.is_in_cascade() {
            fire();
        } else {
            world.cascade(self.node, fire);
        }
        depth.set(outer);
        status.suppresses_side_effects.set(was_suppressing);
    }
}
