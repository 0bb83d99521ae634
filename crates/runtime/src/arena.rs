//! A list that grows through a shared reference and never moves an item, so that boxes can be
//! made while others are in the middle of a call.

use std::cell::{Cell, OnceCell};

const PAGE: usize = 256;
const PAGES: usize = 4096;

type Page<T> = Box<[OnceCell<T>; PAGE]>;

pub struct Arena<T> {
    pages: Box<[OnceCell<Page<T>>; PAGES]>,
    len: Cell<u32>,
}

impl<T> Arena<T> {
    pub const CAPACITY: usize = PAGE * PAGES;

    /// Makes an item from its index. `None` when the arena is full.
    pub fn push(&self, make: impl FnOnce(u32) -> T) -> Option<&T> {
        let index = self.len.get() as usize;
        let page = self.pages.get(index / PAGE)?.get_or_init(empty_cells);
        self.len.set(index as u32 + 1);
        Some(page[index % PAGE].get_or_init(|| make(index as u32)))
    }

    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        self.pages.get(index as usize / PAGE)?.get()?[index as usize % PAGE].get()
    }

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
        Self { pages: empty_cells(), len: Cell::new(0) }
    }
}

/// Built on the heap: the array would not fit a small stack.
fn empty_cells<T, const N: usize>() -> Box<[OnceCell<T>; N]> {
    let cells: Box<[OnceCell<T>]> = (0..N).map(|_| OnceCell::new()).collect();
    cells.try_into().unwrap_or_else(|_| unreachable!("the length is N"))
}
