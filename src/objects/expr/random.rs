//! The series behind `random()`: that of `rand()` in the GNU C library, unseeded, as Pd gets it.

use crate::atom::number::truncate;
use std::cell::Cell;

const LONG_LAG: usize = 31;
const SHORT_LAG: usize = 3;

/// Each term is the sum of those 31 and 3 places before it. A patch has one series for all boxes.
pub struct RandomSeries {
    terms: [Cell<u32>; LONG_LAG],
    oldest: Cell<usize>,
}

impl Default for RandomSeries {
    fn default() -> Self {
        let mut seed = 1_u64;
        let terms = std::array::from_fn(|_| {
            let next = seed * 16_807 % 2_147_483_647;
            Cell::new(std::mem::replace(&mut seed, next) as u32)
        });
        let series = Self { terms, oldest: Cell::new(SHORT_LAG) };
        for _ in 0..10 * LONG_LAG {
            series.next();
        }
        series
    }
}

impl RandomSeries {
    fn next(&self) -> u32 {
        let at = self.oldest.replace((self.oldest.get() + 1) % LONG_LAG);
        let recent = self.terms[(at + LONG_LAG - SHORT_LAG) % LONG_LAG].get();
        self.terms[at].set(self.terms[at].get().wrapping_add(recent));
        self.terms[at].get() >> 1
    }

    /// A whole number from `start` up to but not including `end`. Pd uses only 15 bits.
    pub fn between(&self, start: f32, end: f32) -> i32 {
        let fraction = f64::from(self.next() & 0x7fff) / 32_768.0;
        let (start, end) = (truncate(start), truncate(end));
        start.wrapping_add((f64::from(end.wrapping_sub(start)) * fraction) as i32)
    }
}
