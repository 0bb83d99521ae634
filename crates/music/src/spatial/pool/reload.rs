//! Carries the emitters over a reload.

use super::EmitterPool;
use crate::handle::Ending;
use crate::spatial::emitter::Emitter;
use rustc_hash::FxHasher;
use santoor_runtime::prelude::*;

impl EmitterPool {
    /// Takes on the time and the pause of another pool, and those of its emitters that `is_kept` picks.
    fn continue_from(&mut self, old: &Self, is_kept: impl Fn(&Self, &Emitter) -> bool) {
        (self.block_start, self.present, self.pause) = (old.block_start, old.present, old.pause);
        let start = if self.is_paused() { u64::MAX } else { self.present };
        self.emitters.iter_mut().for_each(|emitter| emitter.played = start);
        (self.serial, self.next_ranking) = (self.serial.max(old.serial), 0);
        for former in &old.emitters {
            if !is_kept(self, former)
                || self.is_full()
                || self.emitters.len() == self.emitters.capacity()
            {
                self.endings.extend(former.handle.map(|handle| (handle, Ending::Released)));
                continue;
            }
            if let Some(index) = former.handle.and_then(|handle| self.indices.remove(&handle)) {
                self.remove(index);
            }
            let index = self.push(former.clone());
            self.voices.take_over(&mut self.emitters[index], index, &old.voices);
        }
    }
}

impl State for EmitterPool {
    fn digest(&self, hasher: &mut FxHasher) {
        self.voices.digest(hasher);
        self.emitters.iter().for_each(|it| ((it.handle, it.bank), it.origin).digest(hasher));
    }

    fn shift_times(&mut self, by: Time) {
        self.emitters.iter_mut().for_each(|emitter| emitter.pose.shift_times(by));
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.endings.visit_symbols(visit);
        self.indices.keys().for_each(|handle| handle.visit_symbols(visit));
    }

    /// All emitters go on, but for those of loadbang that the author has changed or deleted.
    fn migrate_partial(&mut self, old: &mut Self) -> bool {
        self.endings.take_over(&mut old.endings);
        self.continue_from(old, |pool, former| {
            let successor =
                former.handle.and_then(|handle| pool.find(handle)).map(|it| &pool.emitters[it]);
            former.origin.is_none()
                || successor.is_some_and(|it| (it.bank, it.origin) == (former.bank, former.origin))
        });
        true
    }

    fn copy_from(&mut self, other: &Self) {
        self.silence();
        self.endings.clear();
        self.continue_from(other, |_, _| true);
    }

    fn silence(&mut self) {
        let handles = self.emitters.drain(..).filter_map(|emitter| emitter.handle);
        self.endings.extend(handles.map(|handle| (handle, Ending::Released)));
        self.indices.clear();
        self.voices.clear();
    }
}
