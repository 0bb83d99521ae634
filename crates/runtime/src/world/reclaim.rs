//! Deletes boxes, and later gives back all that they held.
//!
//! A call may still be inside a box that is deleted, and the plan may still play it. So it loses its names, its clock
//! and its wires at once, and the rest between two blocks, once the plan is without it.

use crate::model::graph::Removed;
use crate::model::{Node, NodeContext, World};
use rustc_hash::FxHashSet;

/// Deleted boxes wait until they are this many or this large, or for this long, so that the worker is not woken for each.
const BATCH_NODES: usize = 1024;
const BATCH_SAMPLES: usize = 1 << 18;
const MAX_WAIT_MS: f64 = 50.0;
/// What one box counts as at a checkpoint.
const NODE_WORK: usize = 16;

impl World {
    /// Takes boxes out of play, with all that is inside them. True if any worked on signals.
    pub(crate) fn retire<'a>(&'a self, nodes: impl Iterator<Item = &'a Node>) -> bool {
        let (mut waiting, mut had_signals) = (Vec::from_iter(nodes), false);
        let mut names = FxHashSet::default();
        while let Some(node) = waiting.pop() {
            if !self.mark_deleted(node) {
                continue;
            }
            let cx = NodeContext { world: self, node };
            for canvas in node.canvases(self) {
                waiting.extend(canvas.nodes(self).chain(canvas.receiver(self)));
                had_signals = true;
            }
            waiting.extend(cx.take_channel_instances());
            had_signals |= node.is_signal();
            names.extend(node.symbols.borrow().iter().filter(|name| self.names.is_known(**name)));
            node.object().inspect(|object| object.retire(&cx));
            self.checkpoint(NODE_WORK);
        }
        for name in names {
            self.names
                .retain_bindings(name, |id| self.node(id).is_some_and(|it| !it.is_deleted.get()));
            self.checkpoint(1);
        }
        had_signals
    }

    /// Deletes a node that has no names, but not what is inside it. False if it was deleted already.
    pub(crate) fn mark_deleted(&self, node: &Node) -> bool {
        let is_new = !node.is_deleted.replace(true);
        if is_new {
            self.graph.note_edit();
            node.due.set(None);
            self.status.samples_deleted.update(|samples| samples + node.samples_held.get());
            self.drop_wires(node);
            let mut deleted = self.graph.deleted.borrow_mut();
            if deleted.is_empty() {
                self.graph.deleted_since.set(self.now());
            }
            deleted.push(node.id);
        }
        is_new
    }

    #[inline]
    pub(crate) fn is_due_to_reclaim(&self) -> bool {
        match self.graph.deleted.borrow().len() {
            0 => false,
            1..BATCH_NODES
                if self.is_suspendable() && self.status.samples_deleted.get() < BATCH_SAMPLES =>
            {
                self.now().ms_since(self.graph.deleted_since.get()) >= MAX_WAIT_MS
            }
            _ => true,
        }
    }

    /// The plan must be up to date, or switched off.
    #[cold]
    pub(crate) fn reclaim(&mut self) {
        let deleted = self.graph.deleted.take();
        self.status.samples_deleted.take();
        let nodes = || deleted.iter().filter_map(|&id| self.node(id));
        // A wire may have been made since, by a box that was being built when its canvas was cleared.
        nodes().for_each(|node| self.drop_wires(node));
        if nodes().any(|node| node.wires_in.get() > 0) {
            for node in self.nodes() {
                self.drop_wires_to_deleted(node);
                self.checkpoint(1);
            }
        }
        self.musical.forget_followers(|id| self.node(id).is_none_or(|node| node.is_deleted.get()));
        for batch in deleted.chunks(BATCH_NODES) {
            let (mut removed, epoch) = (Removed::default(), self.graph.epoch);
            removed.nodes.reserve_exact(batch.len());
            self.remove_nodes(batch, &mut removed);
            if self.graph.epoch != epoch {
                self.bind_plan();
            }
            for node in &removed.nodes {
                self.status
                    .samples_held
                    .update(|held| held.saturating_sub(node.samples_held.get()));
                node.first_scalar.get().inspect(|&first| {
                    self.scalars.release(first as usize, node.shape().inlets.len())
                });
            }
            for scope in removed.canvases.iter().filter_map(|canvas| canvas.scope.as_ref()) {
                self.loader.release_dollar_zero(scope.dollar_zero);
            }
            self.offload(|| drop(removed));
        }
    }
}
