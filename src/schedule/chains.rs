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

macro_rules! chain_runner {
    ($level:expr, $usual:literal, $($run:ident)::+, $vectors:expr, $operations:expr $(, $groups:expr)?) => {
        runner!($level, $usual, |simd, batch| for mut lane in batch {
            $($run)::+::<_, $vectors>(simd, $operations, &mut lane $(, $groups)?);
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

/// Which units are chains of whose result only the lower half is read, as that of a real spectrum is.
pub fn halved(units: &[Unit]) -> Vec<bool> {
    let mut is_halved =
        Vec::from_iter(units.iter().map(|unit| matches!(unit.work, Work::Chain(_))));
    for (index, unit) in units.iter().enumerate().rev() {
        let reads_half =
            is_halved[index] || matches!(unit.work, Work::Node(call) if call.reads_half);
        unit.makers().for_each(|maker| is_halved[maker] &= reads_half);
    }
    is_halved
}

pub fn runner_for(
    operations: Vec<Operation>,
    level: Level,
    frames: usize,
    is_halved: bool,
) -> Runner {
    // The middle bin is read too.
    let groups = if is_halved { frames / 2 / BLOCK + 1 } else { usize::MAX };
    use Operation::{Add, Cosine, Max, Min, Multiply, Subtract, SubtractFrom};
    // The commonest chains are compiled in, which halves the cost of such short ones. A debug build
    // would take too long over all of them, and so keeps one for the tests to run.
    macro_rules! compiled_in {
        ($([$($operation:ident),+]),+) => {
            match operations[..] {
                _ if frames < BLOCK => chain_runner!(level, false, passes::run, 1, &operations, usize::MAX),
                _ if frames > BLOCK => chain_runner!(level, false, passes::run, GROUP, &operations, groups),
                [Multiply, Add] => chain_runner!(level, true, chain::run_whole, GROUP, &[Multiply, Add]),
                $([$($operation),+] if !cfg!(debug_assertions) => {
                    chain_runner!(level, true, chain::run_whole, GROUP, &[$($operation),+])
                })+
                _ => chain_runner!(level, true, chain::run_whole, GROUP, &operations),
            }
        };
    }
    compiled_in!(
        [Add],
        [Subtract],
        [Multiply],
        [Cosine],
        [Add, Add],
        [Add, Multiply],
        [Add, Subtract],
        [Subtract, Multiply],
        [Multiply, Subtract],
        [Multiply, SubtractFrom],
        [Multiply, Multiply],
        [Max, Min],
        [Add, Add, Add],
        [Add, Add, Multiply],
        [Add, Multiply, Add],
        [Add, Multiply, Multiply],
        [Multiply, Add, Add],
        [Multiply, Add, Multiply],
        [Multiply, Multiply, Add],
        [Multiply, Multiply, Multiply],
        [Multiply, Max, Min]
    )
}
