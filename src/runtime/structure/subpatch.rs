//! A canvas as a box of its parent, and the boxes that speak for the whole patch.

use crate::runtime::canvas::{Canvas, CanvasId};
use crate::runtime::prelude::*;
use crate::runtime::table::Shape;
use crate::runtime::world::World;

pub struct Subpatch {
    pub canvas: CanvasId,
    kinds: [Vec<PortKind>; 2],
}

class! {
    /// A patch inside a box. It shares `$0` and the arguments of the file that it is in.
    Subpatch as "pd" | "page" {
        new();
        inlets {
            /// One for each `[inlet]` or `[inlet~]` inside, left to right.
            inlet[inlet_count] {}
        }
        outlets {
            /// One for each `[outlet]` or `[outlet~]` inside, left to right.
            outlet[outlet_count],
        }
        hooks { kinds: kinds }
    }
}

impl Subpatch {
    fn new(creation: &mut Creation) -> Result<Self, String> {
        Ok(Self::around(creation.world, creation.new_canvas(None, 0)?))
    }

    pub(in crate::runtime) fn around(world: &World, canvas: &Canvas) -> Self {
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
    fn new(_: &mut Creation) -> Self {
        Self
    }
}

pub struct Host;

class! {
    /// The receiver named `pd`, which stands for the engine. Sound is on from the start.
    Host as "#pd" {
        new();
        inlets {
            /// Messages to `pd`.
            name: Hidden {
                /// Turns the computing of sound on or off. Clocks run either way.
                dsp(on: f32) => dsp,
            }
        }
    }
}

impl Host {
    fn new(creation: &mut Creation) -> Self {
        creation.bind(Symbol::of("pd"), 0);
        Self
    }

    fn dsp(&self, cx: &mut Context, on: f32) {
        cx.world.set_dsp(on as i32 != 0);
    }
}
