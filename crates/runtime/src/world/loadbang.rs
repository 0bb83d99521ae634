//! Sends loadbang in Pd's order.

use crate::model::{NodeContext, World};
use crate::parts::canvas::Canvas;

impl Canvas {
    /// Each box's loadbang is an event of its own.
    pub(crate) fn loadbang(&self, world: &World) {
        self.visit_for_loadbang(world, &|cx| {
            world.cascade(cx.node, || cx.loadbang());
        });
    }

    /// Loadbangs as a part of the event that is under way.
    pub(crate) fn loadbang_within(&self, world: &World) {
        self.visit_for_loadbang(world, &|cx| {
            world.checkpoint(0);
            if cx.spend(1) {
                cx.loadbang();
            }
        });
    }

    /// Abstractions and clones at any depth first, then subpatches, inner first, then own boxes.
    fn visit_for_loadbang(&self, world: &World, visit: &dyn Fn(NodeContext)) {
        self.visit_abstractions(world, visit);
        self.visit_boxes(world, visit);
    }

    fn visit_abstractions(&self, world: &World, visit: &dyn Fn(NodeContext)) {
        for child in self.nodes(world).flat_map(|node| node.canvases(world)) {
            if child.scope.is_some() {
                child.visit_for_loadbang(world, visit)
            } else {
                child.visit_abstractions(world, visit)
            }
        }
    }

    /// Its own boxes, after those of its subpatches.
    pub(crate) fn visit_boxes(&self, world: &World, visit: &dyn Fn(NodeContext)) {
        let children = self.nodes(world).flat_map(|node| node.canvases(world));
        children
            .filter(|child| child.scope.is_none())
            .for_each(|child| child.visit_boxes(world, visit));
        self.nodes(world).for_each(|node| visit(NodeContext { world, node }));
    }
}

impl<'a> NodeContext<'a> {
    fn loadbang(self) {
        self.node.object().inspect(|object| self.enter(|cx| object.loadbang(cx)));
    }
}
