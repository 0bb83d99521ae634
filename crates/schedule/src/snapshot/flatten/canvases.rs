//! Decides at what block size a canvas runs, and makes its gate and its border.

use super::{Flattener, PortSignals, scalar, silence};
use crate::graph::{
    Gate, Graph, MAX_RUN_AHEAD_FRAMES, Reblocked, ReblockedCanvas, Source, Unit, Work,
};
use crate::snapshot::units::Channels;
use crate::subdivisions::Subdivision;
use santoor_dsp::BLOCK;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::RunAhead;
use santoor_runtime::structure::{Blocking, ReblockPort};
use santoor_runtime::{Canvas, NodeId};

/// What the `[block~]` or `[switch~]` of a canvas asks for.
#[derive(Clone, Copy)]
struct Request {
    node: NodeId,
    blocking: Blocking,
    /// Whether a call may compute several of its blocks.
    may_join: bool,
    gate: usize,
    outer_gate: usize,
}

impl Request {
    fn joined(&self) -> Option<Blocking> {
        self.blocking.joined(BLOCK).filter(|_| self.may_join)
    }

    fn own_gate(&self) -> Option<usize> {
        (self.gate != self.outer_gate).then_some(self.gate)
    }
}

impl Flattener<'_> {
    /// Takes what is wired to each inlet of the canvas, and returns what each outlet gives.
    pub(super) fn canvas(
        &mut self,
        canvas: &Canvas,
        wired: &[Option<Channels>],
        graph: &mut Graph,
        outer_gate: usize,
    ) -> Vec<Channels> {
        let inlets = canvas.inlets.borrow();
        let signal_inlets = inlets.iter().enumerate().filter_map(|(index, &id)| {
            let node = self.world.node(id).filter(|node| node.is_signal())?;
            Some((id, wired.get(index).cloned().flatten().unwrap_or_else(|| scalar(node, 0))))
        });
        let inputs: Vec<_> = signal_inlets.collect();

        let (outer, format) =
            (graph.subdivision, self.subdivisions.format(graph.subdivision, graph.format));
        let request = canvas.block(self.world).map(|(node, block)| {
            let gate = if block.is_switch() { self.gates.len() } else { outer_gate };
            let switch = Gate { switch: Some(node.id), parent: outer_gate };
            self.gates.extend(block.is_switch().then_some(switch));
            let may_join =
                self.world.settings.optimisations().joins_small_blocks && !block.is_stepped.get();
            Request { node: node.id, blocking: block.blocking(format), may_join, gate, outer_gate }
        });
        let own_gate = request.and_then(|request| request.own_gate());
        let gate = own_gate.unwrap_or(outer_gate);
        let dissolves = |request: &Request| {
            request
                .joined()
                .is_some_and(|it| it.format.rate == format.rate && format.frames <= BLOCK)
        };
        let reblocking = request.filter(|request| request.blocking.is_reblocked);
        self.reblocked_canvases.extend(reblocking.map(|_| canvas.id));
        let mut outputs = match reblocking {
            Some(request) if !dissolves(&request) => self.reblocked(canvas, request, inputs, graph),
            small => {
                if let Some(request) = small.filter(|_| own_gate.is_some() && !inputs.is_empty()) {
                    self.fill_inlets(canvas, request, &inputs, graph);
                }
                graph.gates.extend(own_gate);
                graph.subdivision = small.map_or(outer, |request| self.subdivide(&request, outer));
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

    fn subdivide(&mut self, request: &Request, parent: usize) -> usize {
        let frames = request.blocking.format.frames;
        self.subdivisions.add(Subdivision { frames, parent, gate: request.gate })
    }

    /// Keeps the last block of each inlet of a dissolved canvas. A bang to its `[switch~]` replans it as a reblocked
    /// one and runs it at once, so its inlets must already hold their input.
    fn fill_inlets(
        &mut self,
        canvas: &Canvas,
        Request { node, blocking, gate, outer_gate, .. }: Request,
        inputs: &[(NodeId, Channels)],
        graph: &mut Graph,
    ) {
        self.port_widths.extend(inputs.iter().map(|(id, signal)| (*id, signal.len())));
        let inlets = self.fit_reblock_ports(&canvas.inlets.borrow(), blocking);
        let canvases = vec![ReblockedCanvas { inlets, outlets: Vec::new(), gate }];
        let (blocking, inside) = (Blocking { repeats: 0, ..blocking }, Graph::new(blocking.format));
        let work = Work::Reblocked(Box::new(Reblocked { blocking, canvases, inside }));
        let inputs = inputs.iter().flat_map(|(_, signal)| signal).copied().collect();
        graph.push_new(work, node, inputs, 0, outer_gate);
    }

    /// Adds a canvas as one unit, with a graph of its own.
    fn reblocked(
        &mut self,
        canvas: &Canvas,
        request: Request,
        inputs: Vec<(NodeId, Channels)>,
        graph: &mut Graph,
    ) -> PortSignals {
        let Request { node, gate, outer_gate, .. } = request;
        let mut blocking = request.joined().unwrap_or(request.blocking);
        let mut inside = Graph::new(blocking.format);
        inside.gates.extend(request.own_gate());
        self.port_widths.extend(inputs.iter().map(|(id, signal)| (*id, signal.len())));
        inside.subdivision = request.joined().map_or(0, |_| self.subdivide(&request, 0));
        self.boxes(canvas, None, &mut inside, gate);
        inside.subdivision = 0;
        if let Some(longer) = blocking.joined(MAX_RUN_AHEAD_FRAMES)
            && request.may_join
            && blocking.format.frames == BLOCK
            && inside.units.iter().all(gains_by_long_calls)
        {
            let own = self.subdivide(&Request { blocking, ..request }, 0);
            let units = inside.units.iter_mut().filter(|unit| unit.subdivision == 0);
            units.for_each(|unit| unit.subdivision = own);
            (blocking, inside.format) = (longer, longer.format);
        }

        let [inlets, outlets] = [&canvas.inlets, &canvas.outlets]
            .map(|ports| self.fit_reblock_ports(&ports.borrow(), blocking));
        let (inputs, outputs) = (inputs.into_iter().flat_map(|it| it.1).collect(), outlets.len());
        let canvases = vec![ReblockedCanvas { inlets, outlets, gate }];
        let work = Work::Reblocked(Box::new(Reblocked { blocking, canvases, inside }));
        let mut sources = graph.push_new(work, node, inputs, outputs, outer_gate).into_iter();
        let signal =
            |id: &NodeId| Some((*id, sources.by_ref().take(*self.port_widths.get(id)?).collect()));
        canvas.outlets.borrow().iter().filter_map(signal).collect()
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
}

fn gains_by_long_calls(unit: &Unit) -> bool {
    let RunAhead::Far { wired_inputs } = unit.work.run_ahead() else { return false };
    unit.inputs.iter().skip(wired_inputs).all(|source| source.producer().is_none())
}
