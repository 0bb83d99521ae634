//! Growable state that cannot be open during a send.

use super::migrate::{Merged, Migrate, State, fingerprint, same_field};
use crate::model::NodeContext;
use crate::time::Time;
use santoor_dsp::declick::FadeSpec;
use santoor_patch::atom::Symbol;
use std::cell::{Ref, RefCell, RefMut};

/// Growable state. It borrows the context while it is open, so sending then does not compile.
#[derive(Default)]
pub struct StateCell<T>(RefCell<T>);

impl<T> StateCell<T> {
    pub fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    #[inline(always)]
    pub fn read<'a>(&'a self, _cx: &'a NodeContext<'_>) -> Ref<'a, T> {
        self.0.borrow()
    }

    #[inline(always)]
    pub fn edit<'a>(&'a self, _cx: &'a NodeContext<'_>) -> RefMut<'a, T> {
        self.0.borrow_mut()
    }

    /// For a migration, which has no context and sends nothing.
    pub(crate) fn unchecked(&self) -> RefMut<'_, T> {
        self.0.borrow_mut()
    }

    /// Replaces the value. If either has many `samples`, the worker makes the new one and frees the old one.
    pub fn rebuild(&self, cx: &NodeContext<'_>, samples: usize, make: impl FnOnce() -> T + Send)
    where
        T: Send,
    {
        let old = self.0.replace(cx.world.offload_samples(samples, make));
        cx.world.offload_samples(samples, || drop(old));
    }
}

impl<T: State> Migrate for StateCell<T> {
    fn fingerprint(&self) -> u64 {
        fingerprint(&*self.0.borrow())
    }

    fn shift_times(&self, by: Time) {
        self.0.borrow_mut().shift_times(by);
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        self.0.borrow().visit_symbols(visit);
    }

    fn swap_with(&self, other: &dyn Migrate) {
        same_field::<Self>(other).inspect(|other| self.0.swap(&other.0));
    }

    fn merge(&self, old: &dyn Migrate, loaded: u64, _: bool) -> Merged {
        let Some(old) = same_field::<Self>(old) else { return Merged::Whole };
        if self.0.borrow_mut().migrate_partial(&mut old.0.borrow_mut())
            || old.fingerprint() == loaded
        {
            Merged::Whole
        } else if T::FITS_ANY_VERSION {
            self.swap_with(old);
            Merged::KeptRunning
        } else {
            Merged::Lost
        }
    }

    fn copy_from(&self, other: &dyn Migrate) {
        same_field::<Self>(other).inspect(|other| self.0.borrow_mut().copy_from(&other.0.borrow()));
    }

    fn silence(&self) {
        self.0.borrow_mut().silence();
    }

    fn keeps_sound(&self) -> bool {
        self.0.borrow().keeps_sound()
    }

    fn begin_declick(&self, fade: FadeSpec) {
        self.0.borrow_mut().begin_declick(fade);
    }
}
