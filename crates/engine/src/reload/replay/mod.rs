//! Sends the last message of each new wire, and of each wire into an edited box, again.
//!
//! It goes on through arithmetic and routing, and ends where it has set a value. It never reaches an inlet where it
//! would be an event, nor one that has had a later message.

mod clocks;
mod guards;
mod state;

pub(super) use state::Replay;

use super::history::History;
use super::message_graph::{Edge, UNWIRED, Vertex};
use super::roles::Kind;
use crate::recent_input;
use guards::{is_cold, is_setting};
use santoor_patch::atom::{Message, Symbol};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Content, Interceptor, LastSent, Node, Serial, World};
use state::MAX_TURNS;
use std::cell::Cell;
use std::cmp::Reverse;

/// After this many messages a block of sound is computed, though the replay is not over.
const MESSAGES_PER_BLOCK: usize = 10_000;
const MAX_MESSAGES: usize = 1 << 21;

impl Replay {
    /// Call it inside [`World::intercept`].
    pub fn run(&self, world: &World) {
        let History { graph, marks, replaced_at, disconnected, .. } = &self.history;
        let behind_cuts = disconnected.iter().flat_map(|&id| graph.incoming(Vertex::Box(id)));
        for at in self.edited_edges.iter().copied().chain(behind_cuts) {
            let to = graph.edges[at].to;
            let is_old = to.node().and_then(|id| marks.get(&id)).is_some_and(|it| !it.is_new);
            // What loadbang has sent to a cold inlet may have given way to running state.
            if self.history.record(world, at).serial.max(replaced_at[at].get()).was_played()
                || is_old && self.history.is_edited(to) && self.is_cold(world, at)
            {
                self.enqueue(world, at);
            }
        }
        let mut next_block = MESSAGES_PER_BLOCK;
        while let Some(at) = self.pop() {
            world.begin_call();
            self.resend(world, at);
            self.end_waits(world);
            if self.messages.get() > next_block {
                next_block = self.messages.get() + MESSAGES_PER_BLOCK;
                world.suspend();
            }
        }
    }

