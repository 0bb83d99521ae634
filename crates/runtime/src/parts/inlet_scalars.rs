//! The last float that each signal or scalar inlet got, kept together so that a plan can see at a
//! glance whether any has changed.

use std::cell::{Cell, Ref, RefCell};

#[derive(Default)]
pub struct InletScalars {
    values: RefCell<Vec<f32>>,
    generation: Cell<u64>,
}

impl InletScalars {
    /// Adds scalars of 0, and returns the index of the first.
    pub(crate) fn add(&self, count: usize) -> usize {
        let mut values = self.values.borrow_mut();
        values.extend(std::iter::repeat_n(0.0, count));
        values.len() - count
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
