//! Flattens sorted canvases into graphs of units. Only a change of block size starts a new graph.

use crate::sort::sort;
use rustc_hash::FxHashMap;
use santoor_dsp::LANES;
use santoor_exec::fused::in_registers::Operation;
use santoor_runtime::prelude::Site;
use santoor_runtime::signal::{Call, Format, Formula, Routine, Term};
use santoor_runtime::structure::{Blocking, Cloner, Gateway, SignalInlet, SignalOutlet};
use santoor_runtime::{Canvas, MAX_CHANNELS, Node, NodeId, World};

/// Where an input comes from.
#[derive(Clone, Copy)]
pub enum Source {
    Silence,
    /// An index into the world's levels.
    Level(usize),
    Constant(f32),
    Output {
        unit: usize,
        output: usize,
    },
}

impl Source {
    pub fn maker(self) -> Option<usize> {
        if let Self::Output { unit, .. } = self { Some(unit) } else { None }
    }
}

/// What one wire carries. It has at least one channel.
type Channels = Vec<Source>;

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

impl Unit {
    /// The units whose outputs it reads.
    pub fn makers(&self) -> impl Iterator<Item = usize> {
        self.inputs.iter().filter_map(|source| source.maker())
    }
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
    /// The first channel of each wired outlet, if the patch is to be inspectable.
    pub outlets: Vec<((NodeId, usize), Source)>,
}

impl Graph {
    pub fn new(format: Format) -> Self {
        Self { format, units: Vec::new(), gates: Vec::new(), outlets: Vec::new() }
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

    fn push_formula(
        &mut self,
        formula: &Formula,
        inputs: &[Source],
        node: NodeId,
        gate: usize,
    ) -> Vec<Source> {
        let first = self.units.len();
        let source = |term: Term| match term {
            Term::Input(index) => inputs[index],
            Term::Constant(value) => Source::Constant(value),
            Term::Step(step) => Source::Output { unit: first + step, output: 0 },
        };
        for &(left, operation, right) in &formula.steps {
            let inputs = vec![source(left), source(right)];
            self.push(Unit { work: Work::Chain(vec![operation]), node, inputs, outputs: 1, gate });
        }
        formula.outputs.iter().map(|&term| source(term)).collect()
    }

    /// Sums signals channel by channel.
    fn mix(&mut self, signals: &[Channels], node: NodeId, gate: usize) -> Option<Channels> {
        let terms =
            |channel| Vec::from_iter(signals.iter().filter_map(|it| it.get(channel).copied()));
        let width = signals.iter().map(Vec::len).max()?;
        (0..width).map(|channel| self.sum(&terms(channel), node, gate)).collect()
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
    let mut flattener = Flattener {
        world,
        gates: vec![Gate { switch: None, parent: 0 }],
        order: Vec::new(),
        port_widths: FxHashMap::default(),
    };
    let mut graph = Graph::new(world.format());
    for patch in world.guests().into_iter().chain([world.root()]) {
        flattener.canvas(patch, &[], &mut graph, 0);
    }
    Flattened { graph, gates: flattener.gates, order: flattener.order }
}

struct Flattener<'a> {
    world: &'a World,
    gates: Vec<Gate>,
    order: Vec<(NodeId, Format)>,
    /// How many channels pass each port box of a reblocked canvas.
    port_widths: FxHashMap<NodeId, usize>,
}

/// The signal at each port box of a canvas.
type PortSignals = FxHashMap<NodeId, Channels>;

fn level(node: &Node, inlet: usize) -> Channels {
    vec![node.level_index(inlet).map_or(Source::Silence, Source::Level)]
}

fn silence() -> Channels {
    vec![Source::Silence]
}

impl Flattener<'_> {
    /// Takes what is wired to each inlet of the canvas, and returns what each outlet gives.
    fn canvas(
        &mut self,
        canvas: &Canvas,
        wired: &[Option<Channels>],
        graph: &mut Graph,
        outer_gate: usize,
    ) -> Vec<Channels> {
        let block = canvas.block(self.world);
        let switch = block.filter(|(_, block)| block.is_switch()).map(|(node, _)| node.id);
        let gate = if switch.is_some() { self.gates.len() } else { outer_gate };
        self.gates.extend(switch.map(|_| Gate { switch, parent: outer_gate }));
        let own_gate = switch.map(|_| gate);

        let inlets = canvas.inlets.borrow();
        let signal_inlets = inlets.iter().enumerate().filter_map(|(index, &id)| {
            let node = self.world.node(id).filter(|node| node.is_signal())?;
            Some((id, wired.get(index).cloned().flatten().unwrap_or_else(|| level(node, 0))))
        });
        let inputs: Vec<_> = signal_inlets.collect();

        let blocking = block.map(|(node, block)| (node.id, block.blocking(graph.format)));
        let mut outputs: PortSignals = match blocking.filter(|(_, blocking)| blocking.is_reblocked)
        {
            Some((node, blocking)) => {
                let mut inside = Graph::new(blocking.format);
                inside.gates.extend(own_gate);
                self.port_widths.extend(inputs.iter().map(|(id, signal)| (*id, signal.len())));
                self.boxes(canvas, None, &mut inside, gate);
                let [inlets, outlets] = [&canvas.inlets, &canvas.outlets]
                    .map(|ports| self.fit_gateways(&ports.borrow(), blocking));
                let (inputs, outputs) =
                    (inputs.into_iter().flat_map(|it| it.1).collect(), outlets.len());
                let work = Work::Reblocked(Box::new(Reblocked {
                    blocking,
                    inlets,
                    outlets,
                    gate,
                    inside,
                }));
                let mut sources =
                    graph.push(Unit { work, node, inputs, outputs, gate: outer_gate }).into_iter();
                let signal = |id: &NodeId| {
                    Some((*id, sources.by_ref().take(*self.port_widths.get(id)?).collect()))
                };
                canvas.outlets.borrow().iter().filter_map(signal).collect()
            }
            None => {
                graph.gates.extend(own_gate);
                self.boxes(canvas, Some(&inputs.into_iter().collect()), graph, gate)
            }
        };

        let is_switched_here = own_gate.is_some_and(|gate| graph.gates.contains(&gate));
        let signal_at = |outlet: &NodeId| {
            let Some(signal) = outputs.remove(outlet) else { return silence() };
            // A unit that is switched off is silent. What only passes through must be made so.
            let gated = |source| match source {
                Source::Output { unit, .. } if graph.units[unit].gate == gate => source,
                _ if is_switched_here => graph.push_sum(vec![source], *outlet, gate),
                _ => source,
            };
            signal.into_iter().map(gated).collect()
        };
        canvas.outlets.borrow().iter().map(signal_at).collect()
    }

