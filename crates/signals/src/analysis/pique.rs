//! `[pique]`: the peaks of a spectrum that lies in two arrays.

use super::window::{Peak, find_peaks, triples};
use num_complex::Complex32;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::table::Table;

#[derive(Default)]
pub struct Pique {
    bins: StateCell<Vec<Complex32>>,
    peaks: StateCell<Vec<Peak>>,
}

class! {
    /// Finds the strongest partials in the output of an `[rfft~]` that had no window.
    Pique as "pique" {
        new();
        inlets {
            /// The spectrum.
            spectrum {
                /// Gives its peaks.
                list(points: f32, real: Symbol, imaginary: Symbol, count: f32) => analyse,
                /// Belongs to Pd's method, and does nothing.
                errthresh() => ignore,
            }
        }
        outlets {
            /// For each, its index, Hz, amplitude, cosine and sine.
            peak,
        }
    }
}

impl Pique {
    fn new(_: &mut BuildContext) -> Self {
        Self::default()
    }

    fn ignore(&self, _: &mut MessageContext) {}

    fn analyse(
        &self,
        cx: &mut MessageContext,
        points: f32,
        real: Symbol,
        imaginary: Symbol,
        count: f32,
    ) {
        let [Some((_, real)), Some((_, imaginary))] =
            [real, imaginary].map(|name| Table::find(cx, name))
        else {
            return;
        };
        {
            let (real, imaginary, mut bins) =
                (real.samples.read(cx), imaginary.samples.read(cx), self.bins.edit(cx));
            // A Hann window, as a sum of neighbouring bins.
            let hann = |[left, middle, right]: [f32; 3]| (2.0 * middle - left - right) / points;
            let windowed = triples(&real)
                .zip(triples(&imaginary))
                .map(|(re, im)| Complex32::new(hann(re), hann(im)));
            bins.clear();
            bins.extend([Complex32::ZERO].into_iter().chain(windowed).take(points as usize / 2));
            let count = if cx.spend(bins.len()) { count as usize } else { 0 };
            find_peaks(&bins, cx.world.rate() / points, count, &mut self.peaks.edit(cx));
        }
        for index in 0.. {
            let Some(peak) = self.peaks.read(cx).get(index).copied() else { break };
            cx.send_list(0, &peak.atoms(index));
        }
    }
}
