//! Templates, which say what fields a scalar has.

use rustc_hash::FxHashMap;
use santoor_runtime::prelude::*;
use std::cell::RefCell;

const POINT_FIELD: Symbol = Symbol::of("y");

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Float,
    Symbol,
    Text,
    /// With the template of its elements.
    Array(Symbol),
}

#[derive(Default)]
pub struct Templates(RefCell<FxHashMap<Symbol, Vec<(Symbol, Kind)>>>);

impl Templates {
    pub fn has(&self, template: Symbol) -> bool {
        template == Symbol::FLOAT || self.0.borrow().contains_key(&template)
    }

    #[inline]
    pub fn kind(&self, template: Symbol, field: Symbol) -> Option<Kind> {
        match self.0.borrow().get(&template) {
            Some(fields) => fields.iter().find(|(name, _)| *name == field).map(|(_, kind)| *kind),
            None => ((template, field) == (Symbol::FLOAT, POINT_FIELD)).then_some(Kind::Float),
        }
    }

    /// Its fields in order. The template `float` is built in, with the one field `y`.
    pub fn fields(&self, template: Symbol) -> impl Iterator<Item = (Symbol, Kind)> {
        (0..).map_while(move |index: usize| match self.0.borrow().get(&template) {
            Some(fields) => fields.get(index).copied(),
            None => (template == Symbol::FLOAT && index == 0).then_some((POINT_FIELD, Kind::Float)),
        })
    }
}

pub struct Struct {
    name: Symbol,
}

class! {
    /// Declares a template: its name, then fields as `float NAME`, `symbol NAME`, `text NAME` or
    /// `array NAME TEMPLATE`.
    Struct as "struct" | "template" | "#struct" {
        new(name_and_fields: &[Atom]);
        outlets {
            /// What the mouse does to its scalars in Pd, so nothing here.
            events,
        }
        hooks { retire: forget }
    }
}

impl Struct {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let mut words = arguments.iter().map(|atom| atom.symbol().unwrap_or_default());
        let name = match cx.name {
            "template" => Symbol::EMPTY,
            _ => words.next().unwrap_or_default(),
        };
        let mut fields = Vec::new();
        while let Some((kind, field)) = words.next().zip(words.next()) {
            let kind = match cx.text(kind).as_str() {
                "float" => Kind::Float,
                "symbol" => Kind::Symbol,
                "text" | "list" => Kind::Text,
                "array" => Kind::Array(words.next().unwrap_or_default()),
                other => {
                    return Err(format!("`{other}` is no type; use float, symbol, text or array"));
                }
            };
            fields.push((field, kind));
        }
        cx.singleton::<Templates>().0.borrow_mut().insert(name, fields);
        Ok(Self { name })
    }

    /// Any other template stays, as scalars elsewhere may use it.
    fn forget(&self, cx: &NodeContext) {
        if cx.is_of_deleted_instance(self.name) {
            cx.singleton::<Templates>().0.borrow_mut().remove(&self.name);
        }
    }
}

pub struct DrawInstruction;

class! {
    /// Tells Pd how to draw a template's scalars. It does nothing here.
    DrawInstruction as "drawpolygon" | "drawcurve" | "filledpolygon" | "filledcurve" | "plot" | "drawtext" | "drawnumber" | "drawsymbol" {
        new();
        inlets {
            /// Whether to draw.
            visible {
                /// Does nothing.
                float() => ignore,
            }
        }
    }
}

impl DrawInstruction {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn ignore(&self, _: &mut MessageContext) {}
}
