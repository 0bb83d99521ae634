//! The canvases around a box.

use crate::model::NodeContext;
use crate::parts::canvas::{Canvas, Scope};

impl<'a> NodeContext<'a> {
    /// The file this many abstractions further out, or else the outermost.
    pub fn scope_above(&self, levels: usize) -> &'a Scope {
        let scopes = self.enclosing().filter_map(|canvas| canvas.scope.as_ref());
        scopes.take(levels.saturating_add(1)).last().unwrap_or_else(|| self.scope())
    }

    pub fn canvas(&self) -> &'a Canvas {
        self.world.canvas(self.node.canvas)
    }

    /// This box's canvas, and those around it out to the patch itself.
    pub fn enclosing(&self) -> impl Iterator<Item = &'a Canvas> + use<'a> {
        let world = self.world;
        std::iter::successors(Some(self.canvas()), move |canvas| {
            canvas.parent.map(|id| world.canvas(id))
        })
    }

    pub fn scope(&self) -> &'a Scope {
        let scope = self.enclosing().find_map(|canvas| canvas.scope.as_ref());
        scope.unwrap_or_else(|| unreachable!("the outermost canvas is a file"))
    }
}
