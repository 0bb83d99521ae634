//! The patch's musical clocks, and which boxes follow each.

use super::transport::{Pace, Transport};
use crate::arena::Arena;
use crate::id::NodeId;
use crate::time::Time;
use santoor_patch::atom::Symbol;
use std::cell::{Cell, RefCell};

/// The order of musical events at one time. Within a turn, the older box comes first.
#[derive(Clone, Copy)]
pub enum Turn {
    /// What has waited for this beat may stop a timeline before that plays it.
    Waiting,
    /// A cue sets the key before the beat plays a note in it.
    Written,
    Counting,
}

/// A box's hold on its musical clock.
#[derive(Clone, Copy)]
pub struct Follower {
    pub(crate) clock: u32,
    pub(crate) node: NodeId,
    pub(crate) turn: Turn,
}

pub(crate) struct MusicalClock {
    pub(crate) name: Cell<Symbol>,
    pub(crate) transport: Cell<Transport>,
    /// As it was after loadbang.
    pub(crate) authored: Cell<Pace>,
    /// Whether the patch had named a tempo by then, be it the usual one.
    pub(crate) sets_tempo: Cell<bool>,
    pub(crate) followers: RefCell<Vec<Follower>>,
}

#[derive(Default)]
pub struct MusicalClocks {
    pub(crate) all: Arena<MusicalClock>,
    /// Tells a box's requests apart, so that the queue can drop the stale ones.
    pub(crate) requests: Cell<u32>,
    pub(crate) gathered_at: Cell<Time>,
}

impl MusicalClocks {
    pub(crate) fn named(&self, name: Symbol) -> Option<(usize, &MusicalClock)> {
        self.all.iter().enumerate().find(|(_, clock)| clock.name.get() == name)
    }

    pub(crate) fn forget_followers(&self, is_gone: impl Fn(NodeId) -> bool) {
        self.all
            .iter()
            .for_each(|clock| clock.followers.borrow_mut().retain(|it| !is_gone(it.node)));
    }

    pub(crate) fn record_authored(&self) {
        for clock in self.all.iter() {
            clock.authored.set(clock.transport.get().pace);
            clock.sets_tempo.set(clock.transport.get().was_given_tempo);
        }
    }
}
