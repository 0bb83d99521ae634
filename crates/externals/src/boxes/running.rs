//! The C object of a box, and how it passes to the same box in the next version of the patch.
//!
//! The new version makes an object of its own, so that its loadbang gets the right answers. If the box is unchanged,
//! the two are then swapped, and the fresh one is freed with the old version.

use super::lifetime;
use crate::instance::{Instance, StoredMessage};
use crate::{epochs, listing, lock};
use rustc_hash::FxBuildHasher;
use santoor_runtime::prelude::{Symbol, Time};
use santoor_runtime::{Merged, Migrate};
use std::any::Any;
use std::cell::{Cell, RefCell};
use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

/// A box that gets more at loadbang is made afresh if any of it changes.
const MAX_LOADING_ATOMS: usize = 4096;

/// A message with its inlet.
pub type Delivery = (usize, StoredMessage);

pub struct Running {
    pub instance: RefCell<Arc<Instance>>,
    /// Stands for the box's text, its saved contents, and what `loading` has had no room for.
    written: Cell<u64>,
    /// What the box got while its patch loaded.
    loading: RefCell<Vec<Delivery>>,
    loading_atoms: Cell<usize>,
    /// Those of them that an object from the last version has yet to get.
    pub missed: RefCell<Vec<Delivery>>,
}

impl Running {
    pub fn new(instance: Arc<Instance>) -> Self {
        let (loading, loading_atoms, missed) = Default::default();
        Self {
            written: Cell::new(instance.text),
            instance: instance.into(),
            loading,
            loading_atoms,
            missed,
        }
    }

    pub fn note_written(&self, value: impl Hash) {
        self.written.update(|hash| FxBuildHasher.hash_one((hash, value)));
    }

    /// An object that has been made anew needs the messages that its box got while the patch loaded.
    pub fn replay_loading(&self) {
        self.missed.replace(self.loading.borrow().clone());
    }

    pub fn note_loading(&self, inlet: usize, message: StoredMessage) {
        self.loading_atoms.update(|count| count + message.atoms.len() + 1);
        if self.loading_atoms.get() <= MAX_LOADING_ATOMS {
            self.loading.borrow_mut().push((inlet, message));
        } else {
            self.note_written((inlet, message));
        }
    }
}

/// Only the changed ones, unless one of them is part of a series such as `clear, add 1, add 2`.
fn to_send_again(old: &[Delivery], new: &[Delivery]) -> Vec<Delivery> {
    let changed = Vec::from_iter(new.iter().filter(|it| !old.contains(it)).cloned());
    let is_alone = |(inlet, message): &Delivery| {
        new.iter().filter(|it| it.0 == *inlet && it.1.selector == message.selector).count() == 1
    };
    if changed.iter().all(is_alone) { changed } else { new.to_vec() }
}

impl Migrate for Running {
    fn fingerprint(&self) -> u64 {
        self.written.get()
    }

    fn shift_times(&self, by: Time) {
        let (_guard, instance) = (lock::hold(), self.instance.borrow());
        instance.shift_times(by);
    }

    fn visit_symbols(&self, _: &mut dyn FnMut(Symbol)) {}

    fn swap_with(&self, successor: &dyn Migrate) {
        let Some(successor) = (successor as &dyn Any).downcast_ref::<Self>() else { return };
        let _guard = lock::hold();
        if self.instance.borrow().object.get().is_null() {
            return;
        }
        listing::hide();
        self.instance.swap(&successor.instance);
        let [fresh, kept] = [self, successor].map(|it| it.instance.borrow());
        fresh.place.swap(&kept.place);
        kept.is_kept.set(true);
        epochs::CHAINS.advance();
        epochs::WIRES.advance();
        if self.loading != successor.loading {
            successor
                .missed
                .replace(to_send_again(&self.loading.borrow(), &successor.loading.borrow()));
        }
    }

    fn merge(&self, _: &dyn Migrate, _: u64, _: bool) -> Merged {
        Merged::Lost
    }

    fn can_be_copied(&self) -> bool {
        let _guard = lock::hold();
        lifetime::Ports::of(&self.instance.borrow()).is_none_or(|ports| !ports.has_dsp)
    }

    fn copy_from(&self, _: &dyn Migrate) {}
}

impl Drop for Running {
    fn drop(&mut self) {
        lifetime::free(self.instance.get_mut());
    }
}
