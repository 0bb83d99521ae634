//! The executor: runs a [`Plan`] on the audio thread, without allocating.

use crate::plan::Plan;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{CompiledGraph, WakeReason};
use santoor_runtime::structure::Block;
use santoor_runtime::{NodeId, TapState, World};
use steps::Run;

mod across_voices;
mod loops;
mod per_frame;
mod program;
mod reblocked;
mod sleep;
mod steps;
mod taps;

impl Plan {
    /// Points the plan at the objects of the patch that it was made for. It does not allocate.
    pub fn bind(&mut self, world: &World) {
        for node in self.out_of_memory.drain(..) {
            let node = node.and_then(|id| world.node(id));
            node.map_or(world.host(), |node| NodeContext { world, node }).report_out_of_memory();
        }
        self.switches_seen = None;
        self.program.bind(world);
    }

    /// Opens gate `top`, and the gates inside it that are switched on.
    #[inline(never)]
    fn open_gates(&mut self, world: &World, top: usize) {
        self.gates_generation += 1;
        for (index, gate) in self.gates.iter().enumerate() {
            let is_on = || {
                gate.switch
                    .and_then(|id| world.node(id)?.get::<Block>())
                    .is_some_and(|block| block.is_on.get())
            };
            self.open[index] = index == top || index > top && self.open[gate.parent] && is_on();
        }
    }
}

impl CompiledGraph for Plan {
    fn run(&mut self, world: &World) {
        let switches = Some(world.wake_counters.generation(WakeReason::Switch));
        if self.switches_seen != switches {
            self.switches_seen = switches;
            self.open_gates(world, 0);
        }
        let run = Run { world, open: &self.open, gates_generation: self.gates_generation };
        self.program.run(&run, world.status.dsp_blocks.get());
    }

    fn run_switched(&mut self, world: &World, switch: NodeId) {
        let Some(gate) = self.gates.iter().position(|gate| gate.switch == Some(switch)) else {
            return;
        };
        self.switches_seen = None;
        self.open_gates(world, gate);
        if let Some(program) = self.program.holder_of(gate) {
            program
                .run(&Run { world, open: &self.open, gates_generation: self.gates_generation }, 0);
        }
    }

    fn reprepare(&mut self, world: &World, part: usize) -> Option<bool> {
        self.resources.renew(world, part)
    }

    fn bind(&mut self, world: &World) {
        Self::bind(self, world);
    }

    fn silence_reformatted(&mut self, world: &World) {
        self.gates_generation += 1;
        self.program.close_reformatted(world, self.gates.len());
    }

    fn state_of(&self, outlet: (NodeId, usize)) -> TapState {
        self.wired_outlets.get(&outlet).map_or(TapState::Unwired, |&(channels, gate)| {
            TapState::Signal { channels, is_switched_on: self.open[gate] }
        })
    }
}
