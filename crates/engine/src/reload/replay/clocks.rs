//! What a message that is sent again does to a `[metro]`, `[delay]` or `[pipe]`.
//!
//! The message is old, so a wait that it begins is over already. Otherwise a trigger would open an envelope and leave
//! out the delayed message that closes it.

use super::state::{Replay, Waits};
use santoor_patch::atom::{Message, Symbol};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Interceptor, Serial, World};
use std::cell::Cell;
use std::cmp::Reverse;

impl Replay {
    /// One that runs keeps its phase, unless its period is now shorter than the wait.
    pub(super) fn switch(&self, cx: NodeContext, message: Message<'_>) {
        let before = cx.clock();
        self.is_muted.set(true);
        cx.node.receive(cx.world, 0, message);
        self.is_muted.set(false);
        if let Some(after) = cx.clock() {
            let first = before.unwrap_or_else(|| cx.due_at(self.start));
            cx.set_clock(if first.time <= after.time { first } else { after });
        }
    }

    /// One that is waiting, or has sent since, needs no message.
    pub(super) fn start_timer(&self, cx: NodeContext, message: Message<'_>) {
        let last = cx.node.last_sent(0).map(Cell::get).unwrap_or_default();
        if matches!(message, Message::Other(..)) {
            cx.node.receive(cx.world, 0, message);
        } else if cx.clock().is_none() && last.serial.cascade() <= self.serial.get().cascade() {
            cx.node.receive(cx.world, 0, message);
            self.note_wait(cx, self.serial.get());
        }
    }

    /// A `[delay]` that comes round to itself is left running, since it keeps time as a metronome does.
    pub(super) fn note_wait(&self, cx: NodeContext, serial: Serial) {
        let Waits { queue, now, round, rounds } = &self.waits;
        if let Some(due) = cx.clock()
            && rounds.get(&cx.node.id).is_some_and(|last| last.replace(round.get()) != round.get())
        {
            let end = now.get().saturating_add((1000.0 * due.time.ms_since(cx.now())) as u64);
            queue.borrow_mut().push(Reverse((end, serial, cx.node.id)));
        }
    }

    pub(super) fn end_waits(&self, world: &World) {
        let pop = || self.waits.queue.borrow_mut().pop();
        while let Some(Reverse((end, serial, id))) = pop() {
            let Some(cx) = world.node(id).map(|node| NodeContext { world, node }) else { continue };
            self.waits.now.set(end);
            self.serial.set(serial);
            if cx.node.object().is_some_and(|it| it.class().names[0] == "pipe") {
                cx.node.receive(world, 0, Message::Other(Symbol::of("flush"), &[]));
            } else if cx.clock().is_some() {
                cx.stop_clock();
                self.send(cx, 0, Message::Bang);
            }
        }
        self.waits.now.set(0);
        self.waits.round.update(|round| round + 1);
    }
}
