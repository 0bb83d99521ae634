//! The banks of a folder, and their rules, for the classes that play them.
//!
//! A class keeps one [`Banks`] as a field of its `state`, after its voices. It passes on the messages about banks, its
//! `loadbang` and its `tick`, and calls [`Banks::end_block`] from its kernel.

mod lazy;
mod reload;
mod rules;

pub use rules::{Deviation, Rules};

use crate::pick::{mix, unit};
use santoor_files::bank::{Bank, Collection, Residence, Samples, Zone};
use santoor_files::stream::{Arrival, BankLoader, Disk};
use santoor_runtime::prelude::*;
use std::cell::{Ref, RefMut};
use std::fmt::Write;
use std::sync::Arc;

/// Banks that can get rules without allocating.
const RESERVED_RULES: usize = 256;
/// What looking through a folder counts as in the work budget.
const FOLDER_WORK: usize = 100_000;
const MAX_NAMES_SHOWN: usize = 12;
const MAX_VARY_SEMITONES: f32 = 48.0;
const MAX_VARY_DB: f32 = 60.0;

/// Decoding takes long, so it gets a thread apart from the streams'.
#[derive(Default)]
struct BankDisk(Disk);

pub struct Banks {
    collection: StateCell<Box<Collection>>,
    rules: StateCell<Vec<Rules>>,
    /// Seeds the variations.
    starts: Cell<u64>,
    was_merged: Cell<bool>,
    is_lazy: bool,
    status_outlet: usize,
    samples: Samples,
    /// Dropped last, so that it frees the recordings that the rest held.
    loader: StateCell<BankLoader>,
}

/// The file that a start is to play.
pub struct Variation<'a> {
    pub zone: Ref<'a, Zone>,
    /// Its place among the bank's zones.
    pub index: usize,
    pub rules: Rules,
    pub deviation: Deviation,
}

/// A folder may be called `0`, which a message brings as a number.
pub fn text_of<'a>(
    cx: &NodeContext<'a>,
    name: Atom,
) -> impl std::ops::Deref<Target = String> + use<'a> {
    let mut text = cx.text(name.symbol().unwrap_or_default());
    if let Atom::Float(number) = name {
        let _ = match number.fract() {
            0.0 if number.abs() < 1e16 => write!(text, "{number}"),
            _ => write!(text, "{}", cx.show(&[name])),
        };
    }
    text
}

fn report_missing(cx: &NodeContext, name: &str) {
    cx.error(format_args!(
        "cannot find the folder {name}; put it beside the patch, or add its folder with --path"
    ));
}

impl Banks {
    pub fn new(
        cx: &mut BuildContext,
        folder: Option<Atom>,
        is_lazy: bool,
        status_outlet: usize,
    ) -> Result<Self, String> {
        let (settings, samples) = (&cx.world.settings, cx.samples());
        let disk = &cx.singleton::<BankDisk>().0;
        let (real_time, max_memory, folders) =
            (settings.real_time, settings.max_memory, cx.search_folders());
        let loader = cx
            .world
            .offload(|| {
                samples.set_max_memory(max_memory);
                BankLoader::new(disk, real_time, folders, samples.clone())
            })
            .map_err(|error| format!("cannot start a thread to load its banks: {error}"))?;
        let banks = Self {
            collection: StateCell::default(),
            rules: StateCell::new(Vec::with_capacity(RESERVED_RULES)),
            starts: Cell::new(0),
            was_merged: Cell::new(false),
            is_lazy,
            status_outlet,
            samples,
            loader: StateCell::new(loader),
        };
        folder.inspect(|folder| _ = banks.open_now(cx, &text_of(cx, *folder)));
        Ok(banks)
    }

    fn report(&self, cx: &mut MessageContext, selector: &str, atoms: &[Atom]) {
        cx.send(self.status_outlet, Message::Other(cx.intern(selector), atoms));
    }

