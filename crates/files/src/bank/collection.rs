//! All banks of one folder, and which of them are in memory. Nothing here allocates or frees.

use super::source::Source;
use super::zone::Bank;
use rustc_hash::FxHashMap;
use santoor_patch::Diagnostic;
use santoor_patch::atom::{Atom, Symbol, number};
use std::collections::VecDeque;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Default)]
pub struct Collection {
    /// Those that can play.
    pub banks: FxHashMap<Symbol, Bank>,
    /// All banks, if they load only when they are asked for.
    pub lazy: FxHashMap<Symbol, LazyBank>,
    /// Those that are wanted, and that the loader has yet to hear of.
    pub queue: VecDeque<Symbol>,
    /// In alphabetical order.
    pub names: Vec<String>,
    /// The banks whose names a message box reads as numbers, sorted by those.
    pub(super) numbers: Vec<(f64, Symbol)>,
    pub diagnostics: Vec<Diagnostic>,
    /// What SFZ files include, or would if it were there. It may lie outside the folder.
    pub includes: Vec<PathBuf>,
    /// The sound files that SFZ files name.
    pub recordings: Vec<PathBuf>,
    /// Changes with any of the files.
    pub version: u64,
}

pub struct LazyBank {
    pub name: String,
    pub source: Arc<Source>,
    pub residence: Residence,
    /// The number that `load` has called it by, if any.
    pub number: Option<f64>,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Residence {
    Unloaded,
    Loading,
    Loaded,
}

impl Collection {
    /// The bank whose name reads as this number, such as `0042` for 42.
    pub fn numbered(&self, name: Atom) -> Option<Symbol> {
        let Atom::Float(wanted) = name else { return None };
        let exact = self.numbers.binary_search_by(|(number, _)| number.total_cmp(&wanted)).ok();
        let is_meant = |(number, _): &&(f64, Symbol)| number::are_equal(*number, wanted);
        let found = exact.map(|index| &self.numbers[index]);
        found.or_else(|| self.numbers.iter().find(is_meant)).map(|(_, bank)| *bank)
    }

    /// Queues a lazy bank, unless it is loaded or on its way.
    pub fn request(&mut self, key: Symbol, number: Option<f64>) {
        if let Some(bank) = self.lazy.get_mut(&key).filter(|it| it.residence == Residence::Unloaded)
        {
            (bank.residence, bank.number) = (Residence::Loading, number);
            self.queue.push_back(key);
        }
    }

    /// Gives the bank, if it was in memory.
    pub fn unload(&mut self, key: Symbol) -> Option<Bank> {
        self.lazy.get_mut(&key)?.residence = Residence::Unloaded;
        self.queue.retain(|queued| *queued != key);
        self.banks.remove(&key)
    }

    /// Queues the lazy banks that were wanted of another folder.
    pub fn request_like(&mut self, old: &Self) {
        for key in old.names.iter().map(|name| Symbol::of(name)) {
            if let Some(bank) = old.lazy.get(&key).filter(|it| it.residence != Residence::Unloaded)
            {
                self.request(key, bank.number);
            }
        }
    }

    /// Carries the playing state of each SFZ instrument over a reload. A lazy bank plays on as it was until it has
    /// been read again.
    pub fn migrate_from(&mut self, old: &mut Self) {
        for (name, bank) in &mut self.banks {
            old.banks.get(name).inspect(|former| bank.migrate_from(former));
        }
        self.request_like(old);
        self.banks.extend(self.queue.iter().filter_map(|key| Some((*key, old.unload(*key)?))));
    }

    /// Takes in its files, the banks that are wanted, and the controllers and key switches that messages have set.
    pub fn hash_settings(&self, hasher: &mut impl Hasher) {
        self.version.hash(hasher);
        self.lazy.values().for_each(|bank| bank.residence.hash(hasher));
        let instruments = self.banks.values().filter_map(|bank| bank.instrument.as_ref());
        instruments.for_each(|instrument| instrument.hash_settings(hasher));
    }
}
