//! What each edge of the new version carried last, once its outlets have the records of the old one.

use super::diff::Diff;
use super::message_graph::{Edge, MessageGraph, UNWIRED, Vertex};
use super::roles::Kind;
use crate::recent_input;
use rustc_hash::FxHashMap;
use santoor_patch::atom::Symbol;
use santoor_runtime::{Content, LastSent, NodeId, Serial, World};
use std::cell::Cell;
use std::sync::Arc;

/// A box of the old version, and the one whose outlets take over what it last sent.
struct RecordTransfer {
    from: NodeId,
    to: NodeId,
    /// The outlets, as bits, that may now mean other things, so that only their times hold.
    changed_outlets: u64,
}

/// A wire that is gone, from an outlet of the old version to an inlet that the new one has too.
struct Cut {
    from: (NodeId, usize),
    to: (NodeId, usize),
}

/// What a reload has found out about a box of the new version.
#[derive(Default)]
pub(super) struct Marks {
    pub is_new: bool,
    pub is_edited: Cell<bool>,
    /// The inlets, as bits, whose last message came by a wire that is gone with nothing in its place.
    cut_inlets: Cell<u64>,
    /// The predecessor that has its records from loadbang, if its own are that one's.
    swapped_with: Cell<Option<NodeId>>,
}

pub(super) struct History {
    pub graph: Arc<MessageGraph>,
    pub is_new_edge: Vec<bool>,
    /// For each new edge, when the edge that it replaces was last used.
    pub replaced_at: Vec<Cell<Serial>>,
    pub marks: FxHashMap<NodeId, Marks>,
    names: FxHashMap<Symbol, Cell<LastSent>>,
    /// The old version's `[receive]` boxes, which know what came from outside.
    receivers: Vec<(Symbol, NodeId)>,
    /// The names that lead to a box that they did not.
    newly_received: Vec<Symbol>,
    transfers: Vec<RecordTransfer>,
    cuts: Vec<Cut>,
    retracted: Vec<(NodeId, usize)>,
    /// The unedited boxes whose last message came by way of a wire that is gone.
    pub disconnected: Vec<NodeId>,
    /// For each edge, whether what it carried at loadbang came from a box that has sent since, and those to follow up.
    pub is_outdated: Vec<Cell<bool>>,
    outdated: Vec<usize>,
    edges_to_names: Vec<(usize, Symbol)>,
    /// Sorted: the cascades in which controls were last moved.
    control_cascades: Vec<u64>,
}

impl History {
    pub fn new(diff: &Diff) -> Self {
        let (old, graph) = (&diff.old.messages, diff.new.messages.clone());
        let mut marks =
            FxHashMap::from_iter(graph.roles.keys().map(|&id| {
                (id, Marks { is_new: true, is_edited: true.into(), ..Marks::default() })
            }));
        let mut transfers = Vec::new();
        let mut receives = FxHashMap::default();
        for pair in &diff.pairs {
            let (from, to) = (pair.old.node, pair.new.node);
            marks.insert(to, Marks { is_edited: pair.is_edited().into(), ..Marks::default() });
            let mut edges = graph.incoming(Vertex::Box(to)).chain(graph.outgoing(Vertex::Box(to)));
            let kind = graph.role(to).kind;
            // Two boxes with no wire in common may share nothing but their class.
            if !matches!(kind, Kind::Function | Kind::Router)
                || edges.any(|at| !diff.is_new_edge[at])
            {
                let mut outlets = graph.outgoing(Vertex::Box(to)).map(|at| graph.edges[at].outlet);
                let has_many = kind == Kind::Router && outlets.any(|it| it != 0 && it != UNWIRED);
                let labels = [diff.old.label(pair.old), diff.new.label(pair.new)];
                let changed_outlets =
                    if pair.has_new_text() && has_many { changed_arguments(labels) } else { 0 };
                transfers.push(RecordTransfer { from, to, changed_outlets });
            }
        }
        for entry in diff.old.all_entries().into_iter().filter(|entry| entry.class == "receive") {
            let edges = old.incoming(Vertex::Box(entry.node)).map(|at| old.edges[at].from);
            receives.extend(edges.map(|name| (entry.node, name)));
        }
        let cuts =
            diff.lost_edges.iter().filter(|edge| edge.outlet != UNWIRED).filter_map(|edge| {
                let to = edge.to.node()?;
                let from = edge.from.node().or(receives.contains_key(&to).then_some(to))?;
                Some(Cut {
                    from: (from, edge.outlet),
                    to: (*diff.successors.get(&to)?, edge.inlet),
                })
            });
        let name_of = |vertex| if let Vertex::Name(name) = vertex { Some(name) } else { None };
        let controls = graph.roles.values().filter(|role| role.kind == Kind::Control);
        Self {
            is_new_edge: diff.is_new_edge.clone(),
            replaced_at: vec![Cell::default(); graph.edges.len()],
            marks,
            names: graph
                .edges
                .iter()
                .filter_map(|edge| Some((name_of(edge.from)?, Cell::default())))
                .collect(),
            cuts: cuts.collect(),
            receivers: receives
                .iter()
                .filter_map(|(&id, &name)| Some((name_of(name)?, id)))
                .collect(),
            newly_received: graph
                .edges
                .iter()
                .zip(&diff.is_new_edge)
                .filter(|it| *it.1)
                .filter_map(|it| name_of(it.0.from))
                .collect(),
            transfers,
            retracted: Vec::with_capacity(graph.edges.len() + 1),
            disconnected: Vec::with_capacity(graph.roles.len()),
            is_outdated: vec![Cell::new(false); graph.edges.len()],
            outdated: Vec::with_capacity(graph.edges.len()),
            edges_to_names: graph
                .edges
                .iter()
                .enumerate()
                .filter_map(|(at, edge)| Some((at, name_of(edge.to)?)))
                .collect(),
            control_cascades: Vec::with_capacity(controls.count()),
            graph,
        }
    }

