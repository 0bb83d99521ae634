//! Runs canvases that have a block size or a rate of their own, and carries signals over their borders.

use super::steps::Run;
use crate::graph::Reblocked;
use crate::plan::Program;
use santoor_exec::pool::{Pool, Wiring};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::structure::ReblockPort;
use santoor_runtime::{NodeId, World};

/// With the number of each port.
fn ports_of<'a>(
    world: &'a World,
    ids: &'a [NodeId],
) -> impl Iterator<Item = (usize, NodeContext<'a>, &'a ReblockPort)> {
    ids.iter().enumerate().filter_map(move |(index, &id)| {
        let node = world.node(id)?;
        Some((index, NodeContext { world, node }, node.shared()?))
    })
}

impl Reblocked<Program> {
    pub fn has_its_border(&self, world: &World, lane: usize) -> bool {
        let canvas = &self.canvases[lane];
        let mut ports = ports_of(world, &canvas.inlets).chain(ports_of(world, &canvas.outlets));
        ports.all(|(_, cx, port)| port.buffer.read(&cx).border == self.blocking.border)
    }

    #[inline(never)]
    pub fn run(&mut self, run: &Run, count: u64, pool: &mut Pool, wiring: &Wiring, on: u32) {
        let mut is_open = false;
        for (lane, ports) in pool.open::<false>(wiring, on) {
            for (index, cx, inlet) in ports_of(run.world, &self.canvases[lane].inlets) {
                inlet.buffer.edit(&cx).push(ports.input(index).samples(), inlet.method);
            }
            is_open |= run.open[self.canvases[lane].gate];
        }
        let (period, repeats) = (self.blocking.period, self.blocking.repeats as u64);
        if is_open && count % period == self.blocking.phase {
            let first = count / period * repeats;
            (first..first + repeats).for_each(|count| self.inside.run(run, count));
        }
        for (lane, mut ports) in pool.open::<false>(wiring, on) {
            for (index, cx, outlet) in ports_of(run.world, &self.canvases[lane].outlets) {
                outlet.buffer.edit(&cx).pull(ports.output(index).samples(), outlet.method);
            }
        }
    }
}
