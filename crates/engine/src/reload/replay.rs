//! Sends the last message of each new wire, and of each wire into an edited box, again.
//!
//! It goes on through arithmetic and routing, and ends where it has set a value. It never reaches an inlet where it
//! would be an event, nor one that has had a later message.

use super::history::History;
use super::message_graph::{Edge, UNWIRED, Vertex};
use super::roles::{Kind, Role};
use crate::recent_input;
use rustc_hash::FxHashSet;
use santoor_patch::atom::{Message, Symbol};
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Content, Interceptor, LastSent, Node, NodeId, Serial, Time, World};
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// An edge is queued again when a value that it is combined with changes.
const MAX_TURNS: u8 = 4;
/// After this many messages a block of sound is computed, though the replay is not over.
const MESSAGES_PER_BLOCK: usize = 10_000;
const MAX_MESSAGES: usize = 1 << 21;

pub(super) struct Replay {
    pub history: History,
    accumulators: FxHashSet<NodeId>,
    /// Cold inlets first, and then in the order of their last messages.
    queue: RefCell<BinaryHeap<Reverse<(bool, Serial, usize)>>>,
    /// For each edge, whether it waits, and how often it has.
    turns: Vec<Cell<(bool, u8)>>,
    /// When the message that is under way was first sent.
    serial: Cell<Serial>,
    /// When a metronome that it starts has its first tick.
    pub start: Time,
    is_muted: Cell<bool>,
    messages: Cell<usize>,
    pub has_reached_signals: Cell<bool>,
}

fn is_cold(node: &Node, role: Role, inlet: usize, content: Content) -> bool {
    let is_scalar = node.shape().inlets.get(inlet).is_some_and(|(kind, _)| kind.has_scalar());
    is_scalar && matches!(content, Content::Number(_)) || inlet > 0 && role.kind != Kind::Clone
}

/// Whether a later message to the same inlet has undone an earlier one.
fn undoes(role: Role, later: Content, earlier: Content) -> bool {
    let setting = |content| match content {
        Content::Selector(selector) if role.is_set_by(selector) => Some(selector),
        _ => None,
    };
    match (role.kind, later) {
        _ if setting(later).or(setting(earlier)).is_some() => later == earlier,
        (Kind::Ramp | Kind::Metronome | Kind::Event, _) => true,
        (_, Content::Number(_) | Content::Data) => true,
        (_, Content::Bang | Content::Selector(_)) => false,
    }
}

impl Replay {
    pub fn new(history: History) -> Self {
        let edges = history.graph.edges.len();
        Self {
            accumulators: history.graph.accumulators(),
            queue: BinaryHeap::with_capacity(usize::from(MAX_TURNS) * edges).into(),
            turns: vec![Cell::default(); edges],
            serial: Cell::default(),
            start: Time::default(),
            is_muted: Cell::new(false),
            messages: Cell::new(0),
            has_reached_signals: Cell::new(false),
            history,
        }
    }

