//! The values that migrated state may hold.

use super::migrate::State;
use crate::time::{Due, Time};
use rustc_hash::FxHasher;
use santoor_dsp::declick::FadeSpec;
use santoor_dsp::delay::DelayLine;
use santoor_dsp::reblock::ReblockBuffer;
use santoor_files::bank::Collection;
use santoor_files::stream::BankLoader;
use santoor_patch::atom::{Atom, Symbol};
use std::collections::VecDeque;
use std::hash::Hash;

/// Implements [`State`] for a struct by listing its fields, or for a plain `Hash` type by name. More of the trait's
/// items may follow the fields.
#[macro_export]
macro_rules! state_fields {
    ($type:ty { $($field:tt),* $(,)? } $($more:item)*) => {
        impl $crate::prelude::State for $type {
            $($more)*

            fn digest(&self, hasher: &mut $crate::macro_support::FxHasher) {
                $($crate::prelude::State::digest(&self.$field, hasher);)*
            }

            fn shift_times(&mut self, by: $crate::Time) {
                $($crate::prelude::State::shift_times(&mut self.$field, by);)*
            }

            fn visit_symbols(&self, visit: &mut dyn FnMut($crate::prelude::Symbol)) {
                $($crate::prelude::State::visit_symbols(&self.$field, visit);)*
            }
        }
    };
    ($($type:ty),+) => {$(
        impl $crate::prelude::State for $type {
            fn digest(&self, hasher: &mut $crate::macro_support::FxHasher) {
                std::hash::Hash::hash(self, hasher);
            }
        }
    )+};
}

pub use state_fields;

state_fields!(bool, u8, u32, u64, usize, i32, i64, String);
state_fields!(Due { time });

impl State for Symbol {
    fn digest(&self, hasher: &mut FxHasher) {
        self.hash(hasher);
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        visit(*self);
    }
}

impl State for ReblockBuffer {
    fn digest(&self, hasher: &mut FxHasher) {
        self.ring.digest(hasher);
    }

    fn copy_from(&mut self, other: &Self) {
        self.copy_from(other);
    }

    fn silence(&mut self) {
        self.ring.fill(0.0);
    }

    fn keeps_sound(&self) -> bool {
        self.delays()
    }

    fn begin_declick(&mut self, fade: FadeSpec) {
        self.begin_declick(fade);
    }
}

impl State for DelayLine {
    fn digest(&self, hasher: &mut FxHasher) {
        self.reach.digest(hasher);
    }

    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        self.copy_newest(old);
        true
    }

    fn copy_from(&mut self, other: &Self) {
        self.copy_newest(other);
    }

    fn keeps_sound(&self) -> bool {
        true
    }

    fn begin_declick(&mut self, fade: FadeSpec) {
        self.begin_declick(fade);
    }
}

impl State for Box<Collection> {
    fn digest(&self, hasher: &mut FxHasher) {
        self.hash_settings(hasher);
    }

    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        self.migrate_from(old);
        true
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

    fn shift_times(&mut self, by: Time) {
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

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        if let Self::Symbol(symbol) | Self::DollarSymbol(symbol) = self {
            visit(*symbol);
        }
    }
}

impl<A: State, B: State> State for (A, B) {
    fn digest(&self, hasher: &mut FxHasher) {
        self.0.digest(hasher);
        self.1.digest(hasher);
    }

    fn shift_times(&mut self, by: Time) {
        self.0.shift_times(by);
        self.1.shift_times(by);
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.0.visit_symbols(visit);
        self.1.visit_symbols(visit);
    }
}

macro_rules! state_of_each {
    ($([$($generics:tt)*] $type:ty { $($more:item)* }),*) => {$(
        impl<$($generics)*> State for $type {
            $($more)*

            fn digest(&self, hasher: &mut FxHasher) {
                self.iter().len().hash(hasher);
                self.iter().for_each(|item| item.digest(hasher));
            }

            fn shift_times(&mut self, by: Time) {
                self.iter_mut().for_each(|item| item.shift_times(by));
            }

            fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
                self.iter().for_each(|item| item.visit_symbols(visit));
            }
        }
    )*};
}

state_of_each!(
    [T: State] Option<T> {},
    [T: State, const N: usize] [T; N] {},
    [T: State + Clone] Vec<T> {
        fn copy_from(&mut self, other: &Self) {
            if other.len() <= self.capacity() {
                self.clone_from(other);
            }
        }
    },
    // A queue holds what is under way, such as the ends of notes.
    [T: State + Clone] VecDeque<T> {
        const FITS_ANY_VERSION: bool = true;

        fn copy_from(&mut self, other: &Self) {
            if other.len() <= self.capacity() {
                self.clear();
                self.extend(other.iter().cloned());
            }
        }
    }
);
