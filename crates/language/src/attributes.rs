//! The attributes that a box may have, and what each is for.

use crate::classes;
use crate::outline::{BoxKind, WrittenBox};

/// The usual ones first.
pub const MEANINGS: &[(&str, &str)] = &[
    ("@receive", "The name by which it gets values."),
    ("@send", "The name to which it sends values."),
    ("@min", "The low end of its range."),
    ("@max", "The high end of its range."),
    ("@log", "Makes its scale logarithmic."),
    ("@init", "What it sends when the patch loads."),
    ("@on", "Its value when it is on."),
    ("@count", "The number of its buttons."),
    ("@label", "Its caption."),
    ("@fields", "Names for its numbered inputs or ports."),
    ("@size", "Its size on the canvas."),
    ("@colors", "Its colours, as in `{#fcfcfc #000000}`."),
    ("@label_at", "Where its caption stands."),
    ("@font", "The font of its caption."),
    ("@value", "The value that Pd has saved."),
    ("@flash", "How long it lights up, in milliseconds."),
    ("@steady", "Whether a click leaves it where it is."),
    ("@steps", "The steps of a drag over its logarithmic range."),
    ("@change", "Pd's flag for the old form of its output."),
    ("@handle", "The size of the corner by which Pd selects it."),
    ("@scale", "Whether its scale is drawn."),
    ("@flags", "Pd's flags for saving and drawing it."),
    ("@port", "The number of this port, out of written order."),
    ("@at", "Its place in pixels, as x and y."),
    ("@width", "Its width in characters."),
    ("@graph", "Its graph-on-parent settings."),
    ("@axis", "One record of its ticks or labels."),
    ("@bare", "Leaves the array without a graph of its own."),
    ("@saved", "One record of the contents that are saved with it."),
];

pub fn fits(written: &WrittenBox, name: &str) -> bool {
    let control = classes::control(written).filter(|_| written.words.len() == 1);
    let has_fields =
        matches!(written.head(), Some("expr" | "expr~" | "fexpr~" | "pack" | "unpack"));
    control.is_some_and(|control| control.fields.iter().any(|(field, _)| *field == name))
        || match name {
            "@width" | "@saved" => true,
            "@at" => written.port_side().is_none(),
            "@port" => written.port_side().is_some(),
            "@fields" => has_fields || written.kind == BoxKind::Message,
            "@graph" => matches!(written.kind, BoxKind::Subpatch | BoxKind::Array),
            "@axis" => written.kind == BoxKind::Subpatch,
            "@flags" | "@bare" => written.kind == BoxKind::Array,
            _ => false,
        }
}
