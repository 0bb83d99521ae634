//! Finds a patch's controls by name or by place, and moves them.

use super::places::{Kind, Places};
use crate::gui::parameter::{Parameter, control_of};
use santoor_patch::Severity;
use santoor_runtime::prelude::*;
use std::fmt::Display;

pub struct Controls {
    pub nodes: Box<[NodeId]>,
    pub places: Places,
}

/// Is not held to a box's few diagnostics, since one preset may have many lines to speak of.
pub fn warn(cx: &NodeContext, message: impl Display) {
    cx.world.report(Severity::Warning, cx.node.origin, message);
}

pub fn context_of<'a>(cx: NodeContext<'a>, id: NodeId) -> Option<NodeContext<'a>> {
    let node = cx.world.node(id).filter(|node| !node.is_deleted.get())?;
    Some(NodeContext { world: cx.world, node })
}

pub fn no_parameter(cx: &NodeContext, name: Symbol, say: impl FnOnce(&dyn Display)) {
    let name = cx.text(name);
    let name = name.escape_debug();
    say(&format_args!("there is no parameter `{name}`; give a control that receive name"));
}

impl Controls {
    pub fn of(cx: NodeContext) -> Self {
        let world = cx.world;
        let nodes = world.nodes().filter(|node| control_of(NodeContext { world, node }).is_some());
        Self { nodes: nodes.map(|node| node.id).collect(), places: Places::of(world) }
    }

    pub fn parameters<'a>(&'a self, cx: NodeContext<'a>) -> impl Iterator<Item = Parameter<'a>> {
        let nodes = if cx.spend_on_moving(self.nodes.len()) { &self.nodes[..] } else { &[] };
        nodes.iter().filter_map(move |&id| Parameter::of(context_of(cx, id)?))
    }

    /// A first slash makes no difference.
    pub fn parameter<'a>(&'a self, cx: NodeContext<'a>, name: Symbol) -> Option<Parameter<'a>> {
        let is_alike = |other: Symbol| {
            cx.text(other).trim_start_matches('/') == cx.text(name).trim_start_matches('/')
        };
        let found = self.parameters(cx).find(|parameter| parameter.name == name);
        found.or_else(|| self.parameters(cx).find(|parameter| is_alike(parameter.name)))
    }

    /// The control at a place, with that as its name.
    pub fn placed<'a>(&self, cx: NodeContext<'a>, name: Symbol) -> Option<Parameter<'a>> {
        let cx = context_of(cx, self.places.find(name)?.node)?;
        let control = control_of(cx)?;
        Some(Parameter { name, range: control.range()?, cx, control })
    }

    /// Those with a place, and then the parameters.
    pub fn all<'a>(&'a self, cx: NodeContext<'a>) -> impl Iterator<Item = Parameter<'a>> {
        let places = self.places.all.iter().filter(|place| place.kind == Kind::Control);
        let placed = places.filter_map(move |place| self.placed(cx, Symbol::of(&place.name)));
        placed.filter(|it| Parameter::of(it.cx).is_none()).chain(self.parameters(cx))
    }

    /// The control at that place, or else all that have that name.
    pub fn named<'a>(
        &'a self,
        cx: NodeContext<'a>,
        name: Symbol,
    ) -> impl Iterator<Item = Parameter<'a>> {
        let placed = self.placed(cx, name);
        let others = placed.is_none().then(|| self.parameters(cx)).into_iter().flatten();
        placed.into_iter().chain(others.filter(move |parameter| parameter.name == name))
    }

    pub fn move_all(&self, cx: &mut MessageContext, name: Symbol, value: f64) {
        self.named(**cx, name).for_each(|parameter| parameter.move_to(cx, value));
    }
}
