//! The unit of a box that lays out its own channels, as an external does.

use super::Flattener;
use crate::graph::{Graph, Work};
use crate::snapshot::units::Channels;
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{InletWire, Routine};
use santoor_runtime::{Connection, Node, NodeId, World};

pub fn is_own(node: &Node) -> bool {
    node.object().and_then(|object| object.signal()?.own_layout()).is_some()
}

/// Whether the wire is the only one from its outlet of such a box, and no probe can look at it.
pub fn may_be_direct(world: &World, from: &Node, wire: &Connection, all: &[Connection]) -> bool {
    is_own(from)
        && !world.settings.internal.is_inspectable
        && all.iter().all(|it| it.outlet != wire.outlet || it == wire)
}

/// `awaited` has the signals that later boxes read. `direct` gives what such a wire has brought to an inlet.
pub fn inlet_wires(
    node: &Node,
    wired: &[Option<Channels>],
    awaited: &FxHashMap<(usize, usize), Vec<Channels>>,
    mut direct: impl FnMut(usize) -> Option<(NodeId, usize, Channels)>,
) -> Vec<InletWire> {
    let inlets =
        wired.iter().enumerate().filter(|(inlet, _)| node.shape().inlets[*inlet].0.is_signal());
    let wire_of = |(inlet, wire): (usize, &Option<Channels>)| InletWire {
        channels: wire.as_ref().map_or(0, Vec::len),
        is_shared: wire.is_some()
            && (wired[inlet + 1..].contains(wire)
                || awaited.values().any(|it| it[..] == *wire.as_slice())),
        // The signal is another if wires meet here, or a fade has been put in.
        direct_source: direct(inlet)
            .filter(|it| Some(&it.2) == wire.as_ref())
            .map(|it| (it.0, it.1)),
    };
    inlets.map(wire_of).collect()
}

impl Flattener<'_> {
    pub(super) fn node_with_own_layout(
        &mut self,
        node: &Node,
        wired: &[Option<Channels>],
        wires: Vec<InletWire>,
        graph: &mut Graph,
        gate: usize,
    ) -> Vec<Channels> {
        let signal = node.object().and_then(|object| object.signal());
        let Some((layout, Routine::Call(call))) =
            signal.and_then(|it| Some((it.own_layout()?, it.routine())))
        else {
            return Vec::new();
        };
        let format = self.subdivisions.format(graph.subdivision, graph.format);
        let widths = layout.lay_out(&NodeContext { world: self.world, node }, format, wires);
        node.rank.set(self.order.len() as u32);
        self.order.push((node.id, format));
        let inputs = wired.iter().flatten().flatten().copied().collect();
        let outputs = graph.push_new(Work::Node(call), node.id, inputs, widths.iter().sum(), gate);
        let (mut outputs, mut widths) = (outputs.into_iter(), widths.into_iter());
        let by_outlet = node.shape().outlets.iter().map(|(kind, _)| {
            let width = kind.is_signal().then(|| widths.next()).flatten();
            outputs.by_ref().take(width.unwrap_or(0)).collect()
        });
        by_outlet.collect()
    }
}
