//! Chooses the kernel for a chain of arithmetic.

use crate::dsp::BLOCK;
use crate::dsp::chain::{self, Operation};
use crate::dsp::vector::{GROUP, align_stack};
use crate::runtime::signal::Task;
use fearless_simd::dispatch;

pub type Runner = fn(&mut Task, &[Operation]);

macro_rules! runner {
    ($usual:literal, $run:ident, $vectors:expr, |$given:pat_param| $operations:expr) => {
        |task, $given| {
            dispatch!(task.world.setup.simd, simd => {
                align_stack();
                for mut lane in task.batch::<$usual>() {
                    chain::$run::<_, $vectors>(simd, $operations, &mut lane);
                }
            })
        }
    };
}

pub fn runner(operations: &[Operation], frames: usize) -> Runner {
    use Operation::{Add, Cosine, Max, Min, Multiply, Subtract, SubtractFrom};
    // The commonest chains are compiled in, which halves the cost of such short ones. A debug build
    // would take too long over all of them.
    macro_rules! compiled_in {
        ($([$($operation:ident),+]),+) => {
            match operations {
                _ if frames < BLOCK => runner!(false, run, 1, |given| given),
                _ if frames > BLOCK => runner!(false, run, GROUP, |given| given),
                [Multiply, Add] => runner!(true, run_whole, GROUP, |_| &[Multiply, Add]),
                $([$($operation),+] if !cfg!(debug_assertions) => {
                    runner!(true, run_whole, GROUP, |_| &[$($operation),+])
                })+
                _ => runner!(true, run_whole, GROUP, |given| given),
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
