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
    /// With the template of its elements, and how many a new one has.
    Array(Symbol, u32),
}

#[derive(Default)]
pub struct Templates {
    fields: RefCell<FxHashMap<Symbol, Vec<(Symbol, Kind)>>>,
    /// The `[struct]` boxes, oldest first. A template's first one has its drawing instructions beside it.
    pub boxes: RefCell<Vec<(Symbol, NodeId)>>,
}

impl Templates {
    pub fn define(&self, template: Symbol, fields: Vec<(Symbol, Kind)>) {
        self.fields.borrow_mut().insert(template, fields);
    }

    pub fn remove(&self, template: Symbol) {
        self.fields.borrow_mut().remove(&template);
    }

    pub fn has(&self, template: Symbol) -> bool {
        template == Symbol::FLOAT || self.fields.borrow().contains_key(&template)
    }

    #[inline]
    pub fn kind(&self, template: Symbol, field: Symbol) -> Option<Kind> {
        match self.fields.borrow().get(&template) {
            Some(fields) => fields.iter().find(|(name, _)| *name == field).map(|(_, kind)| *kind),
            None => ((template, field) == (Symbol::FLOAT, POINT_FIELD)).then_some(Kind::Float),
        }
    }

    /// Its fields in order. The template `float` is built in, with the one field `y`.
    pub fn fields(&self, template: Symbol) -> impl Iterator<Item = (Symbol, Kind)> {
        (0..).map_while(move |index: usize| match self.fields.borrow().get(&template) {
            Some(fields) => fields.get(index).copied(),
            None => (template == Symbol::FLOAT && index == 0).then_some((POINT_FIELD, Kind::Float)),
        })
    }
}
