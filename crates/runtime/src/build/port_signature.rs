//! The names by which a `.wire` patch knows the ports of a box.

use crate::class::table::Port;
use crate::class::table::PortKind;
use crate::id::NodeId;
use crate::model::{Node, World};
use santoor_patch::{Item, PortInfo, PortSignature};

impl Node {
    /// Its inlets and outlets: whether each is for signals, and the name that its class gives it.
    pub fn declared_ports(&self) -> [Vec<(bool, Option<&'static str>)>; 2] {
        [&self.shape().inlets, &self.shape().outlets].map(|ports| declared(ports))
    }

    /// `item` is what the box was made from.
    pub fn port_signature(&self, world: &World, item: &Item) -> PortSignature {
        let [mut inlets, mut outlets] = self
            .declared_ports()
            .map(|ports| Vec::from_iter(ports.into_iter().map(PortInfo::from)));
        if let Some(canvas) = self.canvases(world).next() {
            let name =
                |port: &NodeId| Some(world.host().text(world.node(*port)?.name?).to_string());
            for (sockets, boxes) in [(&mut inlets, &canvas.inlets), (&mut outlets, &canvas.outlets)]
            {
                for (index, socket) in sockets.iter_mut().enumerate() {
                    socket.name = boxes.borrow().get(index).and_then(name);
                }
            }
        }
        PortSignature::of(item, inlets, outlets)
    }
}

/// A row of the class's table that stands for several ports names none of them.
fn declared(ports: &[(PortKind, &'static Port)]) -> Vec<(bool, Option<&'static str>)> {
    let runs = ports.chunk_by(|(_, row), (_, next)| std::ptr::eq(*row, *next));
    let sockets = runs.flat_map(|run| {
        run.iter().filter(|(kind, _)| !kind.is_hidden()).map(move |(kind, row)| {
            (kind.is_signal(), (run.len() == 1).then(|| row.name.trim_start_matches("r#")))
        })
    });
    sockets.collect()
}
