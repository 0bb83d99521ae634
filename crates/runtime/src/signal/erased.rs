//! Compiles each [`Kernel`] for every instruction set, and hands the planner one of the forms.

use super::format::Format;
use super::kernel::Kernel;
use super::properties::SampleCall;
use crate::model::{
    Call, GroupRunner, GroupTask, NodeContext, Object, PrepareContext, Routine, Runner, Signal,
    Task, World,
};
use fearless_simd::Simd;
use santoor_dsp::BLOCK;
use santoor_dsp::vector::is_specialised;
use santoor_exec::recurrence::{Recurrence, Variables};
use santoor_exec::voice_group::PlanBuffers;
use std::any::TypeId;

/// Compiles `$body` for the instruction set of `$simd`. With `$fixed_block`, it takes only blocks of 64 frames.
#[macro_export]
macro_rules! runner {
    ($simd:ident, $fixed_block:literal, |$batch:ident| $body:expr) => {
        Box::new(move |task: &mut $crate::signal::Task<'_>| {
            $simd.vectorize(
                #[inline(always)]
                || {
                    santoor_dsp::vector::align_stack();
                    let $batch = task.batch::<$fixed_block>();
                    $body
                },
            )
        })
    };
}

/// Compiles a kernel for each instruction set, and gives that for one.
#[macro_export]
macro_rules! group_runner {
    ($level:expr, |$simd:ident, $buffers:ident, $groups:ident| $body:expr) => {
        santoor_dsp::dispatch!($level, $simd => Box::new(move |$buffers: &mut PlanBuffers<'_>, $groups: &GroupTask<'_>| {
            $simd.vectorize(
                #[inline(always)]
                || {
                    santoor_dsp::vector::align_stack();
                    $body
                },
            )
        }) as GroupRunner)
    };
}

fn runner<S: Simd, K: Kernel>(simd: S, frames: usize) -> Runner {
    #[expect(
        clippy::collapsible_if,
        reason = "only a constant on its own keeps code from being compiled"
    )]
    if const { is_specialised::<S>() } {
        if frames == BLOCK {
            return runner!(simd, true, |batch| K::run(simd, batch));
        }
    }
    runner!(simd, false, |batch| K::run(simd, batch))
}

fn run_exact<K: Kernel>(task: &mut Task<'_>) {
    if let Some(run) = K::RUN_EXACT {
        run(task.batch::<false>());
    }
}

impl<K: Kernel> Signal for K {
    fn prepare(&self, cx: &mut PrepareContext<'_>) {
        Kernel::prepare(self, cx);
    }

    #[inline(always)]
    fn note_message(&self, world: &World) {
        K::WAKES_ON.inspect(|&reason| world.wake_counters.note(reason));
    }

    fn channels(&self, cx: &NodeContext<'_>, widest_input: usize) -> usize {
        Kernel::channels(self, cx, widest_input)
    }

    fn new_channel_instance(&self) -> Option<Box<dyn Object>> {
        Kernel::new_channel_instance(self)
    }

    fn repeats_channels(&self) -> bool {
        K::REPEATS_CHANNELS
    }

    fn recurrence(
        &self,
        cx: &NodeContext<'_>,
        inputs: usize,
        outputs: usize,
    ) -> Option<Recurrence> {
        Kernel::recurrence(self, cx, inputs, outputs)
    }

    fn load_variables(&self, cx: &NodeContext<'_>, format: &Format, to: Variables<'_>) {
        Kernel::load_variables(self, cx, format, to);
    }

    fn store_variables(&self, cx: &NodeContext<'_>, from: Variables<'_>) {
        Kernel::store_variables(self, cx, from);
    }

    fn sample(&self, cx: &NodeContext<'_>, call: &SampleCall) -> f32 {
        Kernel::sample(self, cx, call)
    }

    fn max_run_ahead(&self, cx: &NodeContext<'_>, format: &Format, least_input: f32) -> usize {
        Kernel::max_run_ahead(self, cx, format, least_input)
    }

    fn routine(&self) -> Routine {
        if let Some(formula) = self.formula() {
            return Routine::Formula(formula);
        }
        Routine::Call(Call {
            id: TypeId::of::<K>(),
            runner: |level, frames| santoor_dsp::dispatch!(level, simd => runner::<_, K>(simd, frames)),
            group_runner: const {
                if K::RUNS_ACROSS_VOICES {
                    Some(|level| {
                        group_runner!(level, |simd, buffers, groups| K::run_across_voices(
                            simd, buffers, groups
                        ))
                    })
                } else {
                    None
                }
            },
            exact_runner: const {
                match K::RUN_EXACT {
                    Some(_) => Some(|_, _| Box::new(run_exact::<K>)),
                    None => None,
                }
            },
            takes_gain: K::TAKES_GAIN,
            reads_half: K::READS_HALF,
            sensitivity: K::SENSITIVITY,
            run_ahead: K::RUN_AHEAD,
            sleep: K::SLEEP,
            wakes_on: K::WAKES_ON,
        })
    }
}