    /// Takes what has been sent in `old` since it loaded. True if a wire has been cut that had carried some of it.
    pub fn inherit(&mut self, old: &World, new: &World) -> bool {
        let sent = |(id, outlet)| last_sent(old, id, outlet);
        for &(name, id) in self.receivers.iter().filter(|it| sent((it.1, 0)).serial.was_played()) {
            self.note(name, sent((id, 0)));
        }
        for &name in &self.newly_received {
            let is_known = self.names.get(&name).is_some_and(|last| last.get().serial.was_played());
            recent_input::last(old, name)
                .filter(|_| !is_known)
                .inspect(|sent| self.note(name, *sent));
        }
        // The records of `old` are about to change places.
        self.cuts.retain(|cut| sent(cut.from).serial.was_played());
        for cut in &self.cuts {
            for at in self.edges_into(cut.to).filter(|&at| self.is_new_edge[at]) {
                self.replaced_at[at].update(|last| last.max(sent(cut.from).serial));
            }
        }
        for index in 0..self.transfers.len() {
            self.swap_records(old, new, index);
        }
        self.control_cascades.sort_unstable();
        self.edges_to_names.iter().for_each(|&(at, name)| self.note(name, self.record(new, at)));
        for index in 0..self.cuts.len() {
            let to = self.cuts[index].to;
            if !self.edges_into(to).any(|at| self.is_new_edge[at]) {
                self.retract(old, new, to);
            }
        }
        !self.cuts.is_empty()
    }

    fn swap_records(&mut self, old: &World, new: &World, transfer: usize) {
        let RecordTransfer { from, to, changed_outlets } = self.transfers[transfer];
        for (outlet, (theirs, own)) in outlets(old, from).zip(outlets(new, to)).enumerate() {
            if theirs.get().serial.was_played() {
                if self.graph.role(to).kind == Kind::Control {
                    self.control_cascades.push(theirs.get().serial.cascade());
                }
                if own.get().serial != Serial::NEVER {
                    let edges = self.graph.outgoing(Vertex::Box(to));
                    let is_its =
                        |&at: &usize| [outlet, UNWIRED].contains(&self.graph.edges[at].outlet);
                    self.outdated.extend(
                        edges.filter(is_its).filter(|&at| !self.is_outdated[at].replace(true)),
                    );
                }
                own.swap(theirs);
                if changed_outlets >> outlet.min(63) & 1 == 1 {
                    own.update(|it| LastSent::new(it.serial, Content::Data));
                }
                self.marks.get(&to).inspect(|marks| marks.swapped_with.set(Some(from)));
            }
        }
    }

    /// Forgets what came to an inlet, and all that followed from it alone.
    fn retract(&mut self, old: &World, new: &World, inlet: (NodeId, usize)) {
        self.retracted.push(inlet);
        while let Some((id, inlet)) = self.retracted.pop() {
            let Some(marks) = self.marks.get(&id) else { continue };
            if !marks.is_edited.replace(true) {
                self.disconnected.push(id);
            }
            if self
                .edges_into((id, inlet))
                .any(|at| self.is_new_edge[at] || self.record(new, at).serial.was_played())
            {
                continue;
            }
            marks.cut_inlets.update(|inlets| inlets | 1 << inlet.min(63));
            let is_derived = matches!(self.graph.role(id).kind, Kind::Function | Kind::Router);
            let Some(from) = marks.swapped_with.get().filter(|_| is_derived && inlet == 0) else {
                continue;
            };
            marks.swapped_with.set(None);
            let edges = self.graph.outgoing(Vertex::Box(id)).map(|at| self.graph.edges[at]);
            let played = edges.filter(|edge| last_sent(new, id, edge.outlet).serial.was_played());
            self.retracted.extend(played.filter_map(|edge| Some((edge.to.node()?, edge.inlet))));
            for (theirs, own) in outlets(old, from).zip(outlets(new, id)) {
                if own.get().serial.was_played() {
                    own.swap(theirs);
                }
            }
        }
    }

