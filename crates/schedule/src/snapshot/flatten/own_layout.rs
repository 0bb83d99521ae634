//! The unit of a box that lays out its own channels, as an external does.

use super::Flattener;
use crate::graph::{Graph, Work};
use crate::snapshot::units::Channels;
use santoor_runtime::Node;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{InletWire, Routine};

impl Flattener<'_> {
    /// `None` for any other box. `is_awaited` says whether a later box reads a signal too.
    pub(super) fn node_with_own_layout(
        &mut self,
        node: &Node,
        wired: &[Option<Channels>],
        is_awaited: impl Fn(&Channels) -> bool,
        graph: &mut Graph,
        gate: usize,
    ) -> Option<Vec<Channels>> {
        let (signal, shape) = (node.object()?.signal()?, node.shape());
        let (layout, Routine::Call(call)) = (signal.own_layout()?, signal.routine()) else {
            return None;
        };
        let inlets =
            wired.iter().enumerate().filter(|(inlet, _)| shape.inlets[*inlet].0.is_signal());
        let wires = inlets.map(|(inlet, wire)| InletWire {
            channels: wire.as_ref().map_or(0, Vec::len),
            is_shared: wire
                .as_ref()
                .is_some_and(|it| is_awaited(it) || wired[inlet + 1..].contains(wire)),
        });
        let format = self.subdivisions.format(graph.subdivision, graph.format);
        let widths =
            layout.lay_out(&NodeContext { world: self.world, node }, format, wires.collect());
        node.rank.set(self.order.len() as u32);
        self.order.push((node.id, format));
        let inputs = wired.iter().flatten().flatten().copied().collect();
        let outputs = graph.push_new(Work::Node(call), node.id, inputs, widths.iter().sum(), gate);
        let (mut outputs, mut widths) = (outputs.into_iter(), widths.into_iter());
        let by_outlet = shape.outlets.iter().map(|(kind, _)| {
            let width = kind.is_signal().then(|| widths.next()).flatten();
            outputs.by_ref().take(width.unwrap_or(0)).collect()
        });
        Some(by_outlet.collect())
    }
}