    /// Sizes the buffers of a reblocked canvas's signal ports, and returns the box for each channel.
    fn fit_gateways(&self, ports: &[NodeId], blocking: Blocking) -> Vec<NodeId> {
        let (world, mut gateways) = (self.world, Vec::new());
        for node in ports.iter().filter_map(|&id| world.node(id)) {
            for channel in 0..self.port_widths.get(&node.id).copied().unwrap_or(0) {
                let site = Site { world, node }.twin(channel);
                site.node
                    .shared::<Gateway>()
                    .inspect(|it| it.crossing.edit(&site).fit(blocking.border));
                gateways.push(site.node.id);
            }
        }
        gateways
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
        let mut arrived = FxHashMap::<(usize, usize), Vec<Channels>>::default();
        let mut outlets = PortSignals::default();
        for (index, node) in sorted.boxes {
            let mut wired: Vec<_> = (0..node.shape().inlets.len())
                .map(|inlet| graph.mix(&arrived.remove(&(index, inlet))?, node.id, gate))
                .collect();
            let outputs = match through {
                Some(inlets) if node.get::<SignalInlet>().is_some() => {
                    vec![inlets[&node.id].clone()]
                }
                Some(_) if node.get::<SignalOutlet>().is_some() => {
                    outlets.insert(node.id, wired[0].take().unwrap_or_else(|| level(node, 0)));
                    continue;
                }
                _ if node.is_signal() => self.node(node, wired, graph, gate),
                _ => self.container(node, wired, graph, gate),
            };
            for wire in &sorted.wires_from[index] {
                if world.settings.internal.is_inspectable {
                    graph.outlets.push(((node.id, wire.outlet), outputs[wire.outlet][0]));
                }
                arrived
                    .entry((wire.to, wire.inlet))
                    .or_default()
                    .push(outputs[wire.outlet].clone());
            }
        }
        outlets
    }

