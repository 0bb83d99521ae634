//! Chooses the kernel for a chain of arithmetic.

use crate::flatten::{Unit, Work};
use fearless_simd::{Level, Simd};
use santoor_dsp::BLOCK;
use santoor_dsp::vector::GROUP;
use santoor_exec::fused::in_passes;
use santoor_exec::fused::in_registers::{self, Operation};
use santoor_exec::voice_group::Desk;
use santoor_runtime::across_voices::{CrewRunner, Crews, crew_runner};
use santoor_runtime::signal::{Runner, Task, runner};

macro_rules! whole_runner {
    ($level:expr, $operations:expr) => {
        runner!($level, true, |simd, batch| for mut lane in batch {
            in_registers::run_whole::<_, GROUP>(simd, $operations, &mut lane);
        })
    };
}

macro_rules! passes_runner {
    ($level:expr, $vectors:expr, $operations:expr) => {
        runner!($level, false, |simd, batch| {
            let frames = batch.frames_read();
            for mut lane in batch {
                in_passes::run::<_, $vectors>(simd, $operations, &mut lane, frames);
            }
        })
    };
}

pub fn crew_runner_for(operations: Vec<Operation>, level: Level) -> CrewRunner {
    crew_runner!(level, |simd, desk, crews| {
        let mut done = 0;
        for crew in crews.all {
            if crew.has_half_in(crew.among(crews.awake))
                && in_passes::run_abreast(simd, &operations, desk, crew)
            {
                done |= crew.nodes(!0);
            }
        }
        done
    })
}

/// Which units have only the lower half of their results read, as that of a real spectrum is.
pub fn halved(units: &[Unit]) -> Vec<bool> {
    let mut is_halved = vec![true; units.len()];
    for (index, unit) in units.iter().enumerate().rev() {
        let reads_half = match unit.work {
            Work::Chain(_) => is_halved[index],
            Work::Node(call) => call.reads_half,
            Work::Reblocked(_) => false,
        };
        unit.makers().for_each(|maker| is_halved[maker] &= reads_half);
    }
    is_halved
}

pub fn runner_for(operations: Vec<Operation>, level: Level, frames: usize) -> Runner {
    use Operation::*;
    // The commonest chains are compiled in, which halves the cost of such short ones. A debug build
    // would take too long over all of them, and so keeps one for the tests to run.
    macro_rules! compiled_in {
        ($([$($operation:ident),+]),+) => {
            match operations[..] {
                _ if frames < BLOCK => passes_runner!(level, 1, &operations),
                _ if frames > BLOCK => passes_runner!(level, GROUP, &operations),
                [Multiply, Add] if cfg!(debug_assertions) => whole_runner!(level, &[Multiply, Add]),
                [Cosine] if !cfg!(debug_assertions) => whole_runner!(level, &[Cosine]),
                $([$($operation),+] if !cfg!(debug_assertions) => {
                    whole_runner!(level, &[$($operation),+])
                })+
                _ => whole_runner!(level, &operations),
            }
        };
    }
    in_registers::commonest!(compiled_in)
}
