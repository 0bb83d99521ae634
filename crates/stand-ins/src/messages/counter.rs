//! cyclone's `[counter]`.

use super::library::{numbers, split_attributes, unless_from};
use super::markex_counter::MarkexCounter;
use super::unsupported::NeedsWindow;
use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] =
    &[unless_from!(Counter, "markex" => MarkexCounter), MarkexCounter::CLASS];

/// Up to here, a float holds every whole number.
const DEFAULT_MAXIMUM: i64 = 1 << 24;

/// Held to 32 bits, so that no step can overflow.
fn whole(value: f32) -> i64 {
    (value as i32).into()
}

#[derive(Default)]
struct Counter {
    count: Cell<i64>,
    /// 1 or -1.
    step: Cell<i64>,
    turns_round: Cell<bool>,
    /// The ends of this round, and those that take their place when it is over.
    range: Cell<(i64, i64)>,
    next_range: Cell<(i64, i64)>,
    rounds: Cell<i64>,
    /// Whether the outlets for the minimum and the maximum owe a 0.
    flags: Cell<[bool; 2]>,
    has_counted: Cell<bool>,
    bangs_at_ends: Cell<bool>,
    is_ancient: Cell<bool>,
}

class! {
    /// Counts bangs, as cyclone's does: `[counter MAX]`, `[counter MIN MAX]` or `[counter DIRECTION MIN MAX]`.
    /// `@carryflag 1` and `@compatmode 1` may follow.
    Counter as "counter" | "cyclone/counter" {
        new(arguments: &[Atom]);
        inlets {
            /// Counts.
            next {
                /// Sends the next number.
                bang() => next,
                /// The same.
                float() => next,
                /// The same.
                next() => next,
                /// Takes one step up, whatever the direction.
                inc() => increase,
                /// Takes one step down.
                dec() => decrease,
                /// Sets the next number, if it is within the range.
                set(number: f32) => set,
                /// The same.
                goto(number: f32) => set,
                /// Sends this number now, if it is within the range.
                jam(number: f32) => jam,
                /// Sets the minimum, and sends it.
                min(number: f32) => restart_at,
                /// Sets the minimum of the next round.
                setmin(number: f32) => set_minimum,
                /// Sets the maximum.
                max(number: f32) => set_maximum,
                /// Counts up.
                up() => count_up,
                /// Counts down.
                down() => count_down,
                /// Turns round at each end.
                updown() => count_both_ways,
                /// Marks each end with a bang.
                carrybang() => mark_with_bangs,
                /// Marks each end with 1, and then 0.
                carryint() => mark_with_numbers,
                /// 1 for `carrybang`, 0 for `carryint`.
                carryflag(on: f32) => set_carry_flag,
                /// With 1, a number to the third or fourth inlet sets the minimum for good.
                compatmode(on: f32) => set_compatibility,
                /// Sets both of those.
                flags(carry_flag: f32, compatibility: f32 = 0.0) => set_flags,
                /// Needs Pd's window, and says so.
                state(message: Message) => needs_window,
            }
            /// The direction.
            direction {
                /// 0 for up, 1 for down, 2 for up and down.
                float(direction: f32) => set_direction,
                /// Reverses it.
                bang() => reverse,
            }
            /// The next number.
            set {
                /// Sets it. One outside the range widens that for one round.
                float(number: f32) => reach,
                /// Makes it the minimum.
                bang() => rewind,
            }
            /// The same, and sends it.
            jump {
                /// Sends this number.
                float(number: f32) => jump,
                /// Sends the minimum.
                bang() => jump_to_minimum,
            }
            /// The maximum.
            maximum {
                /// Sets it.
                float(number: f32) => set_maximum,
                /// Sends it.
                bang() => jump_to_maximum,
            }
        }
        outlets {
            /// The number.
            count,
            /// 1 at the minimum on the way down, and 0 after it.
            underflow,
            /// 1 at the maximum on the way up, and 0 after it.
            carry,
            /// How often it has reached the maximum.
            rounds,
        }
        state {
            count, step, turns_round, range, next_range, rounds, flags, has_counted, bangs_at_ends, is_ancient,
        }
    }
}

