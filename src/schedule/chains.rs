//! Chooses the kernel for a chain of arithmetic.

use crate::dsp::BLOCK;
use crate::dsp::chain::{self, Operation};
use crate::dsp::vector::GROUP;
use crate::runtime::signal::{Runner, Task, runner};
use fearless_simd::{Level, Simd};

macro_rules! chain_runner {
    ($level:expr, $usual:literal, $run:ident, $vectors:expr, $operations:expr) => {
        runner!($level, $usual, |simd, batch| for mut lane in batch {
            chain::$run::<_, $vectors>(simd, $operations, &mut lane);
        })
    };
}

pub fn runner_for(operations: Vec<Operation>, level: Level, frames: usize) -> Runner {
    use Operation::{Add, Cosine, Max, Min, Multiply, Subtract, SubtractFrom};
    // The commonest chains are compiled in, which halves the cost of such short ones. A debug build
    // would take too long over all of them, and so keeps one for the tests to run.
    macro_rules! compiled_in {
        ($([$($operation:ident),+]),+) => {
            match operations[..] {
                _ if frames < BLOCK => chain_runner!(level, false, run, 1, &operations),
                _ if frames > BLOCK => chain_runner!(level, false, run, GROUP, &operations),
                [Multiply, Add] => chain_runner!(level, true, run_whole, GROUP, &[Multiply, Add]),
                $([$($operation),+] if !cfg!(debug_assertions) => {
                    chain_runner!(level, true, run_whole, GROUP, &[$($operation),+])
                })+
                _ => chain_runner!(level, true, run_whole, GROUP, &operations),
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
