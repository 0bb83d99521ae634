//! The one place that chooses how a recursive filter is computed in a block.
//!
//! | Form | When |
//! |---|---|
//! | Not at all | Its inputs are constant and a step changes nothing |
//! | Across voices | It is in a voice group, and half of the group's first inputs vary |
//! | Prefix scan, sixteen samples at a time | Its poles are fixed for the block, and fewer than nine filters of its batch sound |
//! | Transposed, a filter in each lane | Three or more of its batch are left, at 64 frames |
//! | Prefix scan with a running product of the pole | One or two are left, at 64 frames |
//! | As a recurrence | It is in a feedback loop of up to four frames |
//! | Sample by sample | Otherwise, and wherever a vector form would drift from Pd's sound, and always in exact mode |
//!
//! [`FilterBatch`] has the transposed form, the running product and sample by sample. A `[rpole~]` or `[cpole~]` at a radius of 0.999 or more is never
//! scanned, nor are two poles under about 25 Hz.
//!
//! `[lop~]`, `[hip~]`, `[bp~]`, `[biquad~]` and `[vcf~]` join voice groups, and sleep once their
//! input is constant and a step changes nothing. They wake when an input changes or any filter gets
//! a message.

use super::section::Memory;
use crate::prelude::*;
use santoor_dsp::across_voices::interleaved::GROUP_VOICES;
use santoor_dsp::iir::{FilterBatch, RecursiveFilter};
use santoor_dsp::{BLOCK, LANES, Octet};
use santoor_exec::iir::across_voices::{self, FilterGroups};
use santoor_exec::iir::by_node;
use santoor_exec::pool::Ports;
use santoor_exec::recurrence::{Recurrence, Traced, Variables};
use santoor_exec::voice_group::VoiceGroup;
use santoor_runtime::signal::GroupObjects;
use std::cell::RefCell;

/// From this many varying inputs on, a batch is faster transposed than scanned one by one.
const MIN_TO_TRANSPOSE: usize = 9;

/// The object of a [`RecursiveFilter`], with `P` scalar inlets after its `I` signals.
pub trait Filter<const I: usize, const O: usize, const C: usize, const M: usize, const P: usize>:
    Object + RecursiveFilter<I, O, C, M> + Sized
{
    /// True for a zero, which is never transposed: its scan is faster than even a full batch.
    const ALWAYS_SCANS: bool = false;

    /// How many of its first inputs may vary in a [`Filter::scan`]. Its other vector forms take only 64 frames.
    const SCANNED_INPUTS: usize = 0;

    fn memory(&self) -> &Memory<M>;

    /// What [`RecursiveFilter::tune`] starts from in this block.
    fn settings(&self, cx: &NodeContext, rate: f32, scalars: [f32; P]) -> [f32; C];

    /// After a panic, comes to rest on a steady input at once. The forms that see no lane leave it cleared.
    #[inline(always)]
    fn restart(&self, _lane: &Lane, _rate: f32) {}

    /// Silences it if that can be told without its settings.
    #[inline(always)]
    fn is_idle(&self, _lane: &mut Lane) -> bool {
        false
    }

    /// Computes the block by a prefix scan, if it can.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        _simd: S,
        _cx: &NodeContext,
        _lane: &mut Lane,
        _settings: [f32; C],
    ) -> bool {
        false
    }

    /// For [`Kernel::recurrence`]. The variables are its settings and then its memory.
    fn trace() -> Recurrence {
        let recurrence = &RefCell::new(Recurrence::default());
        let traced = |value| Traced { recurrence, value };
        let inputs = std::array::from_fn(|index| traced(recurrence.borrow_mut().input(index)));
        let variable = |_| traced(recurrence.borrow_mut().variable());
        let (settings, before) = (std::array::from_fn(variable), std::array::from_fn(variable));
        let mut memory = before;
        let outputs = Self::step(inputs, &Self::tune(inputs, settings), &mut memory);
        let mut recurrence = recurrence.take();
        for (variable, next) in before.iter().zip(memory) {
            recurrence.update(variable.value, next.value);
        }
        recurrence.outputs = outputs.map(|output| output.value).into();
        recurrence
    }

    /// For [`Kernel::load_variables`].
    fn load(&self, cx: &NodeContext, rate: f32, mut variables: Variables) {
        let settings = self.settings(cx, rate, std::array::from_fn(|index| cx.scalar(I + index)));
        let values = settings.into_iter().chain(self.memory().0.get());
        values.enumerate().for_each(|(index, value)| variables.set(index, value));
    }

    /// For [`Kernel::store_variables`].
    fn store(&self, variables: Variables) {
        self.memory()
            .0
            .set(std::array::from_fn(|index| santoor_dsp::flush(variables.get(C + index))));
    }

    /// Computes the block sample by sample, in Pd's order of rounding.
    fn run_exact(&self, ports: Ports, settings: [f32; C]) {
        by_node::run_alone::<Self, I, O, C, M>(ports, settings, &self.memory().0);
    }

    /// For [`Kernel::RUN_EXACT`].
    fn filter_exactly(batch: Batch) {
        let rate = batch.format.rate;
        for (filter, cx, lane) in batch.objects::<Self>() {
            filter.restart(&lane, rate);
            let scalars = std::array::from_fn(|index| lane.scalar(I + index));
            filter.run_exact(lane.ports, filter.settings(&cx, rate, scalars));
        }
    }

    /// For [`Kernel::run`].
    #[inline(always)]
    fn filter_batch<S: Simd>(simd: S, batch: Batch) {
        let Format { frames, rate, .. } = batch.format;
        let is_transposed =
            !Self::ALWAYS_SCANS && frames == BLOCK && batch.has_varying(MIN_TO_TRANSPOSE);
        let scans = frames >= LANES && !is_transposed;
        let mut rest = FilterBatch::<Self, I, O, C, M>::default();
        for (filter, cx, mut lane) in batch.objects::<Self>() {
            filter.restart(&lane, rate);
            if filter.is_idle(&mut lane) {
                continue;
            }
            let mut scalars = [0.0; P];
            for (input, scalar) in (I..).zip(&mut scalars) {
                *scalar = lane.scalar(input);
            }
            let settings = filter.settings(&cx, rate, scalars);
            if scans && filter.scan(simd, &cx, &mut lane, settings) {
                continue;
            }
            if Self::ALWAYS_SCANS
                || Self::IS_TUNED
                    && Self::accuracy_margin(first_tuning_inputs(&lane), settings) < 0.0
            {
                by_node::run_alone::<Self, I, O, C, M>(lane.ports, settings, &filter.memory().0);
            } else {
                by_node::enqueue(&mut rest, lane.ports, settings, &filter.memory().0);
            }
        }
        if const { !Self::ALWAYS_SCANS } {
            rest.finish(simd);
        }
    }

    /// For [`Kernel::run_across_voices`].
    #[inline(always)]
    fn filter_groups<S: Simd>(simd: S, buffers: &mut PlanBuffers, task: &GroupTask) -> u32 {
        let mut active = None;
        for own @ (group, _) in task.each::<Self>() {
            if group.has_half_in(buffers.varying(simd, &group.inputs[0])) {
                active.get_or_insert([own; 2])[1] = own;
            }
        }
        let Some(halves) = active else { return 0 };
        let generation = task.world.wake_counters.generation(WakeReason::Setting);
        let pair =
            GroupPair::<Self, I, O, P> { halves, generation, world: task.world, rate: task.rate };
        across_voices::filter::<S, Self, I, O, C, M>(simd, buffers, &pair)
    }
}

