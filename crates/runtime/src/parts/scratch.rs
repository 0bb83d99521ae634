//! Borrowed lists and strings, so that building a message neither allocates nor fills the stack.

use santoor_patch::atom::Atom;
use std::cell::RefCell;
use std::fmt;
use std::ops::{Deref, DerefMut};

pub trait Reusable: Default {
    /// How many are made ready at load. A patch that needs more, or longer, keeps what it grew.
    const READY: usize;

    fn ready() -> Self;
    fn reset(&mut self);
}

impl Reusable for Vec<Atom> {
    const READY: usize = 64;

    fn ready() -> Self {
        Self::with_capacity(512)
    }

    #[inline]
    fn reset(&mut self) {
        self.clear();
    }
}

impl Reusable for String {
    const READY: usize = 16;

    fn ready() -> Self {
        Self::with_capacity(4096)
    }

    #[inline]
    fn reset(&mut self) {
        self.clear();
    }
}

/// Last in, first out, so the same depth of a cascade gets the same buffer each time.
pub struct ScratchPool<T>(RefCell<Vec<T>>);

impl<T: Reusable> Default for ScratchPool<T> {
    fn default() -> Self {
        Self(RefCell::new((0..T::READY).map(|_| T::ready()).collect()))
    }
}

impl<T: Reusable> ScratchPool<T> {
    #[inline]
    pub fn take(&self) -> Scratch<'_, T> {
        Scratch { value: self.0.borrow_mut().pop().unwrap_or_default(), pool: self }
    }
}

/// Starts empty, and goes back when it is dropped.
pub struct Scratch<'a, T: Reusable> {
    value: T,
    pool: &'a ScratchPool<T>,
}

impl<T: Reusable> Drop for Scratch<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.value.reset();
        self.pool.0.borrow_mut().push(std::mem::take(&mut self.value));
    }
}

impl<T: Reusable> Deref for Scratch<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Reusable> DerefMut for Scratch<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}

impl fmt::Display for Scratch<'_, String> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(out)
    }
}
#[derive(Default)]
pub struct ScratchPools {
    pub lists: ScratchPool<Vec<Atom>>,
    pub strings: ScratchPool<String>,
}
