//! Carries the banks over a reload. The files and the rules are judged apart, so that a new file does not undo
//! a rule, nor a new rule a change of folder.

use super::Banks;
use santoor_runtime::prelude::*;
use santoor_runtime::{Merged, Migrate};
use std::any::Any;

/// Each part has half of the fingerprint.
const HALVES: [u64; 2] = [u32::MAX as u64, !(u32::MAX as u64)];

impl Banks {
    fn parts(&self) -> [&dyn Migrate; 2] {
        [&self.collection, &self.rules]
    }

    /// What the author never sets.
    fn swap_running(&self, other: &Self) {
        self.loader.swap_with(&other.loader);
        self.starts.swap(&other.starts);
    }
}

fn downcast(field: &dyn Migrate) -> Option<&Banks> {
    (field as &dyn Any).downcast_ref()
}

impl Migrate for Banks {
    fn fingerprint(&self) -> u64 {
        self.parts().iter().zip(HALVES).map(|(part, half)| part.fingerprint() & half).sum()
    }

    fn shift_times(&self, _: Time) {}

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.rules.visit_symbols(visit);
    }

    fn swap_with(&self, other: &dyn Migrate) {
        if let Some(other) = downcast(other) {
            self.parts().iter().zip(other.parts()).for_each(|(own, other)| own.swap_with(other));
            self.swap_running(other);
        }
    }

    fn merge(&self, old: &dyn Migrate, loaded: u64, is_retyped: bool) -> Merged {
        let Some(old) = downcast(old) else { return Merged::Whole };
        self.swap_running(old);
        self.was_merged.set(true);
        let merge = |((new, old), half): ((&dyn Migrate, &dyn Migrate), u64)| {
            if (new.fingerprint() ^ loaded) & half == 0 {
                new.swap_with(old);
                old.copy_from(new);
                return Merged::Whole;
            }
            new.merge(old, loaded & half | old.fingerprint() & !half, is_retyped)
        };
        let pairs = self.parts().into_iter().zip(old.parts()).zip(HALVES);
        pairs.map(merge).fold(Merged::Whole, Merged::max)
    }

    fn copy_from(&self, other: &dyn Migrate) {
        downcast(other).inspect(|other| self.rules.copy_from(&other.rules));
    }
}