impl Counter {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (plain, [carry_flag, compatibility]) =
            split_attributes(cx, arguments, ["@carryflag", "@compatmode"])?;
        let ordered = |one: f32, other: f32| (whole(one.min(other)), whole(one.max(other)));
        let (direction, range) = match numbers(plain)?[..] {
            [] => (0.0, (0, DEFAULT_MAXIMUM)),
            [maximum] => (0.0, (0, whole(maximum))),
            [one, other] => (0.0, ordered(one, other)),
            [direction, one, other, ..] => (direction, ordered(one, other)),
        };
        let counter = Self { range: range.into(), next_range: range.into(), ..Self::default() };
        counter.bangs_at_ends.set(carry_flag.is_some_and(|on| on != 0.0));
        counter.is_ancient.set(compatibility.is_some_and(|on| on != 0.0));
        counter.turn(if whole(direction) == 1 { -1 } else { 1 }, whole(direction) == 2);
        Ok(counter)
    }

    /// Until it has counted, it waits just outside the end that it will start from.
    fn turn(&self, step: i64, turns_round: bool) {
        self.step.set(step);
        self.turns_round.set(turns_round);
        if !self.has_counted.get() {
            let (low, high) = self.range.get();
            self.count.set(if step > 0 { low } else { high } - step);
        }
    }

    fn set_direction(&self, cx: &mut MessageContext, direction: f32) {
        match whole(direction) {
            1 => self.count_down(cx),
            2 => self.count_both_ways(cx),
            _ => self.count_up(cx),
        }
    }

    fn count_up(&self, _: &mut MessageContext) {
        self.turn(1, false);
    }

    fn count_down(&self, _: &mut MessageContext) {
        self.turn(-1, false);
    }

    fn count_both_ways(&self, _: &mut MessageContext) {
        self.turn(self.step.get(), true);
    }

    fn reverse(&self, _: &mut MessageContext) {
        if self.turns_round.get() {
            self.step.update(|step| -step);
        } else {
            self.turn(-self.step.get(), false);
        }
    }

    fn next(&self, cx: &mut MessageContext) {
        let ((low, high), step) = (self.range.get(), self.step.get());
        let count = self.count.get() + step;
        let is_past = if step > 0 { count > high } else { count < low };
        if is_past && self.turns_round.get() {
            self.step.set(-step);
            let count = if step > 0 { (high - 1).max(low) } else { (low + 1).min(high) };
            self.arrive(cx, count, -step);
        } else {
            self.advance(cx, step);
        }
    }

    fn increase(&self, cx: &mut MessageContext) {
        self.advance(cx, 1);
    }

    fn decrease(&self, cx: &mut MessageContext) {
        self.advance(cx, -1);
    }

    /// Takes one step, and starts again past the end.
    fn advance(&self, cx: &mut MessageContext, step: i64) {
        let ((low, high), count) = (self.range.get(), self.count.get() + step);
        let is_turned_at_start = !self.has_counted.get() && step != self.step.get();
        let count = match step {
            1 if count > high || is_turned_at_start => low,
            -1 if count < low || is_turned_at_start => high,
            _ => count,
        };
        self.arrive(cx, count, step);
    }

    fn arrive(&self, cx: &mut MessageContext, count: i64, step: i64) {
        let (low, high) = self.range.get();
        self.count.set(count);
        self.has_counted.set(true);
        if step > 0 && count >= high {
            self.range.set(self.next_range.get());
            self.count_round(cx);
            self.raise_flag(cx, 1);
        } else if step < 0 && count <= low {
            self.range.set(self.next_range.get());
            self.raise_flag(cx, 0);
        } else {
            self.lower_flags(cx);
        }
        cx.send_float(0, count as f64);
    }

    fn count_round(&self, cx: &mut MessageContext) {
        self.rounds.update(|rounds| rounds + 1);
        cx.send_float(3, self.rounds.get() as f64);
    }

    fn raise_flag(&self, cx: &mut MessageContext, end: usize) {
        if self.bangs_at_ends.get() {
            return cx.send_bang(1 + end);
        }
        let mut flags = self.flags.get();
        flags[end] = true;
        self.flags.set(flags);
        cx.send_float(1 + end, 1);
    }

    fn lower_flags(&self, cx: &mut MessageContext) {
        let flags = self.flags.take();
        (0..2).rev().filter(|&end| flags[end]).for_each(|end| cx.send_float(1 + end, 0));
    }

    fn holds(&self, count: i64) -> bool {
        let (low, high) = self.range.get();
        (low..=high).contains(&count)
    }

    fn set_next(&self, count: i64) {
        self.count.set(count - self.step.get());
        self.has_counted.set(true);
    }

    fn set(&self, _: &mut MessageContext, number: f32) {
        if self.holds(whole(number)) {
            self.set_next(whole(number));
        }
    }

    fn jam(&self, cx: &mut MessageContext, number: f32) {
        if self.holds(whole(number)) {
            self.land(cx, whole(number));
        }
    }

    /// Sends a number without marking an end.
    fn land(&self, cx: &mut MessageContext, count: i64) {
        self.count.set(count);
        self.has_counted.set(true);
        if self.step.get() > 0 && count >= self.range.get().1 {
            self.count_round(cx);
        }
        self.lower_flags(cx);
        cx.send_float(0, count as f64);
    }

    fn move_minimum(&self, low: i64) {
        [&self.range, &self.next_range].iter().for_each(|it| it.update(|(_, high)| (low, high)));
    }

    fn restart_at(&self, cx: &mut MessageContext, number: f32) {
        self.move_minimum(whole(number));
        self.land(cx, whole(number));
    }

    fn set_minimum(&self, _: &mut MessageContext, number: f32) {
        self.next_range.update(|(_, high)| (whole(number), high));
    }

    fn set_maximum(&self, _: &mut MessageContext, number: f32) {
        let high = whole(number);
        [&self.range, &self.next_range].iter().for_each(|it| it.update(|(low, _)| (low, high)));
    }

    fn reach(&self, _: &mut MessageContext, number: f32) {
        let count = whole(number);
        if self.is_ancient.get() {
            self.move_minimum(count);
        } else {
            self.range.update(|(low, high)| (low.min(count), high.max(count)));
        }
        self.set_next(count);
    }

    fn rewind(&self, _: &mut MessageContext) {
        self.set_next(self.range.get().0);
    }

    fn jump(&self, cx: &mut MessageContext, number: f32) {
        if self.is_ancient.get() {
            return self.restart_at(cx, number);
        }
        self.reach(cx, number);
        self.next(cx);
    }

    fn jump_to_minimum(&self, cx: &mut MessageContext) {
        self.range.set(self.next_range.get());
        self.land(cx, self.range.get().0);
    }

    fn jump_to_maximum(&self, cx: &mut MessageContext) {
        self.arrive(cx, self.range.get().1, self.step.get());
    }

    fn mark_with_bangs(&self, _: &mut MessageContext) {
        self.bangs_at_ends.set(true);
    }

    fn mark_with_numbers(&self, _: &mut MessageContext) {
        self.bangs_at_ends.set(false);
    }

    fn set_carry_flag(&self, _: &mut MessageContext, on: f32) {
        self.bangs_at_ends.set(on != 0.0);
    }

    fn set_compatibility(&self, _: &mut MessageContext, on: f32) {
        self.is_ancient.set(on != 0.0);
    }

    fn set_flags(&self, cx: &mut MessageContext, carry_flag: f32, compatibility: f32) {
        self.set_carry_flag(cx, carry_flag);
        self.set_compatibility(cx, compatibility);
    }
}
