//! Chooses the kernel for a chain of arithmetic.

use super::flatten::{Unit, Work};
use crate::dsp::BLOCK;
use crate::dsp::chain::{self, Operation};
use crate::dsp::crew::Desk;
use crate::dsp::passes;
use crate::dsp::vector::GROUP;
use crate::runtime::crews::{CrewRunner, Crews, crew_runner};
use crate::runtime::signal::{Runner, Task, runner};
use fearless_simd::{Level, Simd};

macro_rules! whole_runner {
    ($level:expr, $operations:expr) => {
        runner!($level, true, |simd, batch| for mut lane in batch {
            chain::run_whole::<_, GROUP>(simd, $operations, &mut lane);
        })
    };
}

macro_rules! passes_runner {
    ($level:expr, $vectors:expr, $operations:expr) => {
        runner!($level, false, |simd, batch| {
            let frames = batch.frames_read();
            for mut lane in batch {
                passes::run::<_, $vectors>(simd, $operations, &mut lane, frames);
            }
        })
    };
}

pub fn crew_runner_for(operations: Vec<Operation>, level: Level) -> CrewRunner {
    crew_runner!(level, |simd, desk, crews| {
        let mut done = 0;
        for crew in crews.all {
            if crew.has_half_in(crew.among(crews.awake))
                && passes::run_abreast(simd, &operations, desk, crew)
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
    chain::commonest!(compiled_in)
}
