//! `[pink~]`: Pd's white noise through Paul Kellett's refined pinking filter.

use santoor_dsp::vector::*;
use santoor_dsp::{BLOCK, noise};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Batch, Kernel, RunAhead};

pub const CLASSES: &[&Class] = &[Pink::CLASS];

/// One-pole filters in parallel. The first six are Kellett's, and the seventh is his direct path.
const POLES: [f32; 8] = [0.99886, 0.99332, 0.969, 0.8665, 0.55, -0.7616, 0.0, 0.0];
const GAINS: [f32; 8] =
    [0.055_517_9, 0.075_075_9, 0.153_852, 0.310_485_6, 0.532_952_2, -0.016_898, 0.5362, 0.0];
/// Of the white sample before.
const DELAYED_GAIN: f32 = 0.115_926;
const LEVEL: f32 = 0.105;

struct Pink {
    seed: Cell<u32>,
    filters: Cell<[f32; 8]>,
    last_white: Cell<f32>,
}

class! {
    /// Pink noise, which has the same power in each octave. Each box has its own seed, from the order in which they were made.
    Pink as "pink~" | "cyclone/pink~" {
        new();
        inlets {
            /// Takes nothing.
            unused {}
        }
        outlets {
            /// The noise, at about -15 dB.
            out: Signal,
        }
        state { seed, filters, last_white }
        hooks { signal: Kernel }
    }
}

/// How many have been made.
#[derive(Default)]
struct Count(Cell<u32>);

impl Pink {
    fn new(cx: &mut BuildContext) -> Self {
        let Count(count) = cx.singleton();
        count.set(count.get().wrapping_add(1));
        // The original has the seeds of `[noise~]`, and its own count.
        let seed = 1319_u32.wrapping_pow(count.get()).wrapping_mul(307);
        Self { seed: seed.into(), filters: Cell::default(), last_white: Cell::default() }
    }
}

impl Kernel for Pink {
    const RUN_AHEAD: RunAhead = RunAhead::Always;

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let frames = batch.format.frames;
        for (this, _, mut lane) in batch.objects::<Self>() {
            this.seed.set(noise::fill(simd, this.seed.get(), lane.output(0).chunks(), frames));
            let (mut filters, mut last_white) = (this.filters.get(), this.last_white.get());
            for block in lane.output(0).samples().chunks_mut(BLOCK) {
                // The sums have a loop of their own, so that both loops can work on whole vectors.
                let mut history = [[0.0; 8]; BLOCK];
                for (white, kept) in block.iter().zip(&mut history) {
                    for index in 0..filters.len() {
                        filters[index] = filters[index] * POLES[index] + white * GAINS[index];
                    }
                    *kept = filters;
                }
                for (sample, filters) in block.iter_mut().zip(&history) {
                    let delayed = std::mem::replace(&mut last_white, *sample) * DELAYED_GAIN;
                    *sample = filters[..7].iter().fold(delayed, |sum, part| sum + part) * LEVEL;
                }
            }
            this.filters.set(filters);
            this.last_white.set(last_white);
        }
    }
}
