//! The series behind `random()`: that of `rand()` in the GNU C library, unseeded, as Pd gets it.

use santoor_patch::atom::number::truncate;
use santoor_runtime::prelude::*;

const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

/// Each term is the sum of those 31 and 3 places before it. A patch has one series for all boxes.
pub type RandomSeries = StateCell<Series>;

pub struct Series {
    terms: [u32; LONG_LAG],
    oldest: usize,
}

state_fields!(Series { terms, oldest });

impl Default for Series {
    fn default() -> Self {
        let mut seed = 1_u64;
        let terms = std::array::from_fn(|_| {
            let next = seed * 16_807 % 2_147_483_647;
            std::mem::replace(&mut seed, next) as u32
        });
        let mut series = Self { terms, oldest: SHORT_LAG };
        for _ in 0..10 * LONG_LAG {
            series.next();
        }
        series
    }
}

impl Series {
    fn next(&mut self) -> u32 {
        let at = self.oldest;
        self.oldest = (at + 1) % LONG_LAG;
        let recent = self.terms[(at + LONG_LAG - SHORT_LAG) % LONG_LAG];
        self.terms[at] = self.terms[at].wrapping_add(recent);
        self.terms[at] >> 1
    }

    /// A whole number from `start` up to but not including `end`. Pd uses only 15 bits.
    pub fn between(&mut self, start: f32, end: f32) -> i32 {
        let fraction = f64::from(self.next() & 0x7fff) / 32_768.0;
        let (start, end) = (truncate(start), truncate(end));
        start.wrapping_add((f64::from(end.wrapping_sub(start)) * fraction) as i32)
    }
}
