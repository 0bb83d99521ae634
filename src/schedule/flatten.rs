//! Flattens sorted canvases into graphs of units. Only a change of block size starts a new graph.

use super::sort::sort;
use crate::dsp::LANES;
use crate::dsp::chain::Operation;
use crate::runtime::prelude::Site;
use crate::runtime::signal::{Call, Format, Routine};
use crate::runtime::structure::{Blocking, Cloner, Gateway, SignalInlet, SignalOutlet};
use crate::runtime::{Canvas, Node, NodeId, World};
use rustc_hash::FxHashMap;

/// Where an input comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Silence,
    /// An index into the world's levels.
    Level(usize),
    Output {
        unit: usize,
        output: usize,
    },
}

/// A `[switch~]`. Gate 0 is the patch itself and has none.
pub struct Gate {
    pub switch: Option<NodeId>,
    pub parent: usize,
}

pub struct Unit {
    pub work: Work,
    pub node: NodeId,
    pub inputs: Vec<Source>,
    pub outputs: usize,
    pub gate: usize,
}

pub enum Work {
    Node(Call),
    Chain(Vec<Operation>),
    Reblocked(Box<Reblocked<Graph>>),
}

/// A canvas with a block size of its own, as a single unit of its parent.
pub struct Reblocked<T> {
    pub blocking: Blocking,
    pub inlets: Vec<NodeId>,
    pub outlets: Vec<NodeId>,
    pub gate: usize,
    pub inside: T,
}

pub struct Graph {
    pub format: Format,
    /// In Pd's order, so each comes after its inputs.
    pub units: Vec<Unit>,
    /// The gates whose canvases run at this graph's block size.
    pub gates: Vec<usize>,
}

impl Graph {
    fn new(format: Format) -> Self {
        Self { format, units: Vec::new(), gates: Vec::new() }
    }

    fn push(&mut self, unit: Unit) -> Vec<Source> {
        let sources = (0..unit.outputs)
            .map(|output| Source::Output { unit: self.units.len(), output })
            .collect();
        self.units.push(unit);
        sources
    }

    fn push_sum(&mut self, inputs: Vec<Source>, node: NodeId, gate: usize) -> Source {
        let work = Work::Chain(vec![Operation::Add; inputs.len() - 1]);
        self.push(Unit { work, node, inputs, outputs: 1, gate })[0]
    }

    /// Sums a batch's worth at a time, so that earlier voices' buffers can be reused by later ones.
    fn sum(&mut self, terms: &[Source], node: NodeId, gate: usize) -> Option<Source> {
        let (first, rest) = terms.split_first()?;
        Some(
            rest.chunks(LANES)
                .fold(*first, |total, terms| self.push_sum([&[total], terms].concat(), node, gate)),
        )
    }
}

pub struct Flattened {
    pub graph: Graph,
    pub gates: Vec<Gate>,
    /// Every signal node in Pd's order, with the format that it runs at.
    pub order: Vec<(NodeId, Format)>,
}

pub fn flatten(world: &World) -> Flattened {
    let mut flattener =
        Flattener { world, gates: vec![Gate { switch: None, parent: 0 }], order: Vec::new() };
    let mut graph = Graph::new(world.format());
    flattener.canvas(world.root(), &[], &mut graph, 0);
    Flattened { graph, gates: flattener.gates, order: flattener.order }
}

struct Flattener<'a> {
    world: &'a World,
    gates: Vec<Gate>,
    order: Vec<(NodeId, Format)>,
}

/// The signal at each port box of a canvas.
type PortSignals = FxHashMap<NodeId, Source>;

fn level(node: &Node, inlet: usize) -> Source {
    node.level_index(inlet).map_or(Source::Silence, Source::Level)
}

