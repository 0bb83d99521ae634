//! Adds up the signals that meet at one inlet, in order, which fixes the rounding.

use crate::dsp::vector::*;
use crate::runtime::signal::{Batch, Kernel};

pub struct Sum;

impl Kernel for Sum {
    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for mut lane in batch {
            let count = lane.input_count();
            if let Some(total) = (0..count).map(|index| lane.input(index).constant()).sum() {
                lane.output(0).set_constant(total);
                continue;
            }
            let mut is_first = true;
            for index in 0..count {
                let input = lane.input(index);
                if input.is_silent() {
                    continue;
                }
                let sums = lane.output(0).chunks();
                if std::mem::take(&mut is_first) {
                    copy(simd, input.chunks(), sums);
                } else {
                    accumulate(simd, input.chunks(), sums);
                }
            }
        }
    }
}
