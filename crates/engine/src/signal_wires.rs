//! A patch's signal wires, taken through the ports of subpatches to the boxes inside.

use santoor_runtime::{Canvas, Node, NodeId, World};
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SignalWire {
    pub from: NodeId,
    pub outlet: usize,
    pub to: NodeId,
    pub inlet: usize,
}

/// Each wire as it is drawn, and the boxes that it really joins, each with its outlet or inlet.
pub fn visit(world: &World, mut visit: impl FnMut(SignalWire, [&[(NodeId, usize)]; 2])) {
    let ends = |node: &Node, port: usize, ports: fn(&Canvas) -> &RefCell<Vec<NodeId>>| {
        let inner = node
            .canvases(world)
            .filter_map(|canvas| ports(canvas).borrow().get(port).map(|&port_box| (port_box, 0)));
        Vec::from_iter(inner.chain(node.is_signal().then_some((node.id, port))))
    };
    let mut canvases = world.opened_patches();
    canvases.push(world.root());
    while let Some(canvas) = canvases.pop() {
        let nodes = Vec::from_iter(canvas.nodes(world));
        for wire in canvas.connections.borrow().iter().filter(|wire| wire.is_signal) {
            let (from, to) = (nodes[wire.from], nodes[wire.to]);
            let sources = ends(from, wire.outlet, |canvas| &canvas.outlets);
            let targets = ends(to, wire.inlet, |canvas| &canvas.inlets);
            let drawn =
                SignalWire { from: from.id, outlet: wire.outlet, to: to.id, inlet: wire.inlet };
            visit(drawn, [&sources, &targets]);
        }
        canvases.extend(nodes.iter().flat_map(|node| node.canvases(world)));
    }
}

/// The way from a `[throw~]` or to a `[receive~]` counts as one too.
pub fn all(world: &World) -> Vec<SignalWire> {
    let buses = world.nodes().filter_map(santoor_signals::bus_link);
    let mut wires =
        Vec::from_iter(buses.map(|(from, to)| SignalWire { from, outlet: 0, to, inlet: 0 }));
    visit(world, |drawn, [sources, targets]| {
        // Between two clones, the second stands in the middle, so that wires do not multiply.
        let middle = [(drawn.to, drawn.inlet)];
        let stages: &[&[_]] =
            if targets.len() > 1 { &[sources, &middle, targets] } else { &[sources, targets] };
        for stage in stages.windows(2) {
            for &(from, outlet) in stage[0] {
                let to_each = stage[1].iter();
                wires.extend(to_each.map(|&(to, inlet)| SignalWire { from, outlet, to, inlet }));
            }
        }
    });
    wires
}
