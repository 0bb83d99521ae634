//! Gives nodes and canvases their slots, and takes those of deleted ones back.
#![allow(unsafe_code)]

use super::{Graph, Node, World};
use crate::id::{CanvasId, NodeId};
use crate::parts::canvas::Canvas;

/// What has been taken out of a world, to be freed on any thread.
#[derive(Default)]
pub(crate) struct Removed {
    pub nodes: Vec<Node>,
    pub canvases: Vec<Canvas>,
}

impl Graph {
    /// `None` if there is no room.
    pub(crate) fn add_node(&self, make: impl FnOnce(NodeId) -> Node) -> Option<&Node> {
        let age = self.nodes_made.replace(self.nodes_made.get() + 1);
        let make = |id| Node { birth: age, ..make(id) };
        let vacant = self.vacant_nodes.borrow_mut().pop_front();
        let node = match vacant {
            Some(id) => self.nodes.refill(id.index(), make(id)),
            None => self.nodes.push(|index| make(NodeId(index))),
        }?;
        self.hold_canvas(node.canvas);
        Some(node)
    }

    /// `None` if there is no room.
    pub(crate) fn add_canvas(&self, make: impl FnOnce(CanvasId) -> Canvas) -> Option<&Canvas> {
        let vacant = self.vacant_canvases.borrow_mut().pop();
        let canvas = match vacant {
            Some(id) => self.canvases.refill(id.0, make(id)),
            None => self.canvases.push(|index| make(CanvasId(index))),
        }?;
        canvas.parent.inspect(|parent| self.hold_canvas(*parent));
        Some(canvas)
    }

    pub(crate) fn note_edit(&self) {
        self.edits.update(|count| count + 1);
    }

    fn hold_canvas(&self, id: CanvasId) {
        self.canvases.get(id.0).inspect(|canvas| canvas.users.update(|count| count + 1));
    }
}

impl World {
    /// Takes nodes out, with the canvases that they leave unused. One that a wire still leads to stays.
    ///
    /// This is the only way for a node to go before its world does, and the three kinds of address that are kept of
    /// nodes rest on it. No call is inside a node, since the world is borrowed mutably. No wire leads to it, by its
    /// count. Steps that may hold its address yield nothing until they are bound again, and names that led to it
    /// are looked up again.
    pub(crate) fn remove_nodes(&mut self, ids: &[NodeId], removed: &mut Removed) {
        self.names.begin_generation();
        for &id in ids {
            let Some(node) = self.node(id).filter(|node| node.wires_in.get() == 0) else {
                continue;
            };
            self.free_wires(node);
            let (mut canvas, is_in_a_step) = (Some(node.canvas), node.is_in_a_step.get());
            let graph = &mut self.graph;
            graph.epoch += u64::from(is_in_a_step);
            // SAFETY: as above.
            removed.nodes.extend(unsafe { graph.nodes.remove(id.index()) });
            graph.vacant_nodes.get_mut().push_back(id.successor());
            while let Some(unused) =
                canvas.and_then(|id| graph.canvases.get(id.0)).filter(|it| it.release())
            {
                let id = unused.id;
                canvas = unused.parent;
                // SAFETY: no address of a canvas is kept, and the world is borrowed mutably.
                removed.canvases.extend(unsafe { graph.canvases.remove(id.0) });
                graph.vacant_canvases.get_mut().push(id);
            }
        }
    }
}
