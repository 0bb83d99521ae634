//! Chooses the kernel for a chain of arithmetic.

use crate::graph::{Unit, Work};
use fearless_simd::{Level, Simd};
use santoor_dsp::BLOCK;
use santoor_dsp::vector::{GROUP, is_specialised};
use santoor_exec::fused::{Operation, in_passes, in_registers, specialised_sequences};
use santoor_exec::voice_group::PlanBuffers;
use santoor_runtime::signal::{GroupRunner, GroupTask, Runner};
use santoor_runtime::{group_runner, runner};

macro_rules! whole_runner {
    ($simd:ident, $operations:expr) => {
        runner!($simd, true, |batch| for mut lane in batch {
            in_registers::run_whole::<_, GROUP>($simd, $operations, &mut lane);
        })
    };
}

macro_rules! passes_runner {
    ($simd:ident, $vectors:expr, $operations:expr) => {
        runner!($simd, false, |batch| {
            let frames = batch.frames_read();
            for mut lane in batch {
                in_passes::run::<_, $vectors>($simd, $operations, &mut lane, frames);
            }
        })
    };
}

pub fn group_runner_for(operations: Vec<Operation>, level: Level) -> GroupRunner {
    group_runner!(level, |simd, buffers, groups| {
        let mut done = 0;
        for group in groups.all {
            if group.has_half_in(group.lanes_of(groups.awake))
                && in_passes::run_across_voices(simd, &operations, buffers, group)
            {
                done |= group.nodes(!0);
            }
        }
        done
    })
}

/// Which units have only the lower half of their results read, as that of a real spectrum is.
pub fn half_spectrum(units: &[Unit]) -> Vec<bool> {
    let mut is_half_spectrum = vec![true; units.len()];
    for (index, unit) in units.iter().enumerate().rev() {
        let reads_half = match unit.work {
            Work::Fused(_) => is_half_spectrum[index],
            Work::Node(call) => call.reads_half,
            Work::Reblocked(_) | Work::Loop(_) => false,
        };
        unit.producers().for_each(|producer| is_half_spectrum[producer] &= reads_half);
    }
    is_half_spectrum
}

pub fn runner_for(operations: Vec<Operation>, level: Level, frames: usize) -> Runner {
    santoor_dsp::dispatch!(level, simd => runner_on(simd, operations, frames))
}

fn runner_on<S: Simd>(simd: S, operations: Vec<Operation>, frames: usize) -> Runner {
    match frames {
        ..BLOCK => passes_runner!(simd, 1, &operations),
        BLOCK => {
            let specialised =
                if const { is_specialised::<S>() } { specialised(simd, &operations) } else { None };
            specialised.unwrap_or_else(|| whole_runner!(simd, &operations))
        }
        _ => passes_runner!(simd, GROUP, &operations),
    }
}

/// The commonest chains are compiled in, which halves the cost of such short ones.
fn specialised<S: Simd>(simd: S, operations: &[Operation]) -> Option<Runner> {
    use Operation::*;
    macro_rules! compiled_in {
        ($([$($operation:ident),+]),+) => {
            match operations {
                [Cosine] => Some(whole_runner!(simd, &[Cosine])),
                $([$($operation),+] => Some(whole_runner!(simd, &[$($operation),+])),)+
                _ => None,
            }
        };
    }
    specialised_sequences!(compiled_in)
}