    fn node(
        &mut self,
        node: &Node,
        mut wired: Vec<Option<Channels>>,
        graph: &mut Graph,
        gate: usize,
    ) -> Vec<Channels> {
        let Some(signal) = node.object().and_then(|object| object.signal()) else {
            return Vec::new();
        };
        let (site, shape) = (Site { world: self.world, node }, node.shape());
        let inlets = shape
            .inlets
            .iter()
            .enumerate()
            .filter(|(_, (kind, _))| kind.has_level() && !kind.is_hidden());
        let signals: Vec<_> = inlets
            .map(|(inlet, _)| wired[inlet].take().unwrap_or_else(|| level(node, inlet)))
            .collect();
        let widest = self.port_widths.get(&node.id).copied().or(signals.iter().map(Vec::len).max());
        let mut width = signal.width(&site, widest.unwrap_or(1)).clamp(1, MAX_CHANNELS);
        if width > 1 && self.world.is_out_of_memory() {
            site.report_out_of_memory();
            width = 1;
        }
        if node.get::<SignalOutlet>().is_some() {
            self.port_widths.insert(node.id, width);
        }
        let outputs = shape.outlets.iter().filter(|(kind, _)| kind.is_signal()).count();
        let mut by_outlet = vec![Channels::new(); shape.outlets.len()];
        for channel in 0..width {
            let pick = |input: &Channels| match input.get(channel) {
                None if signal.repeats_channels() => input[channel % input.len()],
                source => source.copied().unwrap_or(Source::Silence),
            };
            let mut inputs: Vec<_> = signals.iter().map(pick).collect();
            let work = match signal.routine() {
                Routine::Call(call) => Work::Node(call),
                Routine::Chain(operations) => {
                    inputs.resize(operations.len() + 1, Source::Silence);
                    Work::Chain(operations.into())
                }
                Routine::Formula(formula) => {
                    return graph
                        .push_formula(&formula, &inputs, node.id, gate)
                        .into_iter()
                        .map(|it| vec![it])
                        .collect();
                }
                Routine::Join => return vec![inputs],
                Routine::Split => {
                    let part = |channel: usize| {
                        signals[0].get(channel).map_or_else(silence, |it| vec![*it])
                    };
                    return (0..outputs).map(part).collect();
                }
            };
            let worker = site.twin(channel).node;
            if channel == 0 || worker.id != node.id {
                worker.rank.set(self.order.len() as u32);
                self.order.push((worker.id, graph.format));
            }
            let sources = graph.push(Unit { work, node: worker.id, inputs, outputs, gate });
            let outlets =
                by_outlet.iter_mut().zip(&shape.outlets).filter(|(_, port)| port.0.is_signal());
            outlets.zip(sources).for_each(|((signal, _), source)| signal.push(source));
        }
        by_outlet
    }

    /// A subpatch, an abstraction, or the copies of a clone.
    fn container(
        &mut self,
        node: &Node,
        mut wired: Vec<Option<Channels>>,
        graph: &mut Graph,
        gate: usize,
    ) -> Vec<Channels> {
        let cloner = node.get::<Cloner>();
        if cloner.is_some() {
            wired.truncate(
                node.shape().inlets.iter().take_while(|port| !port.0.is_hidden()).count(),
            );
            for (inlet, signal) in wired.iter_mut().enumerate() {
                signal.get_or_insert_with(|| level(node, inlet));
            }
        }
        let mut copies = Vec::new();
        for (copy, canvas) in node.canvases(self.world).enumerate() {
            let share = |signal: &Channels| match cloner {
                Some(cloner) if cloner.splits_inputs => vec![signal[copy % signal.len()]],
                _ => signal.clone(),
            };
            let inputs: Vec<_> = wired.iter().map(|signal| signal.as_ref().map(share)).collect();
            copies.push(self.canvas(canvas, &inputs, graph, gate));
        }
        let outlets = node.shape().outlets.iter().enumerate();
        let total = |(outlet, is_signal): (usize, bool)| {
            let terms =
                copies.iter().filter(|_| is_signal).filter_map(|outputs| outputs.get(outlet));
            let terms: Vec<_> = terms.cloned().collect();
            if cloner.is_some_and(|cloner| cloner.joins_outputs) && !terms.is_empty() {
                return terms.into_iter().flatten().take(MAX_CHANNELS).collect();
            }
            graph.mix(&terms, node.id, gate).unwrap_or_else(silence)
        };
        outlets.map(|(outlet, (kind, _))| (outlet, kind.is_signal())).map(total).collect()
    }
}
