//! `load` and `unload`, for banks that take memory only between the two.

use super::Banks;
use santoor_files::bank::{Loaded, Residence};
use santoor_runtime::prelude::*;

/// What loading a bank counts as in the work budget.
const BANK_WORK: usize = 10_000;
const POLL_MS: f64 = 5.0;

impl Banks {
    pub fn load(&self, cx: &mut MessageContext, name: Atom) {
        let key = self.key(cx, name);
        let number = if let Atom::Float(number) = name { Some(number) } else { None };
        if self.collection.read(cx).banks.contains_key(&key) {
            self.report(cx, "loaded", &[name]);
        } else if !self.collection.read(cx).lazy.contains_key(&key) {
            self.report_unplayable(cx, name);
            self.report(cx, "failed", &[name]);
        } else if cx.spend(BANK_WORK) {
            self.collection.edit(cx).request(key, number);
            if cx.world.is_live() { self.ask_for_queued(cx) } else { self.load_queued_now(cx) }
        }
    }

    pub(super) fn load_queued_now(&self, cx: &mut MessageContext) {
        loop {
            let Some(key) = self.collection.edit(cx).queue.pop_front() else { return };
            let source = self.collection.read(cx).lazy.get(&key).map(|bank| bank.source.clone());
            if let (Some(source), samples) = (source, &self.samples) {
                let loaded = cx.world.offload(|| source.load(samples));
                self.install(cx, key, loaded);
            }
        }
    }

    pub fn unload(&self, cx: &mut MessageContext, name: Atom) {
        let key = self.key(cx, name);
        if !self.is_lazy {
            return cx.warn("`unload` has no effect unless the box has `-lazy`");
        }
        if !self.collection.read(cx).lazy.contains_key(&key) {
            return self.report_unplayable(cx, name);
        }
        let bank = self.collection.edit(cx).unload(key);
        self.discard(cx, bank);
    }

    /// The worker drops the lists, and the loader the recordings that no voice plays, which takes longer.
    pub(super) fn discard(&self, cx: &NodeContext, banks: impl Send) {
        cx.world.offload(|| drop(banks));
        self.loader.edit(cx).free_unused();
    }

    /// Hands the loader as many banks as it has room for.
    pub(super) fn ask_for_queued(&self, cx: &NodeContext) {
        let (mut collection, mut loader) = (self.collection.edit(cx), self.loader.edit(cx));
        while let Some(&key) = collection.queue.front()
            && collection.lazy.get(&key).is_none_or(|bank| loader.ask_for_bank(key, &bank.source))
        {
            collection.queue.pop_front();
        }
        if loader.is_waiting() && cx.clock().is_none() {
            cx.set_clock(cx.due_in_ms(POLL_MS));
        }
    }

    /// Lets a bank play that was loading.
    pub(super) fn install(
        &self,
        cx: &mut MessageContext,
        key: Symbol,
        (mut bank, diagnostics): Loaded,
    ) {
        let (mut name, mut collection) = (cx.string(), self.collection.edit(cx));
        let Some(lazy) = collection.lazy.get_mut(&key) else { return };
        let (has_failed, number) = (bank.zones.is_empty(), lazy.number);
        lazy.residence = if has_failed { Residence::Unloaded } else { Residence::Loaded };
        name.push_str(&lazy.name);
        let former = collection.banks.remove(&key);
        former.as_ref().inspect(|former| bank.migrate_from(former));
        let unused = if has_failed { Some(bank) } else { collection.banks.insert(key, bank) };
        drop(collection);
        // Much was said when the folder was listed.
        let is_new = |it: &&_| !self.collection.read(cx).diagnostics.contains(it);
        diagnostics.iter().filter(is_new).for_each(|diagnostic| cx.relay(diagnostic));
        let is_news = has_failed || former.is_none();
        self.discard(cx, (former, unused, diagnostics));
        if is_news {
            let name = number.map_or_else(|| cx.intern(&name).into(), Atom::Float);
            self.report(cx, if has_failed { "failed" } else { "loaded" }, &[name]);
        }
    }
}
