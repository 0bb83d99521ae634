//! Objects' state, and how it migrates over a reload.
//!
//! A field's fingerprint is taken once, after loadbang, and so stands for what the author wrote.
//! Where two versions of a patch agree on it, the running value is swapped into the new one.

use crate::time::Time;
use rustc_hash::FxHasher;
use santoor_dsp::declick::FadeSpec;
use santoor_patch::atom::Symbol;
use std::any::Any;
use std::cell::Cell;
use std::hash::Hasher;

/// A value that a migrated field may hold. Implement it with [`state_fields!`](crate::state_fields).
pub trait State: 'static {
    fn digest(&self, hasher: &mut FxHasher);

    /// Moves every [`Time`] inside later: a new patch loads at time 0 and joins the old one's time.
    fn shift_times(&mut self, _by: Time) {}

    /// Visits the symbols inside, whose text must be kept.
    fn visit_symbols(&self, _visit: &mut dyn FnMut(Symbol)) {}

    /// Takes what it can use of a running value that is dropped because the author changed it.
    fn migrate_partial(&mut self, _old: &Self) {}

    /// Whether it keeps its box's input to play it later, and so needs [`State::begin_declick`].
    fn keeps_sound(&self) -> bool {
        false
    }

    /// Says that an edit upstream may make the box's input jump now.
    fn begin_declick(&mut self, _fade: FadeSpec) {}
}

/// A field that is named under `state` in a class's table.
pub trait Migrate: Any {
    fn fingerprint(&self) -> u64;
    fn shift_times(&self, by: Time);
    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol));

    /// Swaps values with the same field of another object, without allocating.
    fn swap_with(&self, other: &dyn Migrate);

    /// These three are as in [`State`], and work only in a [`StateCell`](super::cell::StateCell).
    fn migrate_partial(&self, _old: &dyn Migrate) {}

    fn keeps_sound(&self) -> bool {
        false
    }

    fn begin_declick(&self, _fade: FadeSpec) {}
}

pub(crate) fn fingerprint(value: &impl State) -> u64 {
    let mut hasher = FxHasher::default();
    value.digest(&mut hasher);
    hasher.finish()
}

pub(crate) fn same_field<T: Any>(other: &dyn Migrate) -> Option<&T> {
    (other as &dyn Any).downcast_ref()
}

impl<T: State + Copy> Migrate for Cell<T> {
    fn fingerprint(&self) -> u64 {
        fingerprint(&self.get())
    }

    fn shift_times(&self, by: Time) {
        let mut value = self.get();
        value.shift_times(by);
        self.set(value);
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.get().visit_symbols(visit);
    }

    fn swap_with(&self, other: &dyn Migrate) {
        same_field(other).inspect(|other| self.swap(other));
    }
}

impl<T: State + Copy> Migrate for Box<[Cell<T>]> {
    fn fingerprint(&self) -> u64 {
        fingerprint(&self.iter().map(Cell::get).collect::<Vec<_>>())
    }

    fn shift_times(&self, by: Time) {
        self.iter().for_each(|cell| cell.shift_times(by));
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.iter().for_each(|cell| cell.visit_symbols(visit));
    }

    fn swap_with(&self, other: &dyn Migrate) {
        let others = same_field::<Self>(other).into_iter().flatten();
        self.iter().zip(others).for_each(|(mine, theirs)| mine.swap(theirs));
    }
}
