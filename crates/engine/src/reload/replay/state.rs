//! What a replay keeps, all of it allocated beforehand.

use crate::reload::history::History;
use crate::reload::message_graph::{Edge, MessageGraph};
use crate::reload::roles::Kind;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_runtime::{NodeId, Serial, Time};
use std::cell::{Cell, RefCell};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// An edge is queued again when a value that it is combined with changes.
pub(super) const MAX_TURNS: u8 = 4;

pub struct Replay {
    pub history: History,
    pub(super) accumulators: FxHashSet<NodeId>,
    /// The edges that an edit touches.
    pub(super) edited_edges: Vec<usize>,
    pub(super) waits: Waits,
    /// Cold inlets first, and then in the order of their last messages.
    pub(super) queue: RefCell<BinaryHeap<Reverse<(bool, Serial, usize)>>>,
    /// For each edge, whether it waits, and how often it has.
    pub(super) turns: Vec<Cell<(bool, u8)>>,
    /// When the message that is under way was first sent.
    pub(super) serial: Cell<Serial>,
    /// When a metronome that it starts has its first tick.
    pub start: Time,
    pub(super) is_muted: Cell<bool>,
    pub(super) messages: Cell<usize>,
    pub has_reached_signals: Cell<bool>,
}

impl Replay {
    pub fn new(history: History) -> Self {
        let (graph, edges) = (&history.graph, history.graph.edges.len());
        let is_edited = |&at: &usize| {
            let Edge { from, to, .. } = graph.edges[at];
            let is_control = from.node().is_some_and(|id| graph.role(id).kind == Kind::Control);
            history.is_new_edge[at]
                || history.is_edited(to)
                || is_control && history.is_edited(from)
        };
        Self {
            edited_edges: (0..edges).filter(is_edited).collect(),
            waits: Waits::new(graph),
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
}

pub(super) struct Waits {
    /// By their ends, in microseconds from the message that is under way.
    pub(super) queue: RefCell<BinaryHeap<Reverse<(u64, Serial, NodeId)>>>,
    pub(super) now: Cell<u64>,
    /// Counts the messages that have been sent again, with the last of them that each box has waited for.
    pub(super) round: Cell<u32>,
    pub(super) rounds: FxHashMap<NodeId, Cell<u32>>,
}

impl Waits {
    pub fn new(graph: &MessageGraph) -> Self {
        let timers = graph.roles.iter().filter(|(_, role)| role.kind == Kind::Timer);
        let rounds = FxHashMap::from_iter(timers.map(|(&id, _)| (id, Cell::new(0))));
        let queue = BinaryHeap::with_capacity(rounds.len()).into();
        Self { queue, now: Cell::new(0), round: Cell::new(1), rounds }
    }
}
