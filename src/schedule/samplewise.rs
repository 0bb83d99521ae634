//! Runs a canvas whose block is one sample. All that stays the same over the outer block is looked up
//! once, and a box that can do so computes on plain numbers.

use super::plan::{Action, Program, Run, Step};
use crate::dsp::chain::Operation;
use crate::dsp::pool::Slot;
use crate::runtime::prelude::Site;
use crate::runtime::signal::Signal;
use arrayvec::ArrayVec;
use std::ops::Range;

const MAX_TASKS: usize = 96;

enum Task<'a> {
    /// With its inputs and its output.
    Node(&'a dyn Signal, Site<'a>, [Slot; 2], Option<Slot>),
    Chain(&'a [Operation], &'a [Slot], Slot),
    Step(&'a mut Step),
}

fn is_plain(step: &Step, run: &Run) -> bool {
    step.gates.iter().all(|&gate| run.open[gate])
        && match &step.action {
            Action::Call(call) => call.has_sample,
            Action::Chain(operations) => {
                operations.iter().all(|it| it.on_sample(0.0, 0.0).is_some())
            }
            Action::Reblocked(_) => false,
        }
}

fn task<'a>(step: &'a Step, lane: usize, run: &Run<'a>) -> Option<Task<'a>> {
    let ((inputs, outputs), node) = (step.wiring.slots_of(lane), run.world.node(step.nodes[lane])?);
    Some(match &step.action {
        Action::Chain(operations) => Task::Chain(operations, inputs, outputs[0]),
        _ => {
            let (signal, inputs) = (
                node.object()?.signal()?,
                [0, 1].map(|index| inputs.get(index).copied().unwrap_or(0)),
            );
            Task::Node(signal, Site { world: run.world, node }, inputs, outputs.first().copied())
        }
    })
}

/// `None`, with nothing done, if the program is not fit for this.
pub fn run(program: &mut Program, run: &Run, counts: Range<u64>) -> Option<()> {
    let lookout = &run.world.lookout;
    (program.format.frames == 1 && lookout.tapped_signal.get().is_none()).then_some(())?;
    program.load_levels(run.world);
    let (started, Program { format, pool, steps, .. }) = (lookout.start_timing(), program);
    let mut tasks = ArrayVec::<Task, MAX_TASKS>::new();
    for step in steps.iter_mut() {
        if is_plain(step, run) {
            let step = &*step;
            (0..step.nodes.len())
                .try_for_each(|lane| tasks.try_push(task(step, lane, run)?).ok())?;
        } else {
            tasks.try_push(Task::Step(step)).ok()?;
        }
    }
    for count in counts {
        for task in &mut tasks {
            match task {
                Task::Node(signal, site, [left, right], output) => {
                    let sample =
                        signal.one_sample(site, format, [pool.sample(*left), pool.sample(*right)]);
                    output.inspect(|output| pool.set_sample(*output, sample));
                }
                Task::Chain(operations, inputs, output) => {
                    let mut sample = pool.sample(inputs[0]);
                    for (operation, &other) in operations.iter().zip(&inputs[1..]) {
                        sample = operation.on_sample(sample, pool.sample(other)).unwrap_or(0.0);
                    }
                    pool.set_sample(*output, sample);
                }
                Task::Step(step) => step.run(run, count, format, pool),
            }
        }
    }
    drop(tasks);
    started.inspect(|started| lookout.charge(steps.iter().map(|step| step.nodes[0]), *started));
    Some(())
}