/// The first sample of each input but the first.
#[inline(always)]
fn first_tuning_inputs<const I: usize>(lane: &Lane) -> [f32; I] {
    let mut samples = [0.0; I];
    for (index, sample) in samples.iter_mut().enumerate().skip(1) {
        let input = lane.input(index);
        *sample = input.constant().unwrap_or_else(|| input.samples()[0]);
    }
    samples
}

struct GroupPair<'a, F, const I: usize, const O: usize, const P: usize> {
    halves: [(&'a VoiceGroup, GroupObjects<'a, F, GROUP_VOICES>); 2],
    generation: u64,
    world: &'a santoor_runtime::World,
    rate: f32,
}

impl<
    F: Filter<I, O, C, M, P>,
    const I: usize,
    const O: usize,
    const C: usize,
    const M: usize,
    const P: usize,
> FilterGroups<C, M> for GroupPair<'_, F, I, O, P>
{
    #[inline(always)]
    fn group(&self, half: usize) -> &VoiceGroup {
        self.halves[half].0
    }

    #[inline(always)]
    fn settings<S: Simd>(&self, simd: S, buffers: &PlanBuffers, half: usize) -> [Octet; C] {
        let ((group, filters), mut scalars) = (self.halves[half], [[0.0; GROUP_VOICES]; P]);
        for (scalars, input) in scalars.iter_mut().zip(&group.inputs[I..]) {
            *scalars = buffers.scalars(simd, input);
        }
        let (world, rate) = (self.world, self.rate);
        let compute = move |lane, scalars| filters.get(lane).settings(&world.host(), rate, scalars);
        group.cache.get_or_compute(simd, (self.generation, scalars), compute)
    }

    #[inline(always)]
    fn memory(&self, half: usize, lane: usize) -> &Cell<[f32; M]> {
        &self.halves[half].1.get(lane).memory().0
    }
}

/// Implements [`Kernel`] for a [`Filter`].
macro_rules! filter_kernel {
    ($type:ty $({ $($constant:item)* })?) => {
        impl Kernel for $type {
            const RUN_AHEAD: RunAhead = match Self::SCANNED_INPUTS {
                0 => RunAhead::Always,
                wired_inputs => RunAhead::Far { wired_inputs },
            };
            const RUN_EXACT: Option<fn(Batch)> = Some(Self::filter_exactly);
            $($($constant)*)?

            fn recurrence(&self, _: &NodeContext, _: usize, _: usize) -> Option<santoor_exec::recurrence::Recurrence> {
                Some(Self::trace())
            }

            fn load_variables(&self, cx: &NodeContext, format: &Format, to: santoor_exec::recurrence::Variables) {
                self.load(cx, format.rate, to);
            }

            fn store_variables(&self, _: &NodeContext, from: santoor_exec::recurrence::Variables) {
                self.store(from);
            }

            #[inline(always)]
            fn run<S: Simd>(simd: S, batch: Batch) {
                Self::filter_batch(simd, batch);
            }

            #[inline(always)]
            fn run_across_voices<S: Simd>(simd: S, buffers: &mut PlanBuffers, task: &GroupTask) -> u32 {
                Self::filter_groups(simd, buffers, task)
            }
        }
    };
    // For the filters that voices are commonly made of.
    ($type:ty, in voices) => {
        filter_kernel!($type {
            const RUNS_ACROSS_VOICES: bool = true;
            const SLEEP: Sleep = Sleep::OnceConstant;
            const WAKES_ON: Option<WakeReason> = Some(WakeReason::Setting);
        });
    };
}

pub(crate) use filter_kernel;
