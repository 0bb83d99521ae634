//! Runs like loops frame by frame, and connects their program to their objects.

use crate::graph::PerFrame;
use crate::plan::Loops;
use arrayvec::ArrayVec;
use santoor_dsp::LANES;
use santoor_exec::pool::AllPorts;
use santoor_exec::recurrence::{Host, Variables};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{Format, SampleCall, Signal};
use santoor_runtime::{NodeId, World};

#[inline(never)]
pub fn run(loops: &mut Loops, world: &World, all_ports: AllPorts) {
    let (started, Loops { feedback, in_parts, machine, .. }) =
        (world.telemetry.start_timing(), loops);
    let (forms, mut ports): (ArrayVec<_, LANES>, ArrayVec<_, LANES>) = all_ports
        .filter_map(|(lane, ports)| Some((feedback[lane].per_frame.as_ref()?, ports)))
        .unzip();
    let Some(&PerFrame { program, calls, .. }) = forms.first().as_ref() else { return };
    let at_once = PerFrame::MAX_CALLS / calls.len().max(1);
    for (voices, ports) in forms.chunks(at_once).zip(ports.chunks_mut(at_once)) {
        let callees = &mut ArrayVec::<_, { PerFrame::MAX_CALLS }>::new();
        for call in 0..calls.len() {
            callees.extend(voices.iter().filter_map(|voice| object(world, voice.calls[call].0)));
        }
        if callees.len() == calls.len() * voices.len() {
            machine.run(
                world.simd(),
                program,
                ports,
                &mut Objects { world, format: in_parts.format, voices, callees },
            );
        } else {
            ports.iter_mut().for_each(|ports| ports.silence());
        }
    }
    started.inspect(|started| world.telemetry.charge(forms.iter().map(|form| form.node), *started));
}

type Object<'a> = (&'a dyn Signal, NodeContext<'a>);

fn object(world: &World, id: NodeId) -> Option<Object<'_>> {
    let node = world.node(id)?;
    Some((node.object()?.signal()?, NodeContext { world, node }))
}

struct Objects<'a> {
    world: &'a World,
    format: Format,
    voices: &'a [&'a PerFrame],
    /// Call after call, the object of each voice.
    callees: &'a [Object<'a>],
}

impl Host for Objects<'_> {
    fn load(&mut self, voice: usize, mut variables: Variables) {
        for &(id, first) in &self.voices[voice].holders {
            if let Some((signal, cx)) = object(self.world, id) {
                signal.load_variables(&cx, &self.format, variables.starting_at(first));
            }
        }
    }

    #[inline(always)]
    fn call(&mut self, voice: usize, call: usize, frame: usize, [a, b, c]: [f32; 3]) -> f32 {
        let (format, (signal, cx)) =
            (&self.format, &self.callees[call * self.voices.len() + voice]);
        let (index, frame) = (self.voices[voice].calls[call].1, frame & (format.frames - 1));
        signal.sample(cx, &SampleCall { format, index, frame, operands: [a, b, c] })
    }

    fn store(&mut self, voice: usize, mut variables: Variables) {
        for &(id, first) in &self.voices[voice].holders {
            if let Some((signal, cx)) = object(self.world, id) {
                signal.store_variables(&cx, variables.starting_at(first));
            }
        }
    }
}
