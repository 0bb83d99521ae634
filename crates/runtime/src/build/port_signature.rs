//! The names by which a `.wire` patch knows the ports of a box.

use crate::class::table::Port;
use crate::class::table::PortKind;
use crate::id::NodeId;
use crate::model::{Node, World};
use santoor_patch::{Item, PortInfo, PortSignature, wire};

impl Node {
    /// `item` is what the box was made from.
    pub fn port_signature(&self, world: &World, item: &Item) -> PortSignature {
        let [mut inlets, mut outlets] =
            [&self.shape().inlets, &self.shape().outlets].map(|ports| declared(ports));
        if let Some(canvas) = self.canvases(world).next() {
            let name =
                |port: &NodeId| Some(world.host().text(world.node(*port)?.name?).to_string());
            for (sockets, boxes) in [(&mut inlets, &canvas.inlets), (&mut outlets, &canvas.outlets)]
            {
                for (index, socket) in sockets.iter_mut().enumerate() {
                    socket.name = boxes.borrow().get(index).and_then(name);
                }
            }
        } else if item.names_outlets_by_arguments() {
            for (socket, key) in outlets.iter_mut().zip(&item.words[1..]) {
                socket.name = key
                    .symbol()
                    .filter(|key| wire::is_name(key) && *key != "rest")
                    .map(String::from);
            }
        }
        PortSignature { label: item.label(), inlets, outlets }
    }
}

/// A row of the class's table that stands for several ports names none of them.
fn declared(ports: &[(PortKind, &'static Port)]) -> Vec<PortInfo> {
    let runs = ports.chunk_by(|(_, row), (_, next)| std::ptr::eq(*row, *next));
    let sockets = runs.flat_map(|run| {
        run.iter().filter(|(kind, _)| !kind.is_hidden()).map(move |(kind, row)| PortInfo {
            name: (run.len() == 1).then(|| row.name.trim_start_matches("r#").into()),
            is_signal: kind.is_signal(),
        })
    });
    sockets.collect()
}
