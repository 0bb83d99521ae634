//! Flattens sorted canvases into graphs of units. Only a larger block, an overlap or another rate starts a new graph.
//!
//! Subpatches and clones dissolve, and a plain `[expr~]` becomes arithmetic. A `[switch~]` becomes a mask, so that
//! switched voices still batch. A multichannel signal gets a unit for each channel. A canvas with a smaller block
//! dissolves too, and its units are marked with their subdivision.

use super::prepare::NODE_WORK;
use super::sort::sort;
use super::units::Channels;
use crate::graph::{
    Gate, Graph, Reblocked, ReblockedCanvas, Source, Subdivision, Subdivisions, Unit, Work,
};
use rustc_hash::FxHashMap;
use santoor_dsp::BLOCK;
use santoor_exec::recurrence::Recurrence;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{Format, Routine};
use santoor_runtime::structure::{Blocking, Cloner, ReblockPort, SignalInlet, SignalOutlet};
use santoor_runtime::{Canvas, MAX_CHANNELS, Node, NodeId, World};

pub struct Flattened {
    pub graph: Graph,
    pub gates: Vec<Gate>,
    /// Every signal node in Pd's order, with the format of its canvas.
    pub order: Vec<(NodeId, Format)>,
    pub subdivisions: Subdivisions,
    pub recurrences: FxHashMap<NodeId, Recurrence>,
}

pub fn flatten(world: &World) -> Flattened {
    let (order, subdivisions, recurrences, port_widths) = Default::default();
    let gates = vec![Gate { switch: None, parent: 0 }];
    let mut flattener = Flattener { world, gates, order, subdivisions, recurrences, port_widths };
    let mut graph = Graph::new(world.format());
    for patch in world.opened_patches().into_iter().chain([world.root()]) {
        flattener.canvas(patch, &[], &mut graph, 0);
    }
    let Flattener { gates, order, subdivisions, recurrences, .. } = flattener;
    Flattened { graph, gates, order, subdivisions, recurrences }
}

struct Flattener<'a> {
    world: &'a World,
    gates: Vec<Gate>,
    order: Vec<(NodeId, Format)>,
    subdivisions: Subdivisions,
    recurrences: FxHashMap<NodeId, Recurrence>,
    /// How many channels pass each port box of a reblocked canvas.
    port_widths: FxHashMap<NodeId, usize>,
}

/// The signal at each port box of a canvas.
type PortSignals = FxHashMap<NodeId, Channels>;

