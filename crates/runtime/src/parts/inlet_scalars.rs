//! The last float that each signal or scalar inlet got, kept together so that a plan can see at a
//! glance whether any has changed.

use rustc_hash::FxHashMap;
use std::cell::{Cell, Ref, RefCell};

#[derive(Default)]
pub struct InletScalars {
    values: RefCell<Vec<f32>>,
    generation: Cell<u64>,
    /// For each length, where the runs start that no box uses.
    vacant: RefCell<FxHashMap<usize, Vec<usize>>>,
}

impl InletScalars {
    /// Adds scalars of 0, and returns the index of the first.
    pub(crate) fn add(&self, count: usize) -> usize {
        let mut values = self.values.borrow_mut();
        if let Some(first) = self.vacant.borrow_mut().get_mut(&count).and_then(Vec::pop) {
            values[first..][..count].fill(0.0);
            return first;
        }
        values.extend(std::iter::repeat_n(0.0, count));
        values.len() - count
    }

    pub(crate) fn release(&self, first: usize, count: usize) {
        self.vacant.borrow_mut().entry(count).or_default().push(first);
    }

    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        self.values.borrow()[index]
    }

    #[inline]
    pub fn all(&self) -> Ref<'_, Vec<f32>> {
        self.values.borrow()
    }

    /// Not inlined, or every class's dispatch would carry it.
    #[inline(never)]
    pub fn set(&self, index: usize, value: f32) {
        self.values.borrow_mut()[index] = value;
        self.generation.set(self.generation.get() + 1);
    }

    /// Goes up with every change.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.generation.get()
    }
}
