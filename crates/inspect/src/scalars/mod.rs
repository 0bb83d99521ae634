//! Draws the scalars of a canvas, by the drawing instructions of their templates.
//!
//! The audio thread follows the instructions into a bounded list of shapes (`reader`). Another thread turns
//! that into SVG (`paint`).

mod instruction;
mod paint;
mod reader;
mod shapes;
mod templates;
#[cfg(test)]
mod tests;

pub use paint::Drawn;
use reader::Reader;
use santoor_patch::atom::Word;
use santoor_patch::layout::Font;
use santoor_runtime::{Canvas, World};
use shapes::Shapes;
use templates::Templates;

/// How many elements of an array are drawn. Each limit is tried until the whole canvas fits.
const ELEMENT_LIMITS: [usize; 3] = [2048, 256, 32];
/// The size of Pd's window for a canvas that has none saved.
const DEFAULT_WINDOW: [f64; 2] = [450.0, 300.0];

/// What the scalars of one canvas look like at one moment.
pub struct ScalarBuffer {
    shapes: Shapes,
    templates: Templates,
}

impl PartialEq for ScalarBuffer {
    fn eq(&self, other: &Self) -> bool {
        self.shapes == other.shapes
    }
}

impl ScalarBuffer {
    /// With room for this many points. A shape counts as one more.
    pub fn with_capacity(points: usize) -> Self {
        Self { shapes: Shapes::with_capacity(points), templates: Templates::with_capacity(points) }
    }

    /// Whether something is left out, or arrays are thinned further than usual to make them fit.
    pub fn is_cut_short(&self) -> bool {
        self.shapes.is_cut_short
    }

    /// Never allocates. Live, it gives way to the sound at checkpoints, so call it between cascades.
    pub fn read(&mut self, world: &World, canvas: &Canvas) {
        self.templates.clear();
        let Self { shapes, templates } = self;
        let [most, fewer @ ..] = ELEMENT_LIMITS;
        let longest_array = Reader::new(world, shapes, templates, most).read(canvas);
        let is_cut_short = shapes.is_cut_short;
        for limit in fewer {
            if shapes.is_cut_short && limit < longest_array {
                Reader::new(world, shapes, templates, limit).read(canvas);
            }
        }
        shapes.is_cut_short = is_cut_short;
    }

    pub fn draw(&self, to_pixels: impl Fn(f64, f64) -> (f64, f64), font: Font) -> Drawn {
        paint::paint(&self.shapes, &to_pixels, font)
    }
}

/// Pd's mapping from a canvas's units to the pixels of its own window, or of its rectangle on its parent.
///
/// The ranges of a graph fill either. Those of any other canvas give the size of one pixel.
pub fn to_pixels(
    canvas: &santoor_patch::Canvas,
    is_on_parent: bool,
) -> impl Fn(f64, f64) -> (f64, f64) + use<> {
    let number = |words: &[Word], index: usize| words.get(index).and_then(Word::number);
    let graph = canvas.graph.as_deref().unwrap_or_default();
    let [(left, x_scale), (top, y_scale)] = [0, 1].map(|axis| {
        let pixels = match canvas.panel() {
            None => 1.0,
            Some(panel) if is_on_parent => [panel.width, panel.height][axis] as f64,
            Some(_) => number(&canvas.window, 2 + axis).unwrap_or(DEFAULT_WINDOW[axis]),
        };
        let start = number(graph, axis).unwrap_or(0.0);
        let span = number(graph, 2 + axis).map(|end| end - start).filter(|&span| span != 0.0);
        (start, pixels / span.unwrap_or(1.0))
    });
    move |x, y| ((x - left) * x_scale, (y - top) * y_scale)
}