    /// Call it inside [`World::intercept`].
    pub fn run(&self, world: &World) {
        let History { graph, marks, is_new_edge, floors, .. } = &self.history;
        let is_edited = |end: Vertex| {
            end.node().and_then(|id| marks.get(&id)).is_some_and(|it| it.is_edited.get())
        };
        for (at, edge) in graph.edges.iter().enumerate() {
            let is_from_control =
                edge.from.node().is_some_and(|id| graph.role(id).kind == Kind::Control);
            let is_wanted = if self.history.record(world, at).serial.was_played() {
                is_new_edge[at] || is_edited(edge.to) || is_from_control && is_edited(edge.from)
            } else {
                // Loadbang has sent it, but running state may have taken its place.
                let is_old = |id| marks.get(&id).is_some_and(|it| !it.is_new);
                floors[at].get().was_played()
                    || is_edited(edge.to)
                        && edge.to.node().is_some_and(is_old)
                        && self.is_cold(world, at)
            };
            if is_wanted {
                self.enqueue(world, at);
            }
        }
        let mut next_block = MESSAGES_PER_BLOCK;
        while let Some(at) = self.pop() {
            world.begin_call();
            self.resend(world, at);
            if self.messages.get() > next_block {
                next_block = self.messages.get() + MESSAGES_PER_BLOCK;
                world.suspend();
            }
        }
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
                recent_input::recall(world, name, serial, |message| self.offer(world, at, message));
            }
        }
    }

    fn offer(&self, world: &World, at: usize, message: Message<'_>) {
        let (Edge { to, inlet, .. }, outer) = (self.history.graph.edges[at], self.serial.get());
        let own = self.history.record(world, at).serial;
        if own.cascade() <= outer.cascade() {
            self.turns[at].update(|(_, turns)| (false, turns));
        }
        self.serial.set(outer.max(self.history.floors[at].get()));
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
        let is_cold = is_cold(node, role, inlet, content);
        let is_taken = if is_cold {
            self.sets_value(world, node, inlet, content)
        } else {
            self.is_no_event(world, node, content)
        };
        let keeps_nothing = matches!(role.kind, Kind::Router | Kind::Clone)
            && !is_cold
            && !is_setting(role, content);
        if !is_taken
            || !keeps_nothing
                && role.kind != Kind::Clone
                && self.is_undone(world, node, inlet, content)
        {
            return;
        }
        self.has_reached_signals.update(|has| has || node.is_signal() || role.kind == Kind::Clone);
        if role.kind == Kind::Metronome && !is_cold && !is_setting(role, content) {
            return self.switch(NodeContext { world, node }, message);
        }
        node.receive(world, inlet, message);
        if inlet > 0 && matches!(role.kind, Kind::Function | Kind::Router) {
            let hot = self.history.edges_into((node.id, 0));
            let last = hot.map(|at| (self.history.record(world, at).serial, at)).max();
            let later =
                last.filter(|(serial, _)| serial.was_played() && *serial > self.serial.get());
            later.inspect(|(_, at)| self.enqueue(world, *at));
        }
    }

    /// The last messages to the inlets of a box that `is_wanted` picks.
    fn inputs<'a>(
        &'a self,
        world: &'a World,
        node: &Node,
        is_wanted: impl Fn(usize) -> bool + 'a,
    ) -> impl Iterator<Item = (usize, LastSent)> + 'a {
        let graph = &self.history.graph;
        let edges = graph.incoming(Vertex::Box(node.id)).map(|at| (at, graph.edges[at].inlet));
        edges.filter(move |(_, inlet)| is_wanted(*inlet)).map(|(at, inlet)| {
            self.messages.update(|count| count + 1);
            (inlet, self.history.record(world, at))
        })
    }

    fn sets_value(&self, world: &World, node: &Node, inlet: usize, content: Content) -> bool {
        let (role, serial) = (self.history.graph.role(node.id), self.serial.get());
        match content {
            _ if role.has_phase_inlet && inlet == 1 => false,
            // A ramp's times hold for one target only.
            _ if role.kind == Kind::Ramp && (inlet == 1 || node.is_signal()) => self
                .inputs(world, node, |inlet| inlet == 0)
                .all(|(_, it)| it.serial.cascade() < serial.cascade()),
            Content::Number(_) | Content::Data => true,
            // `[list append]` stores any message as a list.
            Content::Bang | Content::Selector(_) => role.kind == Kind::Router,
        }
    }

    fn is_no_event(&self, world: &World, node: &Node, content: Content) -> bool {
        let (role, serial) = (self.history.graph.role(node.id), self.serial.get());
        // The box would not answer as it did then.
        let has_changed =
            || self.inputs(world, node, |inlet| inlet > 0).any(|(_, it)| it.serial > serial);
        let is_plain = matches!(content, Content::Number(_) | Content::Data);
        match (role.kind, content) {
            _ if self.accumulators.contains(&node.id) => false,
            (Kind::Control, _) => {
                let last = node.last_sent(0).map(Cell::get).unwrap_or_default();
                (is_plain || is_setting(role, content)) && last.serial.cascade() <= serial.cascade()
            }
            _ if is_setting(role, content) => true,
            (Kind::Router, Content::Selector(selector)) if has_method(node, selector) => false,
            (Kind::Router, _) | (Kind::Function, Content::Bang) => !has_changed(),
            (Kind::Metronome, _) => true,
            (Kind::Clone, Content::Selector(selector)) => !has_method(node, selector),
            (Kind::Function | Kind::Clone | Kind::Setting | Kind::Ramp, _) => is_plain,
            (Kind::Event, _) => {
                // A new box has had nothing, so where a control stands is news to it.
                let is_new = self.history.marks.get(&node.id).is_some_and(|marks| marks.is_new);
                let is_wired =
                    node.shape().inlets.first().is_some_and(|(kind, _)| !kind.is_hidden());
                is_new
                    && is_wired
                    && !role.holds_notes
                    && !role.is_unbounded
                    && self.history.is_of_control(serial)
                    && serial.was_played()
            }
        }
    }

    fn is_undone(&self, world: &World, node: &Node, inlet: usize, content: Content) -> bool {
        let (role, cascade) = (self.history.graph.role(node.id), self.serial.get().cascade());
        let mut rivals = self.inputs(world, node, move |it| {
            it == inlet || role.has_one_value && content != Content::Bang
        });
        rivals.any(|(_, it)| {
            let is_comparable =
                !is_cold(node, role, inlet, content) || is_cold(node, role, inlet, it.content());
            it.serial.cascade() > cascade && is_comparable && undoes(role, it.content(), content)
        })
    }

    /// One that runs keeps its phase, unless its period is now shorter than the wait.
    fn switch(&self, cx: NodeContext, message: Message<'_>) {
        let before = cx.clock();
        self.is_muted.set(true);
        cx.node.receive(cx.world, 0, message);
        self.is_muted.set(false);
        if let Some(after) = cx.clock() {
            let first = before.unwrap_or_else(|| cx.due_at(self.start));
            cx.set_clock(if first.time <= after.time { first } else { after });
        }
    }
}

fn is_setting(role: Role, content: Content) -> bool {
    matches!(content, Content::Selector(selector) if role.is_set_by(selector))
}

fn has_method(node: &Node, selector: u32) -> bool {
    let methods = node.shape().inlets.first().map_or(&[][..], |(_, port)| port.methods);
    methods.iter().any(|method| Symbol::of(method.selector).short_hash() == selector)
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
