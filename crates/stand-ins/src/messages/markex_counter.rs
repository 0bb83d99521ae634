//! The `[counter]` of markex, which was once a part of Gem.

use santoor_runtime::prelude::*;

pub struct MarkexCounter {
    count: Cell<f32>,
    /// 1 or -1.
    step: Cell<f32>,
    turns_round: Cell<bool>,
    low: Cell<f32>,
    high: Cell<f32>,
}

class! {
    /// Counts bangs, as markex's does: from 1 to 10, to HIGH with `[markex/counter HIGH]`, or `[markex/counter LOW HIGH DIRECTION]`.
    /// A plain `[counter]` is this one in a patch that declares markex and not cyclone.
    MarkexCounter as "markex/counter" {
        new(low: Option<f32>, high: Option<f32>, direction: f32 = 1.0);
        inlets {
            /// Counts.
            next {
                /// Sends the next number.
                bang() => next,
                /// Sends the first number.
                reset() => reset,
                /// Makes the first number the next.
                clear() => clear,
            }
            /// The direction.
            direction {
                /// 1 for up, 2 for down, 3 for up and down.
                float(direction: f32) => set_direction,
            }
            /// The lowest number.
            low {
                /// Sets it.
                float(low: f32) => low.set,
            }
            /// The highest number.
            high {
                /// Sets it.
                float(high: f32) => high.set,
            }
        }
        outlets {
            /// The number.
            count,
            /// A bang after the last number of a round.
            end,
        }
        state { count, step, turns_round, low, high }
    }
}

impl MarkexCounter {
    fn new(_: &mut BuildContext, low: Option<f32>, high: Option<f32>, direction: f32) -> Self {
        let range = low.zip(high).or(low.map(|high| (1.0, high)));
        let (low, high) = range.filter(|range| *range != (0.0, 0.0)).unwrap_or((1.0, 10.0));
        Self {
            count: Cell::new(0.0),
            step: Cell::new(if direction == 2.0 { -1.0 } else { 1.0 }),
            turns_round: Cell::new(direction == 3.0),
            low: Cell::new(low),
            high: Cell::new(high),
        }
    }

    fn set_direction(&self, cx: &mut MessageContext, direction: f32) {
        match direction as i32 {
            3 if self.turns_round.get() => {}
            1 | 3 => self.step.set(1.0),
            2 => self.step.set(-1.0),
            _ => return cx.error("the direction must be 1, 2 or 3"),
        }
        self.turns_round.set(direction as i32 == 3);
    }

    /// Where a round starts and ends.
    fn ends(&self) -> (f32, f32) {
        let (low, high) = (self.low.get().trunc(), self.high.get().trunc());
        if self.step.get() > 0.0 { (low, high) } else { (high, low) }
    }

    fn next(&self, cx: &mut MessageContext) {
        let ((first, last), step) = (self.ends(), self.step.get());
        let count = self.count.get() + step;
        let is_past = (count - last) * step > 0.0;
        let (count, is_last) = if is_past && self.turns_round.get() {
            self.step.set(-step);
            (last - step, false)
        } else {
            let count = if is_past || (count - first) * step < 0.0 { first } else { count };
            (count, count == last)
        };
        self.count.set(count);
        cx.send_float(0, count);
        if is_last {
            cx.send_bang(1);
        }
    }

    fn reset(&self, cx: &mut MessageContext) {
        self.count.set(self.ends().0);
        cx.send_float(0, self.count.get());
    }

    fn clear(&self, _: &mut MessageContext) {
        self.count.set(self.ends().0 - self.step.get());
    }
}
