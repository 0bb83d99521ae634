//! The last short list or message that came from outside to each of some names, for a reload to send again.
//!
//! A number needs no place here, since the outlet of its `[receive]` keeps it.

use santoor_patch::atom::{Atom, Message, Symbol};
use santoor_runtime::prelude::StateCell;
use santoor_runtime::{Serial, World, state_fields};

/// Two names may share a slot, and the later one then has it.
const SLOTS: usize = 512;
const MAX_WORDS: usize = 8;

#[derive(Clone, Copy)]
struct Slot {
    name: Symbol,
    cascade: u64,
    words: [Option<Atom>; MAX_WORDS],
}

state_fields!(Slot { words });

struct Slots(Vec<Slot>);

state_fields!(Slots { 0 });

impl Default for Slots {
    fn default() -> Self {
        Self(vec![Slot { name: Symbol::EMPTY, cascade: 0, words: [None; MAX_WORDS] }; SLOTS])
    }
}

fn slots(world: &World) -> &StateCell<Slots> {
    world.host().persistent_singleton()
}

/// Call it while the patch loads.
pub fn make_room(world: &World) {
    slots(world);
}

pub fn note(world: &World, name: Symbol, words: &[Atom]) {
    if world.settings.internal.is_editable
        && words.len() <= MAX_WORDS
        && !matches!(words, [] | [Atom::Float(_)])
    {
        let (cascade, words) =
            (world.sends.last().cascade(), std::array::from_fn(|at| words.get(at).copied()));
        slots(world).edit(&world.host()).0[name.short_hash() as usize % SLOTS] =
            Slot { name, cascade, words };
    }
}

/// Gives what came to a name in the cascade of `serial`, if that is still known.
pub fn recall(world: &World, name: Symbol, serial: Serial, take: impl FnOnce(Message<'_>)) {
    let slot = slots(world).read(&world.host()).0[name.short_hash() as usize % SLOTS];
    if (slot.name, slot.cascade) == (name, serial.cascade()) {
        let mut words = world.host().list();
        words.extend(slot.words.into_iter().flatten());
        take(Message::from_words(&words));
    }
}
