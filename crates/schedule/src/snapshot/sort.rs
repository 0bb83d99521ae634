//! Pd's order for the signal boxes of one canvas. It is audible wherever boxes share a name.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use santoor_runtime::{Canvas, Connection, Node, World};

/// Sorting a box or wire takes as long as copying this many atoms.
const ATOMS_PER_BOX: usize = 16;

pub struct Sorted<'a> {
    /// The index and node of each box that takes part, in order.
    pub boxes: Vec<(usize, &'a Node)>,
    /// For each box, its signal wires in the order that they are followed.
    pub wires_from: Vec<Vec<Connection>>,
    /// One box of each signal loop. Boxes in a loop are left out, so that the loop gives silence.
    pub loops: Vec<&'a Node>,
}

/// Starts from the newest box with no signal wired in, and goes depth first, leftmost outlet and
/// newest wire first, placing each box as soon as all of its inputs are placed.
pub fn sort<'a>(world: &'a World, canvas: &'a Canvas) -> Sorted<'a> {
    let nodes: Vec<_> = canvas.nodes(world).collect();
    let takes_part: Vec<_> = nodes
        .iter()
        .map(|node| node.is_signal() || node.canvases(world).next().is_some())
        .collect();
    let wires: Vec<_> =
        canvas.connections.borrow().iter().filter(|wire| wire.is_signal).copied().collect();
    let (order, wires_from, loops) = world
        .offload_bulk(ATOMS_PER_BOX * (nodes.len() + wires.len()), || {
            sort_indices(takes_part, &wires)
        });
    Sorted {
        boxes: order.into_iter().map(|index| (index, nodes[index])).collect(),
        wires_from,
        loops: loops.into_iter().map(|index| nodes[index]).collect(),
    }
}

/// The fields of [`Sorted`], with indices for nodes.
fn sort_indices(
    mut takes_part: Vec<bool>,
    wires: &[Connection],
) -> (Vec<usize>, Vec<Vec<Connection>>, Vec<usize>) {
    let count = takes_part.len();
    let graph = DiGraphMap::<usize, ()>::from_edges(wires.iter().map(|wire| (wire.from, wire.to)));
    let mut loops = Vec::new();
    for group in kosaraju_scc(&graph) {
        if group.len() > 1 || graph.contains_edge(group[0], group[0]) {
            loops.extend(group.iter().min());
            group.iter().for_each(|&index| takes_part[index] = false);
        }
    }

    let mut wires_from = vec![Vec::new(); count];
    let mut awaited = vec![0; count];
    for wire in wires.iter().rev().filter(|wire| takes_part[wire.from] && takes_part[wire.to]) {
        wires_from[wire.from].push(*wire);
        awaited[wire.to] += 1;
    }
    wires_from.iter_mut().for_each(|wires| wires.sort_by_key(|wire| wire.outlet));

    let sources: Vec<_> =
        (0..count).rev().filter(|&index| takes_part[index] && awaited[index] == 0).collect();
    let mut boxes = Vec::new();
    for source in sources {
        boxes.push(source);
        let mut path = vec![wires_from[source].iter()];
        while let Some(wires) = path.last_mut() {
            let Some(&Connection { to, .. }) = wires.next() else {
                path.pop();
                continue;
            };
            awaited[to] -= 1;
            if awaited[to] == 0 {
                boxes.push(to);
                path.push(wires_from[to].iter());
            }
        }
    }
    (boxes, wires_from, loops)
}