    /// False if the folder is not there.
    fn open_now(&self, cx: &NodeContext, name: &str) -> bool {
        let (folders, samples, is_lazy) = (cx.search_folders(), &self.samples, self.is_lazy);
        let found = cx.world.offload(|| santoor_files::find(&folders, name));
        cx.add_source_file(found.as_ref().unwrap_or(&cx.scope().folder().join(name)));
        match &found {
            Some(path) => {
                let read = || {
                    if is_lazy { Collection::list(path) } else { Collection::load(path, samples) }
                };
                let old = self.replace_collection(cx, cx.world.offload(|| read().into()));
                self.discard(cx, old);
                self.collection.read(cx).includes.iter().for_each(|file| cx.add_source_file(file));
                self.report_diagnostics(cx);
            }
            None => report_missing(cx, name),
        }
        found.is_some()
    }

    /// The lazy banks that were loaded are wanted of the new folder too.
    fn replace_collection(&self, cx: &NodeContext, mut new: Box<Collection>) -> Box<Collection> {
        let mut collection = self.collection.edit(cx);
        new.request_like(&collection);
        std::mem::replace(&mut collection, new)
    }

    fn report_diagnostics(&self, cx: &NodeContext) {
        self.collection.read(cx).diagnostics.iter().for_each(|diagnostic| cx.relay(diagnostic));
    }

    pub fn loadbang(&self, cx: &mut MessageContext) {
        if !self.collection.read(cx).names.is_empty() {
            self.report(cx, "ready", &[]);
        }
    }

    pub fn folder(&self, cx: &mut MessageContext, path: Atom) {
        let name = text_of(cx, path);
        if !cx.spend(FOLDER_WORK) {
            return;
        }
        if !cx.world.is_live() {
            if self.open_now(cx, &name) {
                self.load_queued_now(cx);
                self.report(cx, "ready", &[]);
            }
        } else if self.loader.edit(cx).ask_for_folder(&name, self.is_lazy) {
            self.ask_for_queued(cx);
        } else {
            cx.error("too many folders are loading; wait for `ready`");
        }
    }

    /// Takes in what has loaded. It sets the box's clock while it waits, unless that is set.
    pub fn tick(&self, cx: &mut MessageContext) {
        loop {
            self.ask_for_queued(cx);
            let Some(arrival) = self.loader.edit(cx).next_arrival() else { return };
            match arrival {
                Arrival::Folder(collection) => {
                    let old = self.replace_collection(cx, collection);
                    self.loader.edit(cx).retire(old);
                    self.report_diagnostics(cx);
                    self.report(cx, "ready", &[]);
                }
                Arrival::MissingFolder(name) => report_missing(cx, &name),
                Arrival::Bank(key, source, loaded) => {
                    let is_awaited = self.collection.read(cx).lazy.get(&key).is_some_and(|bank| {
                        bank.residence == Residence::Loading && Arc::ptr_eq(&bank.source, &source)
                    });
                    if is_awaited {
                        self.install(cx, key, loaded);
                    } else {
                        self.discard(cx, (source, loaded));
                    }
                }
            }
        }
    }

    /// Has the recordings freed that have lost their bank, and now their last playhead.
    #[inline]
    pub fn end_block(&self, cx: &NodeContext) {
        if self.samples.take_has_unused() {
            self.loader.edit(cx).free_unused();
        }
        // A reload can leave banks to load, with no clock set.
        if self.was_merged.take() {
            cx.defer_tick();
        }
    }

    /// The key of the bank that an atom names. The number 42 also names a bank called `0042`.
    #[inline]
    pub fn key(&self, cx: &NodeContext, name: Atom) -> Symbol {
        let numbered = || self.collection.read(cx).numbered(name);
        name.symbol().or_else(numbered).unwrap_or_else(|| Symbol::of(&text_of(cx, name)))
    }

    pub fn collection<'a>(&'a self, cx: &'a NodeContext) -> RefMut<'a, Box<Collection>> {
        self.collection.edit(cx)
    }

