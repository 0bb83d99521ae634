//! Objects' state, and how it is carried over a reload.
//!
//! A field's fingerprint is taken once, after loadbang, and so stands for what the author wrote.
//! Where two versions of a patch agree on it, the running value is swapped into the new one.

use crate::clock::{Due, Time};
use crate::context::Site;
use rustc_hash::FxHasher;
use santoor_dsp::declick::Mending;
use santoor_dsp::delay::DelayLine;
use santoor_dsp::reblock::Crossing;
use santoor_files::bank::Collection;
use santoor_files::stream::BankLoader;
use santoor_patch::atom::{Atom, Symbol};
use std::any::Any;
use std::cell::{Cell, Ref, RefCell, RefMut};
use std::collections::VecDeque;
use std::hash::{Hash, Hasher};

/// Growable state. It borrows the context while it is open, so sending then does not compile.
#[derive(Default)]
pub struct Store<T>(RefCell<T>);

impl<T> Store<T> {
    pub fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    #[inline(always)]
    pub fn read<'a>(&'a self, _quiet: &'a Site<'_>) -> Ref<'a, T> {
        self.0.borrow()
    }

    #[inline(always)]
    pub fn edit<'a>(&'a self, _quiet: &'a Site<'_>) -> RefMut<'a, T> {
        self.0.borrow_mut()
    }
}

/// A value that a carried field may hold. Implement it with [`state_fields`].
pub trait State: 'static {
    fn digest(&self, hasher: &mut FxHasher);

    /// Moves every [`Time`] inside later: a new patch loads at time 0 and joins the old one's time.
    fn postpone(&mut self, _by: Time) {}

    /// Takes what it can use of a running value that is dropped because the author changed it.
    fn salvage(&mut self, _old: &Self) {}

    /// Whether it keeps its box's input to play it later, and so needs [`State::mend`].
    fn keeps_sound(&self) -> bool {
        false
    }

    /// Says that an edit upstream may make the box's input jump now.
    fn mend(&mut self, _mending: Mending) {}
}

/// A field that is named under `state` in a class's table.
pub trait Carry: Any {
    fn fingerprint(&self) -> u64;
    fn postpone(&self, by: Time);

    /// Trades values with the same field of another object, without allocating.
    fn trade(&self, other: &dyn Carry);

    /// These three are as in [`State`], and work only in a [`Store`].
    fn salvage(&self, _old: &dyn Carry) {}

    fn keeps_sound(&self) -> bool {
        false
    }

    fn mend(&self, _mending: Mending) {}
}

fn fingerprint(value: &impl State) -> u64 {
    let mut hasher = FxHasher::default();
    value.digest(&mut hasher);
    hasher.finish()
}

fn same_field<T: Any>(other: &dyn Carry) -> Option<&T> {
    (other as &dyn Any).downcast_ref()
}

impl<T: State + Copy> Carry for Cell<T> {
    fn fingerprint(&self) -> u64 {
        fingerprint(&self.get())
    }

    fn postpone(&self, by: Time) {
        let mut value = self.get();
        value.postpone(by);
        self.set(value);
    }

    fn trade(&self, other: &dyn Carry) {
        same_field(other).inspect(|other| self.swap(other));
    }
}

impl<T: State> Carry for Store<T> {
    fn fingerprint(&self) -> u64 {
        fingerprint(&*self.0.borrow())
    }

    fn postpone(&self, by: Time) {
        self.0.borrow_mut().postpone(by);
    }

    fn trade(&self, other: &dyn Carry) {
        same_field::<Self>(other).inspect(|other| self.0.swap(&other.0));
    }

    fn salvage(&self, old: &dyn Carry) {
        same_field::<Self>(old).inspect(|old| self.0.borrow_mut().salvage(&old.0.borrow()));
    }

    fn keeps_sound(&self) -> bool {
        self.0.borrow().keeps_sound()
    }

    fn mend(&self, mending: Mending) {
        self.0.borrow_mut().mend(mending);
    }
}

