//! The units of boxes that lay out their own channels, as externals do.
//!
//! A call for each would cost more than many of them do. So one that feeds only another such box joins that box's unit.

use super::Flattener;
use crate::graph::{Graph, Source, Work};
use crate::snapshot::units::Channels;
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{ChainInput, ChainMember, OwnLayout, Routine};
use santoor_runtime::structure::{SignalInlet, Subpatch};
use santoor_runtime::{Canvas, Connection, Node, World};
use std::cell::OnceCell;

/// A box's index on its canvas, and one of its inlets.
type Inlet = (usize, usize);

pub fn of(node: &Node) -> Option<&dyn OwnLayout> {
    node.object()?.signal()?.own_layout()
}

#[derive(Default)]
pub struct Chain {
    members: Vec<ChainMember>,
    inputs: Vec<Source>,
}

/// The chains of one canvas that are not whole yet.
pub struct Chains<'a> {
    wires_from: &'a [Vec<Connection>],
    /// The box that each wired inlet gets its signal from, or `None` if it has several wires.
    sources: OnceCell<FxHashMap<Inlet, Option<usize>>>,
    /// By the box that they go on to.
    waiting: FxHashMap<usize, Chain>,
    links: FxHashMap<Inlet, ChainInput>,
}

impl<'a> Chains<'a> {
    pub fn new(wires_from: &'a [Vec<Connection>]) -> Self {
        let (sources, waiting, links) = Default::default();
        Self { wires_from, sources, waiting, links }
    }

    fn only_source(&self, inlet: Inlet) -> Option<usize> {
        let sources = self.sources.get_or_init(|| {
            let mut sources = FxHashMap::default();
            for wire in self.wires_from.iter().flatten() {
                let source = sources.entry((wire.to, wire.inlet));
                source.and_modify(|it| *it = None).or_insert(Some(wire.from));
            }
            sources
        });
        *sources.get(&inlet)?
    }

    /// The chain that ends in this box. `awaited` has the signals that later boxes read, and `lends` says whether a box only
    /// lends its own.
    pub fn add(
        &mut self,
        index: usize,
        node: &Node,
        wired: &[Option<Channels>],
        awaited: &FxHashMap<Inlet, Vec<Channels>>,
        lends: impl Fn(usize) -> bool,
    ) -> Chain {
        let is_lent = |inlet| self.only_source((index, inlet)).is_some_and(&lends);
        let lent = Vec::from_iter((0..wired.len()).map(is_lent));
        let mut chain = self.waiting.remove(&index).unwrap_or_default();
        let input = |inlet: usize| match &wired[inlet] {
            Some(signal) => {
                let is_awaited = awaited.values().any(|it| it[..] == *wired[inlet].as_slice());
                let is_shared =
                    is_awaited || lent[inlet] || wired[inlet + 1..].contains(&wired[inlet]);
                ChainInput::Outside { channels: signal.len(), is_shared }
            }
            None => self.links.remove(&(index, inlet)).unwrap_or(ChainInput::Unwired),
        };
        let inlets = (0..wired.len()).filter(|inlet| node.shape().inlets[*inlet].0.is_signal());
        chain.members.push(ChainMember { node: node.id, inputs: inlets.map(input).collect() });
        chain.inputs.extend(wired.iter().flatten().flatten());
        chain
    }

    /// Keeps the chain for the box that it feeds, or gives it back if it ends here.
    pub fn pass_on(
        &mut self,
        world: &World,
        canvas: &Canvas,
        index: usize,
        mut chain: Chain,
    ) -> Option<Chain> {
        let Some((from, to)) = self.only_reader(world, canvas, index) else { return Some(chain) };
        for &Connection { outlet, inlet, .. } in &self.wires_from[index] {
            self.links.insert((to, inlet), ChainInput::Member { node: from.id, outlet });
        }
        if let Some(mut earlier) = self.waiting.remove(&to) {
            earlier.members.append(&mut chain.members);
            earlier.inputs.append(&mut chain.inputs);
            chain = earlier;
        }
        self.waiting.insert(to, chain);
        of(from).inspect(|layout| layout.join());
        None
    }

    /// The box, and the one that all its wires lead to, if none of them branches, meets another, fades or may be probed.
    fn only_reader<'w>(
        &self,
        world: &'w World,
        canvas: &Canvas,
        index: usize,
    ) -> Option<(&'w Node, usize)> {
        let (wires, boxes) = (&self.wires_from[index], canvas.boxes.borrow());
        let to = wires.first().filter(|_| !world.settings.internal.is_inspectable)?.to;
        let (source, target) = (world.node(*boxes.get(index)?)?, world.node(*boxes.get(to)?)?);
        let is_plain = |wire: &Connection| {
            wire.to == to
                && self.only_source((to, wire.inlet)).is_some()
                && world.insert_of((source.id, wire.outlet, target.id, wire.inlet)).is_none()
        };
        let may_join = of(source)?.may_join() && of(target).is_some() && wires.iter().all(is_plain);
        (may_join && wires.is_sorted_by(|one, next| one.outlet < next.outlet))
            .then_some((source, to))
    }
}

impl Flattener<'_> {
    /// Pd passes a signal through a canvas's port by reference, unless it must copy it. No outlet takes over such a buffer.
    pub(super) fn lends_signals(&self, canvas: &Canvas, index: usize) -> bool {
        let node = canvas.boxes.borrow().get(index).and_then(|id| self.world.node(*id));
        match node.and_then(Node::get::<Subpatch>).map(|it| self.world.canvas(it.canvas)) {
            Some(inner) => {
                !self.reblocked_canvases.contains(&inner.id)
                    && inner.block(self.world).is_none_or(|(_, block)| !block.is_switch())
            }
            None => {
                node.and_then(Node::get::<SignalInlet>).is_some()
                    && !self.reblocked_canvases.contains(&canvas.id)
            }
        }
    }

    /// Gives a box its place in Pd's order.
    pub(super) fn enlist(&mut self, node: &Node, graph: &Graph) {
        node.rank.set(self.order.len() as u32);
        self.order.push((node.id, self.subdivisions.format(graph.subdivision, graph.format)));
    }

    /// Adds the unit of the chain that ends in `node`.
    pub(super) fn chain(
        &mut self,
        node: &Node,
        chain: Chain,
        graph: &mut Graph,
        gate: usize,
    ) -> Vec<Channels> {
        let routine = node.object().and_then(|object| Some(object.signal()?.routine()));
        let Some((layout, Routine::Call(call))) = of(node).zip(routine) else { return Vec::new() };
        let format = self.subdivisions.format(graph.subdivision, graph.format);
        let widths =
            layout.lay_out(&NodeContext { world: self.world, node }, format, chain.members);
        let outputs =
            graph.push_new(Work::Node(call), node.id, chain.inputs, widths.iter().sum(), gate);
        let (mut outputs, mut widths) = (outputs.into_iter(), widths.into_iter());
        let by_outlet = node.shape().outlets.iter().map(|(kind, _)| {
            let width = kind.is_signal().then(|| widths.next()).flatten();
            outputs.by_ref().take(width.unwrap_or(0)).collect()
        });
        by_outlet.collect()
    }
}
