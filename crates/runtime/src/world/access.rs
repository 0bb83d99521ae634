//! Finding nodes and canvases, and the settings that are read most.

use crate::id::{CanvasId, NodeId};
use crate::model::{Node, NodeContext, World};
use crate::parts::canvas::Canvas;
use crate::signal::format::Format;
use santoor_dsp::BLOCK;

impl World {
    #[inline(always)]
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.graph.nodes.get(id.index()).filter(|node| node.id == id)
    }

    /// Differs from its last value if any canvas has gained or lost a box or a wire.
    pub fn edit_count(&self) -> u64 {
        self.graph.edits.get()
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.graph.nodes.iter().filter(|node| !node.is_deleted.get())
    }

    pub fn canvas(&self, id: CanvasId) -> &Canvas {
        self.graph.canvases.get(id.0).unwrap_or_else(|| unreachable!("a canvas outlives its nodes"))
    }

    pub fn root(&self) -> &Canvas {
        self.canvas(CanvasId(0))
    }

    /// The receiver `pd`, which stands for the whole patch where no box is to blame.
    #[inline]
    pub fn host(&self) -> NodeContext<'_> {
        let node =
            self.graph.nodes.get(0).unwrap_or_else(|| unreachable!("it is the first node made"));
        NodeContext { world: self, node }
    }

    /// In Hz.
    #[inline(always)]
    pub fn rate(&self) -> f32 {
        self.settings.sample_rate as f32
    }

    /// The instruction set that kernels run on.
    #[inline(always)]
    pub fn simd(&self) -> fearless_simd::Level {
        self.settings.internal.optimisations.simd
    }

    pub fn format(&self) -> Format {
        Format { frames: BLOCK, rate: self.rate(), overlap: 1 }
    }

    /// Whether this call may be on an audio thread with a deadline.
    pub fn is_live(&self) -> bool {
        self.settings.real_time && self.status.has_started.get()
    }

    /// Whether loadbang has yet to end.
    pub fn is_loading(&self) -> bool {
        !self.status.has_started.get()
    }

    /// The boxes that are on no canvas.
    pub fn builtin_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes().filter(|node| node.is_builtin)
    }

    /// The patches that `pd open` has opened, newest first.
    pub fn opened_patches(&self) -> Vec<&Canvas> {
        self.opened_patch_boxes()
            .iter()
            .rev()
            .filter_map(|node| node.canvases(self).next())
            .collect()
    }

    /// Oldest first.
    pub fn opened_patch_box(&self, index: usize) -> Option<&Node> {
        self.node(*self.graph.opened_patches.borrow().get(index)?)
    }

    pub fn opened_patch_boxes(&self) -> Vec<&Node> {
        self.graph.opened_patches.borrow().iter().filter_map(|&id| self.node(id)).collect()
    }
}
