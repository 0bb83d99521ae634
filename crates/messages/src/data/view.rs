//! Reads scalars without changing them, and without allocating or reporting.
//!
//! A field that has not been used yet reads as what it would then become.

pub use super::instruction::DrawInstruction;
use super::record::{Record, Value};
use super::scalar::Scalar;
use super::template::{Kind, Templates};
use crate::text::fields::FieldTexts;
use santoor_runtime::Canvas;
use santoor_runtime::prelude::*;

/// A scalar, or an element of one of its arrays.
#[derive(Clone, Copy)]
pub struct RecordView<'a> {
    pub template: Symbol,
    cx: NodeContext<'a>,
    values: &'a [(Symbol, Value)],
    all: &'a [Record],
}

#[derive(Clone, Copy)]
pub struct ArrayView<'a> {
    pub length: usize,
    /// An element with no field in use.
    pub blank: RecordView<'a>,
    elements: &'a [u32],
}

/// Does nothing unless the box is a scalar on a canvas.
pub fn visit_scalar(cx: NodeContext, visit: impl FnOnce(RecordView)) {
    let Some(scalar) = cx.node.get::<Scalar>() else { return };
    let all = &scalar.records.read(&cx).all;
    if let Some(Record { template, values, .. }) = all.first() {
        visit(RecordView { template: *template, cx, values, all });
    }
}

impl<'a> RecordView<'a> {
    /// The canvas that has its template's drawing instructions.
    pub fn template_canvas(&self) -> Option<&'a Canvas> {
        let boxes = self.cx.singleton::<Templates>().boxes.borrow();
        let own = boxes.iter().filter(|(template, _)| *template == self.template);
        let node =
            own.filter_map(|&(_, id)| self.cx.world.node(id)).find(|it| !it.is_deleted.get());
        Some(self.cx.world.canvas(node?.canvas))
    }

    pub fn fields_in_use(&self) -> usize {
        self.values.len()
    }

    fn value(&self, field: Symbol) -> Option<&'a Value> {
        self.values.iter().find(|(name, _)| *name == field).map(|(_, value)| value)
    }

    fn kind(&self, field: Symbol) -> Option<Kind> {
        self.cx.singleton::<Templates>().kind(self.template, field)
    }

    pub fn has_number(&self, field: Symbol) -> bool {
        self.kind(field) == Some(Kind::Float)
    }

    /// 0 if the field holds no number.
    pub fn number(&self, field: Symbol) -> f64 {
        if let Some(Value::Atom(Atom::Float(number))) = self.value(field) { *number } else { 0.0 }
    }

    /// The words of a number, symbol or text. Does nothing for any other field.
    pub fn visit_atoms(&self, field: Symbol, visit: impl FnOnce(&[Atom])) {
        match (self.value(field), self.kind(field)) {
            (_, None | Some(Kind::Array(..))) | (Some(Value::Array(_)), _) => {}
            (Some(Value::Atom(atom)), _) => visit(&[*atom]),
            (Some(Value::Text { saved, text_index: None }), _) => visit(saved),
            (Some(Value::Text { text_index: Some(index), .. }), _) => {
                if let Some(lines) = self.cx.singleton::<FieldTexts>().get(*index) {
                    visit(lines.read(&self.cx).atoms());
                }
            }
            (None, Some(Kind::Float)) => visit(&[0.0.into()]),
            (None, Some(Kind::Symbol)) => visit(&[Symbol::SYMBOL.into()]),
            (None, Some(Kind::Text)) => visit(&[]),
        }
    }

    pub fn array(&self, field: Symbol) -> Option<ArrayView<'a>> {
        let Kind::Array(template, first_length) = self.kind(field)? else { return None };
        let (length, elements) = match self.value(field) {
            Some(Value::Array(elements)) => (elements.len(), &elements[..]),
            _ => (first_length as usize, &[][..]),
        };
        Some(ArrayView { length, blank: Self { template, values: &[], ..*self }, elements })
    }
}

impl<'a> ArrayView<'a> {
    pub fn element(&self, index: usize) -> RecordView<'a> {
        let record = self.elements.get(index).and_then(|&at| self.blank.all.get(at as usize));
        record.map_or(self.blank, |record| RecordView { values: &record.values, ..self.blank })
    }
}
