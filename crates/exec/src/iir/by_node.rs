//! Turns the ports of a filter node into a task for a [`FilterBatch`].

use crate::pool::Ports;
use santoor_dsp::iir::{FilterBatch, FilterTask, RecursiveFilter};
use std::cell::Cell;

/// Adds a filter to a batch, unless it sleeps.
#[inline(always)]
pub fn enqueue<
    'a,
    F: RecursiveFilter<I, O, C, M>,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
>(
    batch: &mut FilterBatch<'a, F, I, O, C, M>,
    ports: Ports<'a>,
    settings: [f32; C],
    memory: &'a Cell<[f32; M]>,
) {
    for (output, is_read) in batch.is_read.iter_mut().enumerate() {
        *is_read = ports.is_read(output);
    }
    if let Some(task) = task_unless_asleep::<F, I, O, C, M>(ports, settings, memory) {
        batch.add(task);
    }
}

/// Computes a filter sample by sample, unless it sleeps. It is for one that has no vector form for
/// this block, or none that is accurate enough.
#[inline(always)]
pub fn run_alone<
    'a,
    F: RecursiveFilter<I, O, C, M>,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
>(
    ports: Ports<'a>,
    settings: [f32; C],
    memory: &'a Cell<[f32; M]>,
) {
    task_unless_asleep::<F, I, O, C, M>(ports, settings, memory)
        .inspect(FilterBatch::<F, I, O, C, M>::run_one);
}

/// A filter sleeps when its inputs are constant and a step changes nothing, which is exact.
#[inline(always)]
fn task_unless_asleep<
    'a,
    F: RecursiveFilter<I, O, C, M>,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
>(
    mut ports: Ports<'a>,
    settings: [f32; C],
    memory: &'a Cell<[f32; M]>,
) -> Option<FilterTask<'a, I, O, C, M>> {
    let (mut input_frame, mut is_steady) = ([0.0; I], true);
    for (index, value) in input_frame.iter_mut().enumerate().skip(1) {
        let constant = ports.input(index).constant();
        *value = constant.unwrap_or(0.0);
        is_steady &= constant.is_some();
    }
    if is_steady && let Some(value) = ports.input(0).constant() {
        input_frame[0] = value;
        let mut next = memory.get();
        let results = F::step(input_frame, &F::tune(input_frame, settings), &mut next);
        if next == memory.get() {
            for (output, value) in results.into_iter().enumerate() {
                ports.output(output).set_constant(value);
            }
            return None;
        }
    }
    let mut inputs = [&[][..]; I];
    for (index, input) in inputs.iter_mut().enumerate() {
        *input = ports.input(index).samples();
    }
    let is_settling = ports.input(0).constant().is_some_and(|value| value != 0.0);
    Some(FilterTask {
        inputs,
        outputs: ports.into_cells(),
        settings,
        memory,
        is_steady,
        is_settling,
    })
}