fn scalar(node: &Node, inlet: usize) -> Channels {
    vec![node.scalar_index(inlet).map_or(Source::Silence, Source::Scalar)]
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
            Some((id, wired.get(index).cloned().flatten().unwrap_or_else(|| scalar(node, 0))))
        });
        let inputs: Vec<_> = signal_inlets.collect();

        let (outer, format) =
            (graph.subdivision, self.subdivisions.format(graph.subdivision, graph.format));
        let blocking = block.map(|(node, block)| (node.id, block.blocking(format)));
        let may_join = self.world.settings.internal.optimisations.joins_small_blocks
            && block.is_some_and(|(_, block)| !block.is_stepped.get());
        let joined = blocking.and_then(|(_, blocking)| blocking.joined()).filter(|_| may_join);
        let dissolves =
            joined.is_some_and(|it| it.format.rate == format.rate && format.frames <= BLOCK);
        let subdivision = blocking.filter(|_| joined.is_some()).map(|(_, blocking)| {
            let parent = if dissolves { outer } else { 0 };
            self.subdivisions.add(Subdivision { frames: blocking.format.frames, parent, gate })
        });
        let mut outputs = match blocking.filter(|(_, blocking)| blocking.is_reblocked && !dissolves)
        {
            Some((node, blocking)) => {
                let blocking = joined.unwrap_or(blocking);
                let mut inside = Graph::new(blocking.format);
                inside.gates.extend(own_gate);
                self.port_widths.extend(inputs.iter().map(|(id, signal)| (*id, signal.len())));
                inside.subdivision = subdivision.unwrap_or(0);
                self.boxes(canvas, None, &mut inside, gate);
                inside.subdivision = 0;
                let [inlets, outlets] = [&canvas.inlets, &canvas.outlets]
                    .map(|ports| self.fit_reblock_ports(&ports.borrow(), blocking));
                let (inputs, outputs) =
                    (inputs.into_iter().flat_map(|it| it.1).collect(), outlets.len());
                let canvases = vec![ReblockedCanvas { inlets, outlets, gate }];
                let work = Work::Reblocked(Box::new(Reblocked { blocking, canvases, inside }));
                let unit = Unit {
                    work,
                    node,
                    inputs,
                    outputs,
                    gate: outer_gate,
                    subdivision: outer,
                    lane: 0,
                };
                let mut sources = graph.push(unit).into_iter();
                let signal = |id: &NodeId| {
                    Some((*id, sources.by_ref().take(*self.port_widths.get(id)?).collect()))
                };
                canvas.outlets.borrow().iter().filter_map(signal).collect()
            }
            None => {
                graph.gates.extend(own_gate);
                graph.subdivision = subdivision.unwrap_or(outer);
                let outputs = self.boxes(canvas, Some(&inputs.into_iter().collect()), graph, gate);
                graph.subdivision = outer;
                outputs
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
    fn fit_reblock_ports(&self, ports: &[NodeId], blocking: Blocking) -> Vec<NodeId> {
        let (world, mut reblock_ports) = (self.world, Vec::new());
        for node in ports.iter().filter_map(|&id| world.node(id)) {
            for channel in 0..self.port_widths.get(&node.id).copied().unwrap_or(0) {
                let cx = NodeContext { world, node }.channel_instance(channel);
                if let Some(mut buffer) =
                    cx.node.shared::<ReblockPort>().map(|it| it.buffer.edit(&cx))
                {
                    if buffer.border != blocking.border {
                        world.note_reformatted();
                    }
                    buffer.fit(blocking.border);
                }
                reblock_ports.push(cx.node.id);
            }
        }
        reblock_ports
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
            NodeContext { world, node }.error(
                "it is in a signal loop, which stays silent; for feedback use [send~] and [receive~], or a delay line",
            );
        }
        let mut arrived = FxHashMap::<(usize, usize), Vec<Channels>>::default();
        let mut outlets = PortSignals::default();
        for (index, node) in sorted.boxes {
            world.checkpoint(NODE_WORK);
            let mut wired: Vec<_> = (0..node.shape().inlets.len())
                .map(|inlet| graph.mix(&arrived.remove(&(index, inlet))?, node.id, gate))
                .collect();
            let outputs = match through {
                Some(inlets) if node.get::<SignalInlet>().is_some() => {
                    vec![inlets[&node.id].clone()]
                }
                Some(_) if node.get::<SignalOutlet>().is_some() => {
                    outlets.insert(node.id, wired[0].take().unwrap_or_else(|| scalar(node, 0)));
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
        let (cx, shape) = (NodeContext { world: self.world, node }, node.shape());
        let inlets = shape
            .inlets
            .iter()
            .enumerate()
            .filter(|(_, (kind, _))| kind.has_scalar() && !kind.is_hidden());
        let signals: Vec<_> = inlets
            .map(|(inlet, _)| wired[inlet].take().unwrap_or_else(|| scalar(node, inlet)))
            .collect();
        let widest = self.port_widths.get(&node.id).copied().or(signals.iter().map(Vec::len).max());
        let mut width = signal.channels(&cx, widest.unwrap_or(1)).clamp(1, MAX_CHANNELS);
        if width > 1 && self.world.is_out_of_memory() {
            cx.report_out_of_memory();
            width = 1;
        }
        if node.get::<SignalOutlet>().is_some() {
            self.port_widths.insert(node.id, width);
        }
        let outputs = shape.outlets.iter().filter(|(kind, _)| kind.is_signal()).count();
        let mut by_outlet = vec![Channels::new(); shape.outlets.len()];
        // The ports of a reblocked canvas take the whole of its graph's block.
        let subdivision =
            if node.shared::<ReblockPort>().is_some() { 0 } else { graph.subdivision };
        for channel in 0..width {
            let pick = |input: &Channels| match input.get(channel) {
                None if signal.repeats_channels() => input[channel % input.len()],
                source => source.copied().unwrap_or(Source::Silence),
            };
            let mut inputs: Vec<_> = signals.iter().map(pick).collect();
            let work = match signal.routine() {
                Routine::Call(call) => Work::Node(call),
                Routine::Fused(operations) => {
                    inputs.resize(operations.len() + 1, Source::Silence);
                    Work::Fused(operations.into())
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
            let worker = cx.channel_instance(channel).node;
            if channel == 0 || worker.id != node.id {
                worker.rank.set(self.order.len() as u32);
                self.order.push((worker.id, self.subdivisions.format(subdivision, graph.format)));
                let own =
                    worker.object().and_then(|object| object.signal()).filter(|_| subdivision != 0);
                let recurrence = own.and_then(|signal| {
                    signal.recurrence(&NodeContext { node: worker, ..cx }, inputs.len(), outputs)
                });
                self.recurrences.extend(recurrence.map(|recurrence| (worker.id, recurrence)));
            }
            let sources = graph.push(Unit {
                work,
                node: worker.id,
                inputs,
                outputs,
                gate,
                subdivision,
                lane: 0,
            });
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
                signal.get_or_insert_with(|| scalar(node, inlet));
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