    /// Completes [`History::is_outdated`].
    pub fn find_outdated(&mut self, world: &World) {
        for (&name, _) in self.names.iter().filter(|(_, last)| last.get().serial.was_played()) {
            let edges = self.graph.outgoing(Vertex::Name(name));
            self.outdated.extend(edges.filter(|&at| !self.is_outdated[at].replace(true)));
        }
        while let Some(at) = self.outdated.pop() {
            let Edge { to, inlet, .. } = self.graph.edges[at];
            let is_hot =
                inlet == 0 || to.node().is_some_and(|id| self.graph.role(id).kind == Kind::Clone);
            for next in self.graph.outgoing(to).filter(|_| is_hot) {
                let serial = self.record(world, next).serial;
                if serial != Serial::NEVER
                    && !serial.was_played()
                    && !self.is_outdated[next].replace(true)
                {
                    self.outdated.push(next);
                }
            }
        }
    }

    pub fn cut_inlets(&self, id: NodeId) -> u64 {
        if self.cuts.is_empty() {
            0
        } else {
            self.marks.get(&id).map_or(0, |it| it.cut_inlets.get())
        }
    }

    pub fn is_edited(&self, vertex: Vertex) -> bool {
        vertex.node().and_then(|id| self.marks.get(&id)).is_some_and(|marks| marks.is_edited.get())
    }

    /// Keeps it as a name's last message, unless that has a later one.
    pub fn note(&self, name: Symbol, sent: LastSent) {
        self.names
            .get(&name)
            .filter(|last| last.get().serial < sent.serial)
            .inspect(|last| last.set(sent));
    }

    pub fn name_record(&self, name: Symbol) -> Option<&Cell<LastSent>> {
        self.names.get(&name)
    }

    pub fn edges_into(&self, (id, inlet): (NodeId, usize)) -> impl Iterator<Item = usize> {
        self.graph.incoming(Vertex::Box(id)).filter(move |&at| self.graph.edges[at].inlet == inlet)
    }

    pub fn record(&self, world: &World, edge: usize) -> LastSent {
        let Edge { from, outlet, to, .. } = self.graph.edges[edge];
        let id = match from {
            Vertex::Name(name) => return self.names.get(&name).map(Cell::get).unwrap_or_default(),
            Vertex::Box(id) if outlet != UNWIRED => return last_sent(world, id, outlet),
            Vertex::Box(id) => id,
        };
        let unknown = |sent: LastSent| LastSent::new(sent.serial, Content::Data);
        match (self.graph.role(id).kind, to) {
            (_, Vertex::Box(port)) => unknown(last_sent(world, port, 0)),
            (Kind::Router, _) => {
                let inputs = self.edges_into((id, 0)).map(|at| self.record(world, at));
                let last = inputs.max_by_key(|sent| sent.serial).unwrap_or_default();
                // A `[send]` has no outlet, and passes on what it gets.
                let has_outlet = world.node(id).is_some_and(|it| !it.shape().outlets.is_empty());
                if has_outlet { unknown(last) } else { last }
            }
            _ => last_sent(world, id, 0),
        }
    }

    pub fn has_played_input(&self, world: &World, id: NodeId) -> bool {
        self.graph.incoming(Vertex::Box(id)).any(|at| self.record(world, at).serial.was_played())
    }

    /// Whether a control was last moved in this cascade.
    pub fn is_of_control(&self, serial: Serial) -> bool {
        self.control_cascades.binary_search(&serial.cascade()).is_ok()
    }
}

/// As bits. In a box such as `[route]`, each argument has an outlet.
fn changed_arguments(labels: [&str; 2]) -> u64 {
    let [old, new] = labels.map(|label| label.trim_end_matches(']').split(' ').skip(1));
    let same = old.zip(new).take(63).enumerate().filter(|(_, (old, new))| old == new);
    !same.map(|(index, _)| 1 << index).sum::<u64>()
}

fn outlets(world: &World, id: NodeId) -> impl Iterator<Item = &Cell<LastSent>> {
    (0..).map_while(move |outlet| world.node(id)?.last_sent(outlet))
}

pub(super) fn last_sent(world: &World, id: NodeId, outlet: usize) -> LastSent {
    world.node(id).and_then(|node| node.last_sent(outlet)).map(Cell::get).unwrap_or_default()
}
