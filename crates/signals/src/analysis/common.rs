//! What the classes that analyse a signal share: their flags and their kernel.

use santoor_runtime::prelude::*;

/// The number after a flag.
pub fn flag_value(arguments: &[Atom], flag: &str) -> Option<f32> {
    arguments.windows(2).find(|pair| pair[0] == Symbol::of(flag).into())?[1].float()
}

/// The kernel of a class with an `analysis` window, whose `tick` hook analyses it.
macro_rules! analysis_kernel {
    ($($type:ident),+) => {$(
        impl PlainKernel for $type {
            fn prepare(&self, cx: &mut PrepareContext) {
                self.analysis.edit(cx).rate = cx.format.rate;
            }

            fn process(&self, cx: &NodeContext, buffers: &mut Buffers) {
                if self.analysis.edit(cx).push(buffers.input(0)) {
                    cx.defer_tick();
                }
            }
        }
    )+};
}

pub(super) use analysis_kernel;
