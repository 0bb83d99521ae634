//! `[struct]`, which declares a template.

use super::record::{Target, pointer_to};
use super::scalar::Scalar;
use super::template::{Kind, Templates};
use santoor_runtime::prelude::*;

pub struct Struct {
    name: Symbol,
}

class! {
    /// Declares a template: its name, then fields as `float NAME`, `symbol NAME`, `text NAME` or
    /// `array NAME TEMPLATE [LENGTH]`.
    Struct as "struct" | "template" | "#struct" {
        new(name_and_fields: &[Atom]);
        inlets {
            /// Makes scalars.
            control {
                /// Adds one at the end of a canvas such as `pd-data`. Each field's name comes before its value.
                add(canvas: Symbol, fields_and_values: &[Atom]) => add,
            }
        }
        outlets {
            /// What the mouse does to its scalars in Pd, so nothing here.
            events,
        }
        hooks { retire: forget }
    }
}

impl Struct {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut words = arguments.iter().copied().peekable();
        let name_in = |atom: Option<Atom>| atom.and_then(Atom::symbol).unwrap_or_default();
        let name = match cx.name {
            "template" => Symbol::EMPTY,
            _ => name_in(words.next()),
        };
        let mut fields = Vec::new();
        while let Some((kind, field)) = words.next().zip(words.next()) {
            let kind = match cx.text(name_in(Some(kind))).as_str() {
                "float" => Kind::Float,
                "symbol" => Kind::Symbol,
                "text" | "list" => Kind::Text,
                "array" => {
                    let template = name_in(words.next());
                    let length = words.next_if(|word| word.float().is_some()).and_then(Atom::float);
                    Kind::Array(template, (length.unwrap_or(1.0) as u32).max(1))
                }
                other => {
                    return Err(format!("`{other}` is no type; use float, symbol, text or array"));
                }
            };
            fields.push((name_in(Some(field)), kind));
        }
        let templates = cx.singleton::<Templates>();
        templates.define(name, fields);
        if cx.name == "struct" {
            templates.boxes.borrow_mut().push((name, cx.node.id));
        }
        Ok(Self { name })
    }

    fn add(&self, cx: &mut MessageContext, canvas: Symbol, fields: &[Atom]) {
        let Some(node) = cx.find_canvas(canvas) else {
            return cx.error(format_args!("there is no canvas `{}`", cx.text(canvas)));
        };
        let place = NodeContext { node, ..**cx };
        let end = place.canvas().boxes.borrow().len();
        let made = place.insert_box(end, Box::new(Scalar::blank(self.name)));
        let Some(target) = made.and_then(|node| Target::find(cx, pointer_to(node.id))) else {
            return;
        };
        for pair in fields.chunks(2) {
            match *pair {
                [Atom::Symbol(field), value @ (Atom::Float(_) | Atom::Symbol(_))] => {
                    target.set(field, value)
                }
                _ => cx.error("after the canvas, give each field's name and then its value"),
            }
        }
    }

    /// Any other template stays, as scalars elsewhere may use it.
    fn forget(&self, cx: &NodeContext) {
        let templates = cx.singleton::<Templates>();
        templates.boxes.borrow_mut().retain(|(_, id)| *id != cx.node.id);
        if cx.is_of_deleted_instance(self.name) {
            templates.remove(self.name);
        }
    }
}
