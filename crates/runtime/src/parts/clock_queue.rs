//! A priority queue that takes constant time for clocks that are set in the order in which they are due, as those
//! of like `[line]`, `[metro]` and `[delay]` boxes are. The others go to a heap.

use crate::id::NodeId;
use crate::time::{Due, Time};
use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};

/// A [`Due`] as two integers in the same order, which compare without a branch.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Entry {
    time: i64,
    ticket: u64,
    node: NodeId,
}

/// Turns the bits of an f64 into an integer in its total order, and back.
#[inline(always)]
fn flip_if_negative(bits: i64) -> i64 {
    bits ^ (bits >> 63 & i64::MAX)
}

impl Entry {
    #[inline(always)]
    fn new(due: Due, node: NodeId) -> Self {
        Self { time: flip_if_negative(due.time.0.to_bits() as i64), ticket: due.ticket, node }
    }

    #[inline(always)]
    fn due(self) -> Due {
        Due { time: Time(f64::from_bits(flip_if_negative(self.time) as u64)), ticket: self.ticket }
    }

    #[inline(always)]
    fn key(self) -> i128 {
        i128::from(self.time) << 64 | i128::from(self.ticket)
    }
}

/// The earlier is the greater, since a heap gives its greatest.
impl Ord for Entry {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        if self.key() == other.key() {
            other.node.cmp(&self.node)
        } else if self.key() < other.key() {
            Ordering::Greater
        } else {
            Ordering::Less
        }
    }
}

impl PartialOrd for Entry {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Default)]
pub struct ClockQueue {
    /// Earliest first.
    in_order: VecDeque<Entry>,
    others: BinaryHeap<Entry>,
}

impl ClockQueue {
    pub fn reserve(&mut self, entries: usize) {
        self.in_order.reserve(entries);
        self.others.reserve(entries);
    }

    /// A full queue drops the entries that are not current, so that it need not grow.
    #[inline(always)]
    pub fn push(&mut self, due: Due, node: NodeId, is_current: impl Fn(Due, NodeId) -> bool) {
        let entry = Entry::new(due, node);
        if self.fits_in_order(entry) {
            self.in_order.push_back(entry);
        } else {
            self.push_out_of_order(entry, &is_current);
        }
    }

    #[inline(always)]
    fn fits_in_order(&self, entry: Entry) -> bool {
        self.in_order.len() < self.in_order.capacity()
            && self.in_order.back().is_none_or(|last| last.key() < entry.key())
    }

    #[inline(never)]
    fn push_out_of_order(&mut self, entry: Entry, is_current: &dyn Fn(Due, NodeId) -> bool) {
        if self.others.capacity() - self.others.len() < 2 {
            self.others.retain(|entry| is_current(entry.due(), entry.node));
        }
        // The last one goes too, or one distant clock would keep all others out of the line.
        if let Some(last) = self.in_order.pop_back() {
            self.others.push(last);
        }
        if self.fits_in_order(entry) {
            self.in_order.push_back(entry)
        } else {
            self.others.push(entry)
        }
    }

    #[inline]
    pub fn has_any_by(&self, time: Time) -> bool {
        let is_due = |entry: &Entry| entry.due().time <= time;
        self.in_order.front().is_some_and(is_due) || self.others.peek().is_some_and(is_due)
    }

    #[inline(always)]
    pub fn pop_before(&mut self, limit: Due) -> Option<(Due, NodeId)> {
        let limit = Entry::new(limit, NodeId(0)).key();
        let entry = match (self.in_order.front(), self.others.peek()) {
            (Some(first), other) if other.is_none_or(|other| first > other) => {
                (first.key() < limit).then(|| self.in_order.pop_front())
            }
            (_, other) => (other?.key() < limit).then(|| self.others.pop()),
        }??;
        Some((entry.due(), entry.node))
    }

    pub fn refill(&mut self, clocks: impl Iterator<Item = (Due, NodeId)>) {
        self.in_order.clear();
        self.others.clear();
        self.others.extend(clocks.map(|(due, node)| Entry::new(due, node)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clocks_come_out_in_order_however_they_are_set() {
        let (mut queue, mut expected, mut random) = (ClockQueue::default(), Vec::new(), 1_u32);
        queue.reserve(16);
        let mut now = -50.0;
        for ticket in 0..5000 {
            random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let wait = [1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 2.5, 40.0][random as usize >> 29];
            let entry = (Due { time: Time(now + wait), ticket }, NodeId(ticket as u32));
            queue.push(entry.0, entry.1, |_, _| true);
            expected.push(entry);
            if (random >> 8).is_multiple_of(8) {
                now += 0.5;
                let limit = Due::start_of(Time(now));
                expected.sort();
                let first = expected[0].0.time;
                assert!(queue.has_any_by(first) && !queue.has_any_by(Time(first.0.next_down())));
                let due = Vec::from_iter(expected.extract_if(.., |entry| entry.0 < limit));
                assert_eq!(Vec::from_iter(std::iter::from_fn(|| queue.pop_before(limit))), due);
            }
        }
    }

    #[test]
    fn a_clock_that_is_set_again_and_again_needs_no_more_room() {
        let mut queue = ClockQueue::default();
        queue.reserve(8);
        let room = (queue.in_order.capacity(), queue.others.capacity());
        for ticket in 0..1000 {
            let due = Due { time: Time(f64::from(ticket as u32 % 300)), ticket };
            queue.push(due, NodeId(1), |held, _| held == due);
        }
        assert_eq!((queue.in_order.capacity(), queue.others.capacity()), room);
    }
}