impl<T: State + Copy> Carry for Box<[Cell<T>]> {
    fn fingerprint(&self) -> u64 {
        fingerprint(&self.iter().map(Cell::get).collect::<Vec<_>>())
    }

    fn postpone(&self, by: Time) {
        self.iter().for_each(|cell| cell.postpone(by));
    }

    fn trade(&self, other: &dyn Carry) {
        let others = same_field::<Self>(other).into_iter().flatten();
        self.iter().zip(others).for_each(|(mine, theirs)| mine.swap(theirs));
    }
}

/// Implements [`State`] for a struct by listing its fields, or for a plain `Hash` type by name.
#[macro_export]
macro_rules! state_fields {
    ($type:ty { $($field:tt),* $(,)? }) => {
        impl $crate::prelude::State for $type {
            fn digest(&self, hasher: &mut $crate::table::FxHasher) {
                $($crate::prelude::State::digest(&self.$field, hasher);)*
            }

            fn postpone(&mut self, by: $crate::Time) {
                $($crate::prelude::State::postpone(&mut self.$field, by);)*
            }
        }
    };
    ($($type:ty),+) => {$(
        impl $crate::prelude::State for $type {
            fn digest(&self, hasher: &mut $crate::table::FxHasher) {
                std::hash::Hash::hash(self, hasher);
            }
        }
    )+};
}

pub use state_fields;

state_fields!(bool, u8, u32, u64, usize, i32, i64, Symbol, String);
state_fields!(Due { time });

impl State for Crossing {
    fn digest(&self, hasher: &mut FxHasher) {
        self.ring.digest(hasher);
    }

    fn keeps_sound(&self) -> bool {
        self.delays()
    }

    fn mend(&mut self, mending: Mending) {
        self.begin_seam(mending);
    }
}

impl State for DelayLine {
    fn digest(&self, hasher: &mut FxHasher) {
        self.reach.digest(hasher);
    }

    fn salvage(&mut self, old: &Self) {
        self.copy_newest(old);
    }

    fn keeps_sound(&self) -> bool {
        true
    }

    fn mend(&mut self, mending: Mending) {
        self.begin_seam(mending);
    }
}

impl State for Box<Collection> {
    fn digest(&self, hasher: &mut FxHasher) {
        self.edition.digest(hasher);
    }
}

impl State for BankLoader {
    fn digest(&self, _: &mut FxHasher) {}
}

impl State for f32 {
    fn digest(&self, hasher: &mut FxHasher) {
        self.to_bits().hash(hasher);
    }
}

impl State for f64 {
    fn digest(&self, hasher: &mut FxHasher) {
        self.to_bits().hash(hasher);
    }
}

impl State for Time {
    fn digest(&self, hasher: &mut FxHasher) {
        self.0.digest(hasher);
    }

    fn postpone(&mut self, by: Time) {
        self.0 += by.0;
    }
}

impl State for Atom {
    fn digest(&self, hasher: &mut FxHasher) {
        std::mem::discriminant(self).hash(hasher);
        match self {
            Self::Float(value) => value.digest(hasher),
            Self::Symbol(symbol) | Self::DollarSymbol(symbol) => symbol.hash(hasher),
            Self::Dollar(index) => index.hash(hasher),
            Self::Pointer(_) | Self::Semicolon | Self::Comma => {}
        }
    }
}

impl<A: State, B: State> State for (A, B) {
    fn digest(&self, hasher: &mut FxHasher) {
        self.0.digest(hasher);
        self.1.digest(hasher);
    }

    fn postpone(&mut self, by: Time) {
        self.0.postpone(by);
        self.1.postpone(by);
    }
}

macro_rules! state_of_each {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<T: State, $($generics)*> State for $type {
            fn digest(&self, hasher: &mut FxHasher) {
                self.iter().len().hash(hasher);
                self.iter().for_each(|item| item.digest(hasher));
            }

            fn postpone(&mut self, by: Time) {
                self.iter_mut().for_each(|item| item.postpone(by));
            }
        }
    )*};
}

state_of_each!([] Option<T>, [] Vec<T>, [] VecDeque<T>, [const N: usize] [T; N]);
