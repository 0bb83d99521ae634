//! Runs a canvas whose block is one sample. All that stays the same over the outer block is looked up
//! once, and a box that can do so computes on plain numbers. Where no feedback is shorter than a few
//! samples, each box computes those in one call.

use super::steps::Run;
use crate::plan::{Action, Form, Program, Step};
use arrayvec::ArrayVec;
use santoor_dsp::LANES;
use santoor_exec::fused::Operation;
use santoor_exec::pool::{Pool, Slot};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::signal::{Format, Signal};
use std::ops::Range;

const MAX_TASKS: usize = 96;
/// Fewer samples than this are computed faster one by one.
const MIN_RUN_AHEAD: usize = 3;

enum Task<'a> {
    /// With its inputs and its output.
    Node(&'a dyn Signal, NodeContext<'a>, [Slot; 2], Option<Slot>),
    Fused(&'a [Operation], &'a [Slot], Slot),
    Step(&'a mut Step),
}

impl Task<'_> {
    fn run_ahead_limit(&self, format: &Format, pool: &mut Pool) -> usize {
        match self {
            Self::Node(signal, cx, inputs, _) => {
                signal.max_run_ahead(cx, format, inputs.map(|slot| pool.sample(slot)))
            }
            Self::Fused(..) => usize::MAX,
            Self::Step(_) => 1,
        }
    }

    #[inline(always)]
    fn run_once(&mut self, run: &Run, count: u64, format: &Format, pool: &mut Pool) {
        match self {
            Self::Node(signal, cx, [left, right], output) => {
                let sample = signal.sample(cx, format, [pool.sample(*left), pool.sample(*right)]);
                output.inspect(|output| pool.set_constant(*output, sample));
            }
            Self::Fused(operations, inputs, output) => {
                let mut sample = pool.sample(inputs[0]);
                for (operation, &other) in operations.iter().zip(&inputs[1..]) {
                    sample = operation.on_sample(sample, pool.sample(other)).unwrap_or(0.0);
                }
                pool.set_constant(*output, sample);
            }
            Self::Step(step) => step.run(run, count, format, pool),
        }
    }

    #[inline(always)]
    fn run_ahead(&self, length: usize, format: &Format, pool: &mut Pool) {
        match self {
            Self::Node(signal, cx, [left, right], output) => {
                let (inputs, unread) = ([pool.chunk(*left), pool.chunk(*right)], &mut [0.0; LANES]);
                let out = output.map_or(unread, |output| pool.chunk_to_write(output));
                signal.samples(cx, format, &inputs, &mut out[..length]);
            }
            Self::Fused(operations, inputs, output) => {
                let mut samples = pool.chunk(inputs[0]);
                for (operation, &other) in operations.iter().zip(&inputs[1..]) {
                    for (sample, other) in samples.iter_mut().zip(pool.chunk(other)) {
                        *sample = operation.on_sample(*sample, other).unwrap_or(0.0);
                    }
                }
                *pool.chunk_to_write(*output) = samples;
            }
            Self::Step(_) => {}
        }
    }
}

fn is_plain(step: &Step, run: &Run) -> bool {
    step.gates.iter().all(|&gate| run.open[gate])
        && match &step.action {
            Action::Kernel(_, Form::Class { has_sample }) => *has_sample,
            Action::Kernel(_, Form::Fused(operations)) => {
                operations.iter().all(|it| it.on_sample(0.0, 0.0).is_some())
            }
            Action::Reblocked(_) => false,
        }
}

fn task<'a>(step: &'a Step, lane: usize, run: &Run<'a>) -> Option<Task<'a>> {
    let ((inputs, outputs), node) = (step.wiring.slots_of(lane), run.world.node(step.nodes[lane])?);
    Some(match &step.action {
        Action::Kernel(_, Form::Fused(operations)) => Task::Fused(operations, inputs, outputs[0]),
        _ => {
            let (signal, inputs) = (
                node.object()?.signal()?,
                [0, 1].map(|index| inputs.get(index).copied().unwrap_or_default()),
            );
            Task::Node(
                signal,
                NodeContext { world: run.world, node },
                inputs,
                outputs.first().copied(),
            )
        }
    })
}

/// `None`, with nothing done, if the program is not fit for this.
pub fn run(program: &mut Program, run: &Run, counts: Range<u64>) -> Option<()> {
    let telemetry = &run.world.telemetry;
    (program.format.frames == 1 && telemetry.tapped_signal.get().is_none()).then_some(())?;
    program.load_scalars(run.world);
    let (started, Program { format, pool, steps, .. }) = (telemetry.start_timing(), program);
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
    let run_ahead_limit = tasks.iter().fold(LANES, |run_ahead_limit, task| {
        run_ahead_limit.min(task.run_ahead_limit(format, pool))
    });
    if run_ahead_limit < MIN_RUN_AHEAD {
        for count in counts {
            tasks.iter_mut().for_each(|task| task.run_once(run, count, format, pool));
        }
    } else {
        for first in counts.clone().step_by(run_ahead_limit) {
            let length = run_ahead_limit.min((counts.end - first) as usize);
            tasks.iter().for_each(|task| task.run_ahead(length, format, pool));
        }
    }
    drop(tasks);
    started.inspect(|started| telemetry.charge(steps.iter().map(|step| step.nodes[0]), *started));
    Some(())
}
