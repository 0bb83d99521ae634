//! Lets a class outside this crate be a control.

use super::control::{Adjustable, Names};
use super::parameter_range::ParameterRange;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::parameter::Overlay;

/// A box that shares one of these is a control as a slider is. A bang to its first inlet must send the value, with the
/// overlay applied.
pub struct SharedControl {
    pub names: Names,
    pub value: Cell<f64>,
    pub range: Cell<(f64, f64)>,
    pub is_logarithmic: Cell<bool>,
}

impl Adjustable for SharedControl {
    fn addresses(&self) -> [Option<Symbol>; 2] {
        [&self.names.receive, &self.names.send].map(Cell::get)
    }

    fn range(&self) -> Option<ParameterRange> {
        Some(ParameterRange::of_range(self.range.get(), self.is_logarithmic.get()))
    }

    fn get(&self, _: &NodeContext) -> f64 {
        self.value.get()
    }

    fn set_value(&self, _: &NodeContext, value: f64) {
        self.value.set(value);
    }

    fn send_value(&self, cx: &mut MessageContext) {
        cx.receive(0, Message::Bang);
    }

    fn overlay(&self) -> &Cell<Option<Overlay>> {
        &self.names.overlay
    }
}
