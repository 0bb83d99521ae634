//! A control as the host sees it: a name, a range and a value.

use super::atoms::AtomBox;
use super::buttons::{Bng, Radio, Toggle};
use super::control::Adjustable;
use super::numbers::{Nbx, Slider};
use super::parameter_range::ParameterRange;
use super::shared_control::SharedControl;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::parameter::{Overlay, SharedParameter};

#[derive(Clone, Copy)]
pub struct Parameter<'a> {
    pub name: Symbol,
    pub range: ParameterRange,
    pub cx: NodeContext<'a>,
    pub control: &'a dyn Adjustable,
}

pub fn control_of<'a>(cx: NodeContext<'a>) -> Option<&'a dyn Adjustable> {
    fn get<'a, T: Object + Adjustable>(cx: NodeContext<'a>) -> Option<&'a dyn Adjustable> {
        Some(cx.node.get::<T>()?)
    }
    [get::<Slider>, get::<Nbx>, get::<Toggle>, get::<Radio>, get::<Bng>, get::<AtomBox>]
        .iter()
        .find_map(|get| get(cx))
        .or_else(|| Some(cx.node.shared::<SharedControl>()?))
        .or_else(|| Some(cx.node.shared::<SharedParameter>()?))
}

impl Adjustable for SharedParameter {
    fn addresses(&self) -> [Option<Symbol>; 2] {
        [Some(self.name), None]
    }

    fn range(&self) -> Option<ParameterRange> {
        Some(ParameterRange::of_range(self.range, false))
    }

    fn get(&self, _: &NodeContext) -> f64 {
        self.value.get()
    }

    fn set_value(&self, _: &NodeContext, value: f64) {
        self.value.set(value);
    }

    fn send_value(&self, cx: &mut MessageContext) {
        cx.receive(self.inlet, Message::Bang);
    }

    fn overlay(&self) -> &Cell<Option<Overlay>> {
        &self.overlay
    }
}

impl<'a> Parameter<'a> {
    /// A control is one if it receives, or else sends, a name that is not made from `$0`.
    pub fn of(cx: NodeContext<'a>) -> Option<Self> {
        let control = control_of(cx)?;
        let name = control
            .addresses()
            .into_iter()
            .flatten()
            .find(|name| !cx.world.names.is_private(*name))?;
        Some(Self { name, range: control.range()?, cx, control })
    }

    pub fn value(&self) -> f64 {
        self.control.get(&self.cx)
    }

    pub fn move_to(&self, cx: &mut MessageContext, value: f64) {
        self.control.set_value(&self.cx, value);
        self.control.send_value(&mut cx.on_behalf_of(self.cx.node));
    }
}
