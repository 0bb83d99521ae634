//! The last short message that came from outside to each of some names, for a reload to send again.
//!
//! A `[receive]` keeps only a number, and a name that the edit gives its first `[receive]` has had none.

use santoor_patch::atom::{Atom, Message, Symbol};
use santoor_runtime::prelude::StateCell;
use santoor_runtime::{Content, LastSent, Serial, World, state_fields};

/// Two names may share a slot, and the later one then has it.
const SLOTS: usize = 512;
const MAX_WORDS: usize = 8;

#[derive(Clone, Copy, Default)]
struct Slot {
    name: Symbol,
    serial: Serial,
    words: [Option<Atom>; MAX_WORDS],
}

state_fields!(Slot { words });

struct Slots(Vec<Slot>);

state_fields!(Slots { 0 });

impl Default for Slots {
    fn default() -> Self {
        Self(vec![Slot::default(); SLOTS])
    }
}

fn slots(world: &World) -> &StateCell<Slots> {
    world.host().persistent_singleton()
}

/// Call it while the patch loads.
pub fn make_room(world: &World) {
    slots(world);
}

#[inline]
pub fn note(world: &World, name: Symbol, words: &[Atom]) {
    let is_worth_keeping = words.len() <= MAX_WORDS && !world.status.is_light_event.get();
    if world.settings.internal.is_editable && is_worth_keeping {
        let (serial, words) =
            (world.sends.last(), std::array::from_fn(|at| words.get(at).copied()));
        slots(world).edit(&world.host()).0[name.short_hash() as usize % SLOTS] =
            Slot { name, serial, words };
    }
}

/// Gives what came to a name last, and when, if that is still known.
pub fn recall<T>(
    world: &World,
    name: Symbol,
    take: impl FnOnce(Serial, Message<'_>) -> T,
) -> Option<T> {
    let slot = slots(world).read(&world.host()).0[name.short_hash() as usize % SLOTS];
    (slot.name == name && slot.serial != Serial::NEVER).then(|| {
        let mut words = world.host().list();
        words.extend(slot.words.into_iter().flatten());
        take(slot.serial, Message::from_words(&words))
    })
}

pub fn last(world: &World, name: Symbol) -> Option<LastSent> {
    recall(world, name, |serial, message| LastSent::new(serial, Content::of(message)))
}
