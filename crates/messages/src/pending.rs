//! Many events that wait on one box's clock, each with a few atoms.

use santoor_runtime::prelude::*;
use std::collections::VecDeque;

/// Events that can wait before the queue has to grow.
const RESERVED_EVENTS: usize = 128;

/// One atom of an event. Those of one event lie side by side and share their `due`.
#[derive(Clone, Copy)]
pub struct QueuedAtom {
    due: Due,
    index: usize,
    atom: Atom,
}

state_fields!(QueuedAtom { due, index, atom });

pub struct PendingEvents {
    /// Soonest first.
    pub queue: StateCell<VecDeque<QueuedAtom>>,
    /// What a flush has still to send, newest last.
    flushing: StateCell<VecDeque<QueuedAtom>>,
}

impl PendingEvents {
    pub fn new(atoms_per_event: usize) -> Self {
        let room =
            || StateCell::new(VecDeque::with_capacity(RESERVED_EVENTS * atoms_per_event.min(16)));
        Self { queue: room(), flushing: room() }
    }

    pub fn add(&self, cx: &NodeContext, delay_ms: f32, atoms: impl ExactSizeIterator<Item = Atom>) {
        let due = cx.due_in_ms(delay_ms.into());
        let mut queue = self.queue.edit(cx);
        let place = match queue.back() {
            Some(last) if last.due > due => queue.partition_point(|queued| queued.due < due),
            _ => queue.len(),
        };
        let moved = place.min(queue.len() - place).saturating_mul(atoms.len());
        if cx.may_hold(queue.len() + atoms.len()) && cx.spend_on_moving(moved) {
            for (index, atom) in atoms.enumerate() {
                queue.insert(place + index, QueuedAtom { due, index, atom });
            }
            set_clock_to_first(cx, &queue);
        }
    }

    /// Sends the event that the clock was set for.
    pub fn send_due(&self, cx: &mut MessageContext, send: impl Fn(&mut MessageContext, &[Atom])) {
        let mut atoms = cx.list();
        {
            let mut queue = self.queue.edit(cx);
            let Some(&QueuedAtom { due, .. }) = queue.front() else { return };
            while let Some(queued) = queue.pop_front_if(|queued| queued.due == due) {
                atoms.push(queued.atom);
            }
            set_clock_to_first(cx, &queue);
        }
        send(cx, &atoms);
    }

    /// Sends all events now. As in Pd the newest goes first, even one that is added meanwhile.
    pub fn flush(&self, cx: &mut MessageContext, send: impl Fn(&mut MessageContext, &[Atom])) {
        let mut atoms = cx.list();
        while self.take_newest(cx, &mut atoms) {
            send(cx, &atoms);
        }
    }

    fn take_newest(&self, cx: &NodeContext, atoms: &mut Vec<Atom>) -> bool {
        let (mut queue, mut flushing) = (self.queue.edit(cx), self.flushing.edit(cx));
        queue.make_contiguous().sort_unstable_by_key(|queued| (queued.due.ticket(), queued.index));
        flushing.append(&mut queue);
        cx.stop_clock();
        let Some(last) = flushing.back().filter(|_| cx.spend(1)) else {
            flushing.clear();
            return false;
        };
        let start = flushing.len() - 1 - last.index;
        atoms.clear();
        atoms.extend(flushing.drain(start..).map(|queued| queued.atom));
        true
    }

    pub fn clear(&self, cx: &NodeContext) {
        self.queue.edit(cx).clear();
        self.flushing.edit(cx).clear();
        cx.stop_clock();
    }
}

fn set_clock_to_first(cx: &NodeContext, queue: &VecDeque<QueuedAtom>) {
    if let Some(first) = queue.front() {
        cx.set_clock(first.due);
    }
}