    /// Reports a bank that cannot play.
    fn find<'a>(&'a self, cx: &'a NodeContext, name: Atom) -> Option<RefMut<'a, Bank>> {
        let key = self.key(cx, name);
        let found = RefMut::filter_map(self.collection.edit(cx), |it| it.banks.get_mut(&key)).ok();
        found.or_else(|| {
            self.report_unplayable(cx, name);
            None
        })
    }

    /// For a rule that would have no effect in the present folder.
    pub fn warn_if_unknown(&self, cx: &NodeContext, name: Atom) {
        let (key, collection) = (self.key(cx, name), self.collection.read(cx));
        let is_known = collection.banks.contains_key(&key) || collection.lazy.contains_key(&key);
        if !is_known && !collection.names.is_empty() {
            cx.warn(format_args!("this folder has no bank named `{}`", *text_of(cx, name)));
        }
    }

    pub fn report_unplayable(&self, cx: &NodeContext, name: Atom) {
        let (collection, mut known) = (self.collection.read(cx), cx.string());
        if let Some(bank) = collection.lazy.get(&self.key(cx, name)) {
            let advice = match bank.residence {
                Residence::Unloaded => "is not loaded; send `load` first",
                _ => "is still loading; wait for `loaded`",
            };
            return cx.error(format_args!("the bank `{}` {advice}", bank.name));
        }
        known.extend(collection.names.iter().take(MAX_NAMES_SHOWN).flat_map(|name| [" ", name]));
        let known = if known.is_empty() { " none" } else { &known };
        cx.error(format_args!("there is no bank named `{}`; it has:{known}", *text_of(cx, name)));
    }

    /// Chooses among all files of a bank, and never the same twice running. It reports a bank that cannot play.
    pub fn next_variation<'a>(&'a self, cx: &'a NodeContext, name: Atom) -> Option<Variation<'a>> {
        let (rules, seed) = (self.rules(cx, self.key(cx, name)), !self.starts.get());
        self.starts.update(|count| count + 1);
        let mut bank = self.find(cx, name).filter(|bank| cx.spend_on_moving(bank.zones.len()))?;
        let index = bank.choose_any(unit(mix(seed, 0)) as f32)?;
        drop(bank);
        let zone = Ref::filter_map(self.collection.read(cx), |collection| {
            collection.banks.get(&rules.bank)?.zones.get(index)
        });
        Some(Variation { zone: zone.ok()?, index, rules, deviation: rules.deviation(seed) })
    }

    pub fn rules(&self, cx: &NodeContext, bank: Symbol) -> Rules {
        let found = self.rules.read(cx).iter().copied().find(|rules| rules.bank == bank);
        found.unwrap_or(Rules::new(bank))
    }

    pub fn change_rules(&self, cx: &NodeContext, name: Atom, change: impl FnOnce(&mut Rules)) {
        let mut changed = self.rules(cx, self.key(cx, name));
        change(&mut changed);
        let mut rules = self.rules.edit(cx);
        if cx.spend(rules.len()) {
            rules.retain(|rules| rules.bank != changed.bank);
            rules.push(changed);
        }
    }

    pub fn set_loop(&self, cx: &NodeContext, name: Atom, on: f32) {
        self.change_rules(cx, name, |rules| rules.is_looped = on != 0.0);
    }

    pub fn set_priority(&self, cx: &NodeContext, name: Atom, priority: f32) {
        self.change_rules(cx, name, |rules| rules.priority = priority);
    }

    pub fn set_limit(&self, cx: &NodeContext, name: Atom, voices: f32) {
        self.change_rules(cx, name, |rules| {
            rules.limit = if voices >= 1.0 { voices as usize } else { usize::MAX }
        });
    }

    pub fn vary(&self, cx: &NodeContext, name: Atom, semitones: f32, db: f32) {
        if semitones.abs() <= MAX_VARY_SEMITONES && db.abs() <= MAX_VARY_DB {
            self.change_rules(cx, name, |rules| rules.vary = [semitones.abs(), db.abs()]);
        } else {
            cx.error("write `vary BANK SEMITONES DB`, with up to 48 semitones and 60 dB");
        }
    }
}
