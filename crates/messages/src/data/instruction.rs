//! The drawing instructions. They only keep their arguments, for whoever draws a canvas.

use santoor_runtime::prelude::*;

pub struct DrawInstruction {
    /// Which of the class's names it was made by.
    pub name: Symbol,
    pub arguments: Box<[Atom]>,
    /// What the last float said. Until one comes, the flags decide.
    pub is_shown: Cell<Option<bool>>,
}

class! {
    /// Says how the panel and `santoor convert` draw the scalars of the `[struct]` on its canvas.
    /// A polygon or curve takes `COLOR WIDTH X Y X Y...`, and a filled one has its fill color before that.
    /// `plot` takes `ARRAY COLOR WIDTH X Y SPACING STYLE`, where style 0 is points, 1 a polygon and 2 a curve.
    /// `drawtext`, `drawnumber` and `drawsymbol` take `FIELD X Y COLOR LABEL`.
    /// A color has a digit each for red, green and blue. Any number may be a field's name, and
    /// `x(0:100)(0:50)` scales a coordinate from the first range to the second.
    /// Flags come first: `-n` starts it hidden, and `-v FIELD` hides it where that field is 0.
    /// `plot` also has `-c` for a curve, `-x FIELD`, `-y FIELD` and `-w FIELD` for its elements' places and widths,
    /// and `-vs FIELD` to hide their own drawings.
    DrawInstruction as "drawpolygon" | "drawcurve" | "filledpolygon" | "filledcurve" | "plot" | "drawtext" | "drawnumber" | "drawsymbol" {
        new(flags_and_settings: &[Atom]);
        inlets {
            /// Whether to draw.
            visible {
                /// Hides it in all scalars if 0, and otherwise shows it.
                float(is_shown: f32) => show,
            }
        }
        state { is_shown }
    }
}

impl DrawInstruction {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        Self { name: Symbol::of(cx.name), arguments: arguments.into(), is_shown: Cell::new(None) }
    }

    fn show(&self, cx: &mut MessageContext, is_shown: f32) {
        let names_field = |pair: &[Atom]| {
            pair[0] == Atom::Symbol(const { Symbol::of("-v") }) && pair[1].symbol().is_some()
        };
        if self.arguments.windows(2).any(names_field) {
            return cx.warn("the field after `-v` shows and hides it, so a float does nothing");
        }
        self.is_shown.set(Some(is_shown != 0.0));
    }
}
