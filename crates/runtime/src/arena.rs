//! A list that grows through a shared reference and never moves an item, so that boxes can be
//! made while others are in the middle of a call.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, UnsafeCell};

const PAGE: usize = 256;
const PAGES: usize = 4096;

/// It is written only while it is vacant, when nothing borrows it, or by [`Arena::remove`].
type Slot<T> = UnsafeCell<Option<T>>;
type Page<T> = Box<[Slot<T>; PAGE]>;

pub struct Arena<T> {
    pages: Box<[OnceCell<Page<T>>; PAGES]>,
    len: Cell<u32>,
}

impl<T> Arena<T> {
    pub const CAPACITY: usize = PAGE * PAGES;

    /// Makes an item from its index. `None` when the arena is full.
    pub fn push(&self, make: impl FnOnce(u32) -> T) -> Option<&T> {
        let index = self.len.get();
        self.pages.get(index as usize / PAGE)?.get_or_init(defaults);
        self.len.set(index + 1);
        self.refill(index, make(index))
    }

    /// Puts an item where one has been removed. `None` if that slot is not vacant.
    pub(crate) fn refill(&self, index: u32, item: T) -> Option<&T> {
        let slot = self.slot(index).filter(|_| self.get(index).is_none())?;
        // SAFETY: the slot is vacant, so no reference leads into it.
        unsafe { slot.get().write(Some(item)) };
        self.get(index)
    }

    /// # Safety
    /// No reference to the item may be alive, and no pointer to it be followed again.
    pub(crate) unsafe fn remove(&self, index: u32) -> Option<T> {
        // SAFETY: the caller vouches that nothing borrows the slot.
        self.slot(index).and_then(|slot| unsafe { slot.get().replace(None) })
    }

    #[inline(always)]
    fn slot(&self, index: u32) -> Option<&Slot<T>> {
        Some(&self.pages.get(index as usize / PAGE)?.get()?[index as usize % PAGE])
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        // SAFETY: a slot is not written while an item in it is borrowed.
        self.slot(index).and_then(|slot| unsafe { &*slot.get() }.as_ref())
    }

    /// Vacant slots count too.
    pub fn len(&self) -> usize {
        self.len.get() as usize
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        (0..self.len.get()).filter_map(|index| self.get(index))
    }
}

impl<T> Default for Arena<T> {
    fn default() -> Self {
        Self { pages: defaults(), len: Cell::new(0) }
    }
}

/// Built on the heap: the array would not fit a small stack.
fn defaults<T: Default, const N: usize>() -> Box<[T; N]> {
    let items: Box<[T]> = (0..N).map(|_| T::default()).collect();
    items.try_into().unwrap_or_else(|_| unreachable!("the length is N"))
}
