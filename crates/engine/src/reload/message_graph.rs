//! Where messages can go in one version of a patch, by wire and by name.

use super::roles::{Kind, Role, has_side_effects};
use crate::graph_search::reachable;
use crate::user_classes::table_of;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_messages::send_names;
use santoor_patch::atom::Symbol;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{NodeId, World};
use std::ops::Range;

/// The outlet of an edge that is no wire: from a box to a name, or from a `[clone]` to an inlet inside it.
pub const UNWIRED: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Vertex {
    Box(NodeId),
    Name(Symbol),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Edge {
    pub from: Vertex,
    pub outlet: usize,
    pub to: Vertex,
    pub inlet: usize,
}

#[derive(Default)]
pub struct MessageGraph {
    /// Those of a vertex are together, in the order that they fire.
    pub edges: Vec<Edge>,
    outgoing: FxHashMap<Vertex, Range<usize>>,
    incoming: FxHashMap<Vertex, Vec<usize>>,
    pub roles: FxHashMap<NodeId, Role>,
}

impl Vertex {
    pub fn node(self) -> Option<NodeId> {
        if let Self::Box(id) = self { Some(id) } else { None }
    }
}

impl MessageGraph {
    pub fn of(world: &World) -> Self {
        let (mut graph, mut by_class) = (Self::default(), FxHashMap::default());
        let mut names = FxHashSet::default();
        for (node, object) in world.nodes().filter_map(|node| Some((node, node.object()?))) {
            let (cx, class) = (NodeContext { world, node }, object.class());
            let mut role = *by_class.entry(class.names[0]).or_insert_with(|| {
                table_of(node).map_or_else(|| Role::of(class), Role::of_user_class)
            });
            if class.names[0] == "expr" && has_side_effects(&cx.text(node.origin.label)) {
                role.kind = Kind::Event;
            }
            graph.roles.insert(node.id, role);
            let mut targets = Vec::new();
            for outlet in 0..node.shape().outlets.len() {
                let wired = world.targets_of(node, outlet);
                targets.extend(wired.map(|(to, inlet)| (outlet, Vertex::Box(to.id), inlet)));
            }
            targets.extend(send_names(cx).into_iter().map(|name| (UNWIRED, Vertex::Name(name), 0)));
            for copy in node.canvases(world).filter(|_| role.kind == Kind::Clone) {
                targets
                    .extend(copy.inlets.borrow().iter().map(|&id| (UNWIRED, Vertex::Box(id), 0)));
            }
            graph.add(Vertex::Box(node.id), targets);
        }
        world.names.visit_bindings(|name, _| _ = names.insert(name));
        for name in names {
            let mut targets = Vec::new();
            world.visit_named(name, |node, inlet| targets.push((0, Vertex::Box(node.id), inlet)));
            graph.add(Vertex::Name(name), targets);
        }
        graph
    }

    fn add(&mut self, from: Vertex, targets: Vec<(usize, Vertex, usize)>) {
        let first = self.edges.len();
        for (outlet, to, inlet) in targets {
            self.incoming.entry(to).or_default().push(self.edges.len());
            self.edges.push(Edge { from, outlet, to, inlet });
        }
        if self.edges.len() > first {
            self.outgoing.insert(from, first..self.edges.len());
        }
    }

    /// The indices of a vertex's edges.
    pub fn outgoing(&self, from: Vertex) -> Range<usize> {
        self.outgoing.get(&from).cloned().unwrap_or_default()
    }

    pub fn incoming(&self, to: Vertex) -> impl Iterator<Item = usize> + Clone {
        self.incoming.get(&to).into_iter().flatten().copied()
    }

    pub fn role(&self, id: NodeId) -> Role {
        self.roles.get(&id).copied().unwrap_or_default()
    }

    /// These vertices, and all that they reach.
    pub fn downstream(&self, starts: impl IntoIterator<Item = Vertex>) -> FxHashSet<Vertex> {
        reachable(starts, |from| self.outgoing(from).map(|index| self.edges[index].to))
    }

    pub fn upstream(&self, start: Vertex) -> FxHashSet<Vertex> {
        reachable([start], |to| self.incoming(to).map(|index| self.edges[index].from))
    }

    /// The boxes, such as a counter's `[f]`, whose results come back to a cold inlet of theirs. To run one again
    /// would count again.
    pub fn accumulators(&self) -> FxHashSet<NodeId> {
        let mut numbers = FxHashMap::default();
        let mut number = |vertex| {
            let next = numbers.len();
            *numbers.entry(vertex).or_insert(next)
        };
        let passes = |edge: &&Edge| edge.to.node().is_none_or(|id| self.role(id).passes());
        let edges = self.edges.iter().filter(passes);
        let edges = Vec::from_iter(edges.map(|edge| (number(edge.from), number(edge.to), edge)));
        let mut components = vec![0; numbers.len()];
        let graph = DiGraphMap::<_, ()>::from_edges(edges.iter().map(|edge| (edge.0, edge.1)));
        for (index, members) in kosaraju_scc(&graph).into_iter().enumerate() {
            members.into_iter().for_each(|member| components[member] = index);
        }
        let fed_back = edges
            .iter()
            .filter(|(from, to, edge)| edge.inlet > 0 && components[*from] == components[*to]);
        let boxes = fed_back.filter_map(|(.., edge)| edge.to.node());
        boxes.filter(|&id| self.role(id).kind != Kind::Clone).collect()
    }
}
