//! Keeps the promise that each `start` gets one `ended`.
//!
//! They go out between two blocks, so that a patch which answers each with a `start` cannot go round for ever.

use crate::banks::text_of;
use crate::handle::{Ending, Handle};
use rustc_hash::FxBuildHasher;
use santoor_runtime::prelude::*;
use std::collections::VecDeque;
use std::hash::BuildHasher;

/// Starts that can come in one block before their ends have to be sent early.
pub const MAX_WAITING: usize = 1024;
const SEEN_WORDS: usize = 1024;

pub struct Endings {
    unsent: VecDeque<(Handle, Ending)>,
    /// A bit for the hash of each ID that has started. A message may fairly cross the end of its sound, and
    /// this tells that from a wrong ID, in memory that never grows.
    seen: Box<[u64; SEEN_WORDS]>,
}

fn bit_of(handle: Handle) -> (usize, u64) {
    let hash = crate::pick::mix(FxBuildHasher.hash_one(handle), 0);
    ((hash >> 6) as usize % SEEN_WORDS, 1 << (hash % 64))
}

impl Endings {
    /// With room for so many sounds to end at once.
    pub fn new(sounds: usize) -> Self {
        let unsent = VecDeque::with_capacity(sounds + MAX_WAITING + 2);
        Self { unsent, seen: Box::new([0; SEEN_WORDS]) }
    }

    pub fn is_empty(&self) -> bool {
        self.unsent.is_empty()
    }

    pub fn clear(&mut self) {
        self.unsent.clear();
    }

    pub fn push(&mut self, handle: Handle, why: Ending) {
        self.unsent.push_back((handle, why));
    }

    pub fn extend(&mut self, endings: impl IntoIterator<Item = (Handle, Ending)>) {
        self.unsent.extend(endings);
    }

    pub fn note_start(&mut self, handle: Handle) {
        let (word, bit) = bit_of(handle);
        self.seen[word] |= bit;
    }

    pub fn warn_unless_started(&self, cx: &NodeContext, handle: Handle) {
        let (word, bit) = bit_of(handle);
        if self.seen[word] & bit == 0 {
            cx.warn(format_args!(
                "no sound has started with the ID {}",
                *text_of(cx, handle.into())
            ));
        }
    }

    /// Has the box's `tick` called at the end of this block, if any are waiting.
    pub fn schedule(&self, cx: &NodeContext) {
        let end = cx.world.block_end();
        if !self.is_empty() && cx.clock().is_none_or(|pending| pending.time > end) {
            cx.set_clock(cx.due_at(end));
        }
    }

    pub fn take_over(&mut self, old: &mut Self) {
        // What this version's loadbang has ended, the old one has reported already.
        self.unsent.clear();
        self.unsent.append(&mut old.unsent);
        self.seen.iter_mut().zip(*old.seen).for_each(|(own, old)| *own |= old);
    }

    pub fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.unsent.iter().for_each(|(handle, _)| handle.visit_symbols(visit));
    }
}

/// Sends all but `spared` of those that wait in a box's state. Those that a receiver's answers add wait on.
pub fn send<T>(
    cx: &mut MessageContext,
    outlet: usize,
    spared: usize,
    state: &StateCell<T>,
    endings: impl Fn(&mut T) -> &mut Endings,
) {
    let waiting = endings(&mut state.edit(cx)).unsent.len();
    for _ in spared..waiting {
        let next = cx.spend(1).then(|| endings(&mut state.edit(cx)).unsent.pop_front());
        let Some((handle, why)) = next.flatten() else { return };
        why.report(cx, outlet, handle);
    }
}
