//! Makes the wires of a canvas, and says why one cannot be made.

use super::canvas::Builder;
use crate::class::table::PortKind;
use crate::model::{Node, NodeContext};
use crate::parts::canvas::Connection;
use rustc_hash::FxHashSet;
use santoor_patch::stereo::{self, End};
use santoor_patch::{self as patch, Arrow, Side, Wire};

impl<'a> Builder<'a> {
    pub fn box_at(&self, index: usize) -> Result<&'a Node, String> {
        let boxes = self.canvas.boxes.borrow();
        boxes.get(index).and_then(|&id| self.cx.world.node(id)).ok_or_else(|| {
            format!("there is no box {index}; this canvas has {}, counted from 0", boxes.len())
        })
    }

    pub(crate) fn connect(
        &self,
        written: &patch::Canvas,
        wire: &Wire,
        made: &mut FxHashSet<Connection>,
    ) -> Result<(), String> {
        let (world, &Wire { from, to, .. }) = (self.cx.world, wire);
        let (source, target) = (self.box_at(from)?, self.box_at(to)?);
        let label = |node: &Node| self.cx.text(node.origin.label);
        // A box that failed has been reported, and its wires would only say the same again.
        if [source, target]
            .iter()
            .any(|node| node.object().is_none() && label(node).starts_with('['))
        {
            return Ok(());
        }
        if let Some(ports) = wire.numbers() {
            return self.join([(from, source), (to, target)], ports, made);
        }
        let signature = |node: &Node, index: usize| {
            node.port_signature(world, &written.items[index.min(written.items.len() - 1)])
        };
        let (outlets, inlets) = (signature(source, from), signature(target, to));
        let pairs = wire.resolve(&outlets, &inlets)?;
        let end = |node, signature| End { signature, is_built_in: self.is_built_in(node) };
        if wire.arrow == Arrow::Signals
            && let Some(mistake) =
                stereo::mistake(wire, &end(source, &outlets), &end(target, &inlets))
        {
            NodeContext { world, node: target }.warn(mistake);
        }
        pairs
            .into_iter()
            .try_for_each(|ports| self.join([(from, source), (to, target)], ports, made))
    }

    /// Whether santoor has chosen the names of the box's ports.
    fn is_built_in(&self, node: &Node) -> bool {
        let (registry, inside) = (&self.cx.world.registry, node.canvases(self.cx.world).next());
        match inside {
            Some(canvas) => {
                canvas.scope.as_ref().is_some_and(|it| registry.is_builtin_abstraction(&it.file))
            }
            None => node.object().is_some_and(|object| {
                let name = object.class().names[0];
                !name.starts_with('#') && !name.contains("expr") && !registry.is_user_class(name)
            }),
        }
    }

    pub fn join(
        &self,
        [(from, source), (to, target)]: [(usize, &Node); 2],
        (outlet, inlet): (usize, usize),
        made: &mut FxHashSet<Connection>,
    ) -> Result<(), String> {
        let world = self.cx.world;
        let label = |node: &Node| self.cx.text(node.origin.label);
        let kind_of = |node: &Node, side: Side, number: usize| {
            let shape = node.shape();
            let ports = if side == Side::Inlet { &shape.inlets } else { &shape.outlets };
            let count = ports.iter().take_while(|(kind, _)| !kind.is_hidden()).count();
            ports[..count].get(number).map(|(kind, _)| *kind).ok_or_else(|| {
                let advice = match count {
                    0 => "remove the wire".into(),
                    1 => format!("its only {side} is 0"),
                    _ => format!("its {side}s are 0 to {}", count - 1),
                };
                format!("{} has no {side} {number}, counted from 0; {advice}", label(node))
            })
        };
        let is_signal = kind_of(source, Side::Outlet, outlet)?.is_signal();
        let in_kind = kind_of(target, Side::Inlet, inlet)?;
        if is_signal && !in_kind.is_signal() {
            let (source, declared) = (label(source), target.shape().inlets[inlet].1.kind);
            let advice = match declared {
                PortKind::Signal => "without its argument the box takes a signal there",
                _ if target.canvases(world).next().is_some() => "make that an [inlet~] inside",
                _ => "[snapshot~] or [env~] makes numbers of a signal",
            };
            return Err(format!(
                "{source} gives a signal, but inlet {inlet} of {} takes only messages; {advice}",
                label(target)
            ));
        }
        let connection = Connection { from, outlet, to, inlet, is_signal };
        if !made.insert(connection) {
            return Err("these ports are wired already; remove one of the wires".into());
        }
        self.canvas.connections.borrow_mut().push(connection);
        world.graph.note_edit();
        if !is_signal {
            let (source, outlet) = source.through_port(world, outlet, |canvas| &canvas.outlets);
            let (target, inlet) = target.through_port(world, inlet, |canvas| &canvas.inlets);
            target.has_message_input.set(true);
            world
                .add_wire(source, outlet, target.id, inlet)
                .ok_or("the patch is over the limit on wires")?;
        }
        Ok(())
    }
}