impl Flattener<'_> {
    /// Takes what is wired to each inlet of the canvas, and returns what each outlet gives.
    fn canvas(
        &mut self,
        canvas: &Canvas,
        wired: &[Option<Source>],
        graph: &mut Graph,
        outer_gate: usize,
    ) -> Vec<Source> {
        let block = canvas.block(self.world);
        let switch = block.filter(|(_, block)| block.is_switch()).map(|(node, _)| node.id);
        let gate = if switch.is_some() { self.gates.len() } else { outer_gate };
        self.gates.extend(switch.map(|_| Gate { switch, parent: outer_gate }));
        let own_gate = switch.map(|_| gate);

        let inlets = canvas.inlets.borrow();
        let signal_inlets = inlets.iter().enumerate().filter_map(|(index, &id)| {
            let node = self.world.node(id).filter(|node| node.is_signal())?;
            Some((id, wired.get(index).copied().flatten().unwrap_or_else(|| level(node, 0))))
        });
        let inputs: Vec<_> = signal_inlets.collect();

        let blocking = block.map(|(node, block)| (node.id, block.blocking(graph.format)));
        let outputs = match blocking.filter(|(_, blocking)| blocking.is_reblocked) {
            Some((node, blocking)) => {
                let mut inside = Graph::new(blocking.format);
                inside.gates.extend(own_gate);
                self.boxes(canvas, None, &mut inside, gate);
                let (inlets, inputs): (Vec<_>, _) = inputs.into_iter().unzip();
                let outlets = self.fit_gateways(canvas, &inlets, blocking);
                let work = Work::Reblocked(Box::new(Reblocked {
                    blocking,
                    inlets,
                    outlets: outlets.clone(),
                    gate,
                    inside,
                }));
                let sources = graph.push(Unit {
                    work,
                    node,
                    inputs,
                    outputs: outlets.len(),
                    gate: outer_gate,
                });
                outlets.into_iter().zip(sources).collect()
            }
            None => {
                graph.gates.extend(own_gate);
                self.boxes(canvas, Some(&inputs.into_iter().collect()), graph, gate)
            }
        };

        let signal_at = |outlet: &NodeId| match outputs.get(outlet).copied() {
            // A unit that is switched off is silent. What only passes through must be made so.
            Some(source @ Source::Output { unit, .. }) if graph.units[unit].gate == gate => source,
            Some(source) if own_gate.is_some_and(|gate| graph.gates.contains(&gate)) => {
                graph.push_sum(vec![source], *outlet, gate)
            }
            source => source.unwrap_or(Source::Silence),
        };
        canvas.outlets.borrow().iter().map(signal_at).collect()
    }

    /// Sizes the buffers of a reblocked canvas's signal ports, and returns the outlets among them.
    fn fit_gateways(&self, canvas: &Canvas, inlets: &[NodeId], blocking: Blocking) -> Vec<NodeId> {
        let world = self.world;
        let mut outlets = canvas.outlets.borrow().clone();
        outlets.retain(|&id| world.node(id).is_some_and(Node::is_signal));
        for node in inlets.iter().chain(&outlets).filter_map(|&id| world.node(id)) {
            node.shared::<Gateway>().inspect(|gateway| {
                gateway.crossing.edit(&Site { world, node }).fit(blocking.border)
            });
        }
        outlets
    }

    /// With `through`, the canvas's ports are plain wires, and the result has its outlets' signals.
    fn boxes(
        &mut self,
        canvas: &Canvas,
        through: Option<&PortSignals>,
        graph: &mut Graph,
        gate: usize,
    ) -> PortSignals {
        let world = self.world;
        let sorted = sort(world, canvas);
        for node in sorted.loops {
            Site { world, node }.error(
                "it is in a signal loop, which stays silent; for feedback use [send~] and [receive~], or a delay line",
            );
        }
        let mut arrived = FxHashMap::<(usize, usize), Vec<Source>>::default();
        let mut outlets = PortSignals::default();
        for (index, node) in sorted.boxes {
            let wired: Vec<_> = (0..node.shape().inlets.len())
                .map(|inlet| graph.sum(&arrived.remove(&(index, inlet))?, node.id, gate))
                .collect();
            let outputs = match through {
                Some(inlets) if node.get::<SignalInlet>().is_some() => vec![inlets[&node.id]],
                Some(_) if node.get::<SignalOutlet>().is_some() => {
                    outlets.insert(node.id, wired[0].unwrap_or_else(|| level(node, 0)));
                    continue;
                }
                _ if node.is_signal() => self.node(node, &wired, graph, gate),
                _ => self.container(node, wired, graph, gate),
            };
            for wire in &sorted.wires_from[index] {
                arrived.entry((wire.to, wire.inlet)).or_default().push(outputs[wire.outlet]);
            }
        }
        outlets
    }

    fn node(
        &mut self,
        node: &Node,
        wired: &[Option<Source>],
        graph: &mut Graph,
        gate: usize,
    ) -> Vec<Source> {
        let Some(signal) = node.object().and_then(|object| object.signal()) else {
            return Vec::new();
        };
        node.rank.set(self.order.len() as u32);
        self.order.push((node.id, graph.format));
        let shape = node.shape();
        let inlets = shape
            .inlets
            .iter()
            .enumerate()
            .filter(|(_, (kind, _))| kind.has_level() && !kind.is_hidden());
        let mut inputs: Vec<_> =
            inlets.map(|(inlet, _)| wired[inlet].unwrap_or_else(|| level(node, inlet))).collect();
        let outputs = shape.outlets.iter().filter(|(kind, _)| kind.is_signal()).count();
        let work = match signal.routine() {
            Routine::Call(call) => Work::Node(call),
            Routine::Chain(operations) => {
                inputs.resize(operations.len() + 1, Source::Silence);
                Work::Chain(operations.into())
            }
        };
        let unit = Unit { work, node: node.id, inputs, outputs, gate };
        let mut sources = graph.push(unit).into_iter();
        let by_outlet = shape
            .outlets
            .iter()
            .map(|(kind, _)| kind.is_signal().then(|| sources.next()).flatten());
        by_outlet.map(|source| source.unwrap_or(Source::Silence)).collect()
    }

    /// A subpatch, an abstraction, or the copies of a clone, which all get the same inputs.
    fn container(
        &mut self,
        node: &Node,
        mut wired: Vec<Option<Source>>,
        graph: &mut Graph,
        gate: usize,
    ) -> Vec<Source> {
        if node.get::<Cloner>().is_some() {
            wired
                .iter_mut()
                .enumerate()
                .for_each(|(inlet, source)| *source = source.or(Some(level(node, inlet))));
        }
        let mut copies = Vec::new();
        for canvas in node.canvases(self.world) {
            copies.push(self.canvas(canvas, &wired, graph, gate));
        }
        let outlets = node.shape().outlets.iter().enumerate();
        let total = |(outlet, is_signal): (usize, bool)| {
            let terms: Vec<_> =
                copies.iter().filter(|_| is_signal).map(|outputs| outputs[outlet]).collect();
            graph.sum(&terms, node.id, gate).unwrap_or(Source::Silence)
        };
        outlets.map(|(outlet, (kind, _))| (outlet, kind.is_signal())).map(total).collect()
    }
}
