//! A patch as boxes and numbered wires, with nothing of its text.

use super::classes::Classes;
use santoor_patch::atom::{Word, Words};
use santoor_patch::wire::Control;
use santoor_patch::{Canvas, Item, ItemKind, PortSignature, Side, Span};

pub type Ends = [usize; 4];

#[derive(Clone, Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    /// Oldest first, each with its place in the text.
    pub wires: Vec<(Ends, Span)>,
    /// The indices of the inlets in their order, and those of the outlets.
    pub port_order: [Vec<usize>; 2],
}

#[derive(Clone)]
pub struct Node {
    /// Without the inside of a subpatch.
    pub item: Item,
    pub ports: Option<PortSignature>,
    pub inside: Option<Graph>,
}

impl Node {
    pub fn of(item: &Item, classes: &Classes) -> Self {
        let kind = if item.inside().is_some() {
            ItemKind::Subpatch(Box::default())
        } else {
            item.kind.clone()
        };
        let inside = item.inside().map(|inside| Graph::of(inside, classes));
        Self { item: Item { kind, ..item.clone() }, ports: classes.ports(item), inside }
    }

    /// Whether it is, or holds, an object of one of these classes.
    pub fn holds(&self, classes: &[&str]) -> bool {
        self.item.class().is_some_and(|it| classes.contains(&it))
            || self.inside.iter().flat_map(|it| &it.nodes).any(|it| it.holds(classes))
    }

    /// The graph of an array counts as that array.
    pub fn is_array(&self) -> bool {
        self.item.kind == ItemKind::Array
            || self.inside.as_ref().is_some_and(|_| self.item.label() == "[graph]")
    }

    fn describe(&self, has_looks: bool) -> String {
        let Item { kind, words, saved, width, position, is_placed, .. } = &self.item;
        let mut text = match Control::of(&self.item) {
            Some(control) if has_looks => {
                format!("{kind:?} {:?} {}", self.item.class(), Words(&control.values.concat()))
            }
            Some(control) => format!(
                "{:?} {:?}",
                self.item.class(),
                ["@min", "@max", "@send", "@receive"].map(|it| control.get(it))
            ),
            None if *kind == ItemKind::Array && !has_looks => {
                format!("array {}", Words(words.get(1..).unwrap_or_default()))
            }
            None if self.inside.is_some() => self.item.label(),
            None => format!("{kind:?} {}", Words(words)),
        };
        // An array's values may be cut into other records, and lose the zeros at their end.
        let values =
            saved.iter().flat_map(|it| &it[usize::from(*kind == ItemKind::Array).min(it.len())..]);
        text += &format!(
            " {}",
            Words(&Vec::from_iter(values.filter(|it| **it != Word::Number(0.0)).cloned()))
        );
        if has_looks {
            text += &format!(" {width:?} {:?}", is_placed.then_some(position));
        }
        text + &self
            .inside
            .as_ref()
            .map(|it| it.describe(has_looks).replace('\n', "\n  "))
            .unwrap_or_default()
    }
}

impl Graph {
    pub fn of(canvas: &Canvas, classes: &Classes) -> Self {
        let nodes = Vec::from_iter(canvas.items.iter().map(|item| Node::of(item, classes)));
        let (unknown, mut wires) = (PortSignature::default(), Vec::new());
        for wire in canvas.wires.iter().filter(|wire| wire.from.max(wire.to) < nodes.len()) {
            let [source, target] =
                [wire.from, wire.to].map(|at| nodes[at].ports.as_ref().unwrap_or(&unknown));
            // A wire that has lost its port shows as one to a port that no box has.
            let pairs = wire.resolve(source, target).unwrap_or(vec![(usize::MAX, usize::MAX)]);
            wires.extend(
                pairs
                    .into_iter()
                    .map(|(outlet, inlet)| ([wire.from, outlet, wire.to, inlet], wire.span)),
            );
        }
        Self {
            nodes,
            wires,
            port_order: [Side::Inlet, Side::Outlet].map(|side| canvas.ports(side)),
        }
    }

    pub fn at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |graph, &at| graph.nodes[at].inside.as_ref().unwrap())
    }

    pub fn at_mut(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |graph, &at| graph.nodes[at].inside.as_mut().unwrap())
    }

    /// Of all canvases but the graphs of arrays.
    pub fn paths(&self) -> Vec<Vec<usize>> {
        let insides = self
            .nodes
            .iter()
            .enumerate()
            .filter(|it| !it.1.is_array())
            .filter_map(|(at, it)| Some((at, it.inside.as_ref()?)));
        let deeper = insides
            .flat_map(|(at, it)| it.paths().into_iter().map(move |path| [vec![at], path].concat()));
        [Vec::new()].into_iter().chain(deeper).collect()
    }

    pub fn ports(&self) -> Vec<Option<PortSignature>> {
        self.nodes.iter().map(|node| node.ports.clone()).collect()
    }

    /// False where it is known that there can be no such wire.
    pub fn allows(&self, [from, outlet, to, inlet]: Ends) -> bool {
        let kind = |at: usize, side, port: usize| {
            self.nodes[at].ports.as_ref().map(|it| it.side(side).get(port).map(|it| it.is_signal))
        };
        let kinds = [kind(from, Side::Outlet, outlet), kind(to, Side::Inlet, inlet)];
        !kinds.contains(&Some(None)) && kinds != [Some(Some(true)), Some(Some(false))]
    }

    /// These boxes and the wires among them.
    pub fn part(&self, items: &[usize]) -> Self {
        let index = |old: usize| items.iter().position(|&it| it == old);
        let wires = self.wires.iter().filter_map(|&([from, outlet, to, inlet], span)| {
            Some(([index(from)?, outlet, index(to)?, inlet], span))
        });
        let port_order = self
            .port_order
            .each_ref()
            .map(|ports| ports.iter().filter_map(|&it| index(it)).collect());
        Self {
            nodes: items.iter().map(|&at| self.nodes[at].clone()).collect(),
            wires: wires.collect(),
            port_order,
        }
    }

    /// Two graphs are the same if these lines are. Only the order among the wires of one outlet counts.
    pub fn describe(&self, has_looks: bool) -> String {
        let mut wires = Vec::from_iter(self.wires.iter().map(|wire| wire.0));
        wires.sort_by_key(|ends| (ends[0], ends[1]));
        let nodes = self.nodes.iter().map(|node| format!("\n{}", node.describe(has_looks)));
        String::from_iter(
            nodes
                .chain(wires.iter().map(|ends| format!("\n{ends:?}")))
                .chain([format!("\nports {:?}", self.port_order)]),
        )
    }
}
