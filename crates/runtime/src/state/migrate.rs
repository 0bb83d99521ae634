//! Objects' state, and how it migrates over a reload.
//!
//! A field's fingerprint is taken once, after loadbang, and so stands for what the author wrote.
//! Where two versions of a patch agree on it, the running value is swapped into the new one. Where they differ, the
//! field is [merged](Migrate::merge).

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

    /// Whether a running value fits any version of its box, and so wins over a change by the author.
    const FITS_ANY_VERSION: bool = false;

    /// Takes what it can use of a running value that the author has changed. False if that is lost.
    fn migrate_partial(&mut self, _old: &mut Self) -> bool {
        false
    }

    /// Becomes like the value that has just been swapped out, as far as it can without allocating. With that, the old
    /// version of a patch can play on through a long fade.
    fn copy_from(&mut self, _other: &Self) {}

    /// Drops the sound that it has yet to play.
    fn silence(&mut self) {}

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

    /// Is called in place of [`Migrate::swap_with`] if the author has changed the field. `loaded` is the fingerprint that
    /// `old` had after its loadbang. `is_retyped` says that the box's arguments may differ.
    fn merge(&self, old: &dyn Migrate, loaded: u64, is_retyped: bool) -> Merged;

    /// Says that loadbang is over.
    fn finish_loading(&self) {}

    /// False if it makes sound and [`Migrate::copy_from`] does nothing, so that two versions cannot both play it.
    fn can_be_copied(&self) -> bool {
        true
    }

    /// The rest are as in [`State`].
    fn copy_from(&self, other: &dyn Migrate);

    fn silence(&self) {}

    fn keeps_sound(&self) -> bool {
        false
    }

    fn begin_declick(&self, _fade: FadeSpec) {}
}

/// What has become of a field that the author changed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Merged {
    /// It has the author's value, and nothing is lost.
    Whole,
    /// Its value had changed in playing, as it would have in the new version. It has been swapped in.
    KeptRunning,
    /// It has the author's value, in place of one that had changed in playing.
    Lost,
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

    fn merge(&self, old: &dyn Migrate, loaded: u64, _: bool) -> Merged {
        if old.fingerprint() == loaded {
            return Merged::Whole;
        }
        self.swap_with(old);
        Merged::KeptRunning
    }

    fn copy_from(&self, other: &dyn Migrate) {
        same_field::<Self>(other).inspect(|other| self.set(other.get()));
    }

    fn silence(&self) {
        let mut value = self.get();
        value.silence();
        self.set(value);
    }
}

impl<T: State + Copy> Migrate for Box<[Cell<T>]> {
    fn fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        self.len().digest(&mut hasher);
        self.iter().for_each(|cell| cell.get().digest(&mut hasher));
        hasher.finish()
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

    /// The arguments decide what each cell means. A retyped box gets its inlets' numbers again instead.
    fn merge(&self, old: &dyn Migrate, loaded: u64, is_retyped: bool) -> Merged {
        if is_retyped || old.fingerprint() == loaded {
            return Merged::Whole;
        }
        self.swap_with(old);
        Merged::KeptRunning
    }

    fn copy_from(&self, other: &dyn Migrate) {
        let others = same_field::<Self>(other).into_iter().flatten();
        self.iter().zip(others).for_each(|(mine, theirs)| mine.set(theirs.get()));
    }
}