    /// Ends at once the waits that loadbang has begun in these boxes.
    pub fn skip_waits<'a>(&self, world: &World, timers: impl Iterator<Item = &'a Node>) {
        for node in timers {
            let starts = self
                .history
                .edges_into((node.id, 0))
                .map(|at| self.history.record(world, at).serial);
            self.note_wait(
                NodeContext { world, node },
                starts.filter(|it| !it.was_played()).max().unwrap_or_default(),
            );
        }
        self.end_waits(world);
    }

    /// Takes a ramp to its end at once.
    pub fn settle(&self, world: &World, node: &Node) {
        self.serial.set(Serial::NEVER);
        node.receive(world, 0, Message::Other(Symbol::of("stop"), &[]));
    }

    fn is_cold(&self, world: &World, at: usize) -> bool {
        let Edge { to, inlet, .. } = self.history.graph.edges[at];
        let (node, content) =
            (to.node().and_then(|id| world.node(id)), self.history.record(world, at).content());
        node.is_some_and(|node| is_cold(node, self.history.graph.role(node.id), inlet, content))
    }

    fn enqueue(&self, world: &World, at: usize) {
        let (serial, (is_waiting, turns)) =
            (self.history.record(world, at).serial, self.turns[at].get());
        if serial != Serial::NEVER && !is_waiting && turns < MAX_TURNS {
            self.turns[at].set((true, turns + 1));
            self.queue.borrow_mut().push(Reverse((!self.is_cold(world, at), serial, at)));
        }
    }

    fn pop(&self) -> Option<usize> {
        let mut queue = self.queue.borrow_mut();
        let mut edges = std::iter::from_fn(|| queue.pop()).map(|Reverse((.., at))| at);
        edges.find(|&at| self.turns[at].get().0)
    }

    fn resend(&self, world: &World, at: usize) {
        let sent = self.history.record(world, at);
        self.turns[at].update(|(_, turns)| (false, turns));
        self.serial.set(sent.serial);
        match sent.content() {
            Content::Number(value) => self.offer(world, at, Message::Float(value)),
            Content::Bang => self.offer(world, at, Message::Bang),
            Content::Data | Content::Selector(_) => self.have_sent_again(world, at, sent.serial),
        }
    }

    /// Only numbers are recorded, so any other message must come again from what made it.
    fn have_sent_again(&self, world: &World, at: usize, serial: Serial) {
        let (graph, from) = (&self.history.graph, self.history.graph.edges[at].from);
        let causes = graph.incoming(from).filter(|&cause| !self.is_cold(world, cause));
        let causes = causes.map(|cause| (self.history.record(world, cause).serial, cause));
        let cause =
            causes.filter(|(it, _)| it.cascade() == serial.cascade() && *it <= serial).max();
        match (from, cause) {
            (Vertex::Box(id), _) if graph.role(id).kind == Kind::Control => {
                world.node(id).inspect(|node| node.receive(world, 0, Message::Bang));
            }
            (Vertex::Box(id), Some((_, cause))) if graph.role(id).passes() => {
                self.enqueue(world, cause)
            }
            (Vertex::Box(_), _) => {}
            (Vertex::Name(_), Some((_, cause))) => self.enqueue(world, cause),
            (Vertex::Name(name), None) => {
                recent_input::recall(world, name, |came, message| {
                    (came.cascade() == serial.cascade()).then(|| self.offer(world, at, message))
                });
            }
        }
    }

    fn offer(&self, world: &World, at: usize, message: Message<'_>) {
        let (Edge { to, inlet, .. }, outer) = (self.history.graph.edges[at], self.serial.get());
        let own = self.history.record(world, at).serial;
        if own.cascade() <= outer.cascade() {
            self.turns[at].update(|(_, turns)| (false, turns));
        }
        self.serial.set(outer.max(self.history.replaced_at[at].get()));
        self.messages.update(|count| count + 1);
        match to {
            _ if self.messages.get() > MAX_MESSAGES => {}
            Vertex::Name(name) => self.offer_to_name(world, name, message),
            Vertex::Box(id) => world
                .node(id)
                .into_iter()
                .for_each(|node| self.deliver(world, node, inlet, message)),
        }
        self.serial.set(outer);
    }

    fn offer_to_name(&self, world: &World, name: Symbol, message: Message<'_>) {
        self.leave_by(self.history.name_record(name), message, || {
            self.history
                .graph
                .outgoing(Vertex::Name(name))
                .for_each(|at| self.offer(world, at, message));
        });
    }

    /// Renews the record of an outlet or a name, unless it has a later one, and has `offer` go on from there.
    fn leave_by(
        &self,
        record: Option<&Cell<LastSent>>,
        message: Message<'_>,
        offer: impl FnOnce(),
    ) {
        let outer = self.serial.get();
        if let Some(record) = record.filter(|it| it.get().serial.cascade() <= outer.cascade()) {
            self.serial.set(outer.max(record.get().serial));
            record.set(LastSent::new(self.serial.get(), Content::of(message)));
        }
        offer();
        self.serial.set(outer);
    }

    fn deliver(&self, world: &World, node: &Node, inlet: usize, message: Message<'_>) {
        let (role, content) = (self.history.graph.role(node.id), Content::of(message));
        if !self.may_deliver(world, node, inlet, content) {
            return;
        }
        self.has_reached_signals.update(|has| has || node.is_signal() || role.kind == Kind::Clone);
        let (cx, is_start) =
            (NodeContext { world, node }, inlet == 0 && !is_setting(role, content));
        match role.kind {
            Kind::Metronome if is_start => self.switch(cx, message),
            Kind::Timer if is_start => self.start_timer(cx, message),
            _ => node.receive(world, inlet, message),
        }
        // A later message to its first inlet was combined with this one.
        if role.kind == Kind::Function || role.kind == Kind::Router && inlet > 0 {
            let hot = self.history.edges_into((node.id, 0));
            let last = hot.map(|at| (self.history.record(world, at).serial, at)).max();
            let later =
                last.filter(|(serial, _)| serial.was_played() && *serial > self.serial.get());
            let is_bang = |at| self.history.record(world, at).content() == Content::Bang;
            later
                .filter(|&(_, at)| inlet > 0 || is_bang(at))
                .inspect(|(_, at)| self.enqueue(world, *at));
        }
    }
}

impl Interceptor for Replay {
    fn send(&self, cx: NodeContext<'_>, outlet: usize, message: Message<'_>) {
        let (graph, record) = (&self.history.graph, cx.node.last_sent(outlet));
        if self.is_muted.get() {
            return;
        }
        let outer = self.serial.get();
        // The steps of a `[line]` come later than the message that it is given again.
        if let Some(record) = record.filter(|_| graph.role(cx.node.id).kind == Kind::Ramp) {
            self.serial.set(outer.max(record.get().serial));
        }
        self.leave_by(record, message, || {
            let edges = graph.outgoing(Vertex::Box(cx.node.id));
            for at in edges.filter(|&at| graph.edges[at].outlet == outlet && outlet != UNWIRED) {
                self.offer(cx.world, at, message);
            }
        });
        self.serial.set(outer);
    }

    fn send_to(&self, cx: NodeContext<'_>, name: Symbol, message: Message<'_>) {
        self.offer_to_name(cx.world, name, message);
    }
}
