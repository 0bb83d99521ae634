//! A canvas as a box of its parent, and `[declare]`.

use super::introspection::restore_state;
use crate::class::table::Shape;
use crate::id::CanvasId;
use crate::model::World;
use crate::parts::canvas::Canvas;
use crate::prelude::*;

pub struct Subpatch {
    pub canvas: CanvasId,
    kinds: [Vec<PortKind>; 2],
}

class! {
    /// A patch inside a box. It shares `$0` and the arguments of the file that it is in.
    Subpatch as "pd" | "page" {
        new(name: Option<Atom>);
        inlets {
            /// One for each `[inlet]` or `[inlet~]` inside, left to right.
            inlet[inlet_count] {}
        }
        outlets {
            /// One for each `[outlet]` or `[outlet~]` inside, left to right.
            outlet[outlet_count],
        }
        hooks { kinds: kinds, restore: hand_down }
    }
}

impl Subpatch {
    fn new(cx: &mut BuildContext, name: Option<Atom>) -> Result<Self, String> {
        Ok(Self::around(cx.world, cx.empty_subpatch(name)?))
    }

    fn hand_down(&self, cx: &mut MessageContext, record: &[Atom]) {
        restore_state(cx, self.canvas, record);
    }

    pub(crate) fn around(world: &World, canvas: &Canvas) -> Self {
        Self { canvas: canvas.id, kinds: canvas.port_kinds(world) }
    }

    fn inlet_count(&self) -> usize {
        self.kinds[0].len()
    }

    fn outlet_count(&self) -> usize {
        self.kinds[1].len()
    }

    fn kinds(&self, shape: &mut Shape) {
        shape.set_kinds(&self.kinds[0], &self.kinds[1]);
    }
}

pub struct Declare;

class! {
    /// `[declare -path FOLDER]` adds a folder to those where this patch looks for abstractions and files.
    Declare as "declare" {
        new();
    }
}

impl Declare {
    /// The flags act through the `declare` record that Pd saves at the top of the file.
    fn new(_: &mut BuildContext) -> Self {
        Self
    }
}
