//! Turns the boxes of one canvas into units.

use super::own_layout::{self, Chains};
use super::{Flattener, PortSignals, scalar, silence};
use crate::graph::{Graph, Source, Unit, Work};
use crate::snapshot::precision::make_exact;
use crate::snapshot::prepare::NODE_WORK;
use crate::snapshot::sort::sort;
use crate::snapshot::units::Channels;
use rustc_hash::FxHashMap;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::Routine;
use santoor_runtime::structure::{Cloner, ReblockPort, SignalInlet, SignalOutlet};
use santoor_runtime::{Canvas, MAX_CHANNELS, Node};

impl Flattener<'_> {
    /// With `through`, the canvas's ports are plain wires, and the result has its outlets' signals.
    pub(super) fn boxes(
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
        let (mut outlets, mut chains) = (PortSignals::default(), Chains::new(&sorted.wires_from));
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
                _ if own_layout::of(node).is_some() => {
                    let lends = |source| self.lends_signals(canvas, source);
                    let chain = chains.add(index, node, &wired, &arrived, lends);
                    self.enlist(node, graph);
                    match chains.pass_on(world, canvas, index, chain) {
                        Some(chain) => self.chain(node, chain, graph, gate),
                        None => continue,
                    }
                }
                _ if node.is_signal() => self.node(node, wired, graph, gate),
                _ => self.container(node, wired, graph, gate),
            };
            for wire in &sorted.wires_from[index] {
                if world.settings.internal.is_inspectable {
                    let (outlet, channels) = ((node.id, wire.outlet), &outputs[wire.outlet]);
                    graph.outlets.push((outlet, channels[0]));
                    self.wired_outlets.insert(outlet, (channels.len(), gate));
                }
                let (mut signal, target) =
                    (outputs[wire.outlet].clone(), canvas.boxes.borrow().get(wire.to).copied());
                if let Some(insert) =
                    target.and_then(|to| world.insert_of((node.id, wire.outlet, to, wire.inlet)))
                {
                    signal = self.node(insert, vec![Some(signal)], graph, gate).swap_remove(0);
                }
                arrived.entry((wire.to, wire.inlet)).or_default().push(signal);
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
        let mut signals: Vec<_> = inlets
            .map(|(inlet, _)| wired[inlet].take().unwrap_or_else(|| scalar(node, inlet)))
            .collect();
        let whole_wires = signal.whole_wires();
        if whole_wires.is_some() {
            signals = signals.iter().flatten().take(MAX_CHANNELS).map(|it| vec![*it]).collect();
            node.input_channels.set(signals.len() as u16);
        }
        let widest = self.port_widths.get(&node.id).copied().or(signals.iter().map(Vec::len).max());
        let mut width = signal.channels(&cx, widest.unwrap_or(1)).clamp(1, MAX_CHANNELS);
        if width > 1 && self.world.is_out_of_memory() {
            cx.report_out_of_memory();
            width = 1;
        }
        if node.get::<SignalOutlet>().is_some() {
            self.port_widths.insert(node.id, width);
        }
        if let Some(widest) = widest.filter(|&widest| widest > 1) {
            warn_of_lost_channels(&cx, &signal.routine(), width, widest);
        }
        let outputs = whole_wires
            .unwrap_or_else(|| shape.outlets.iter().filter(|(kind, _)| kind.is_signal()).count());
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
            let mut work = match signal.routine() {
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
            if self.world.settings.exact {
                make_exact(&mut work, &mut inputs);
            }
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
            if whole_wires.is_some_and(|channels| channels > 0) {
                by_outlet[0] = sources;
                break;
            }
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

fn warn_of_lost_channels(cx: &NodeContext, routine: &Routine, width: usize, widest_input: usize) {
    let taken = match routine {
        Routine::Split => widest_input,
        Routine::Join => 1,
        _ => width,
    };
    if taken < widest_input {
        cx.warn(format_args!(
            "it takes only {taken} of the {widest_input} channels in its wire; [snake~ out] takes a wire apart"
        ));
    }
}
