//! An array as externals see it: one word of a pointer's size for each sample.
//!
//! They keep its address and use it in any call, so it is a second copy, and each side is brought up to date when
//! the other may have changed it.

use crate::state::cell::StateCell;
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Its first four bytes are the sample.
#[derive(Default)]
#[repr(C)]
pub struct Word {
    sample: AtomicU32,
    alignment: [usize; 0],
}

/// An external holds on to those that it was given, so its address is never left dangling.
pub type Words = [Word];

#[derive(Default)]
pub(super) struct Mirror {
    words: RefCell<Arc<Words>>,
    newer: Cell<Newer>,
}

/// Which copy may have changes that the other lacks.
#[derive(Clone, Copy, Default, PartialEq)]
enum Newer {
    #[default]
    Samples,
    Words,
    Neither,
}

impl Mirror {
    #[cold]
    pub fn pull(&self, samples: &StateCell<Vec<f32>>) {
        if self.newer.get() == Newer::Words {
            self.newer.set(Newer::Neither);
            for (sample, word) in samples.unchecked().iter_mut().zip(&**self.words.borrow()) {
                *sample = f32::from_bits(word.sample.load(Relaxed));
            }
        }
    }

    #[cold]
    pub fn note_edit(&self, samples: &StateCell<Vec<f32>>) {
        self.pull(samples);
        self.newer.set(Newer::Samples);
    }

    pub fn lend(&self, samples: &StateCell<Vec<f32>>, lent: &mut Arc<Words>) -> bool {
        let mut words = self.words.borrow_mut();
        if self.newer.replace(Newer::Words) == Newer::Samples {
            let samples = samples.unchecked();
            if words.len() != samples.len() {
                *words = samples.iter().map(|_| Word::default()).collect();
            }
            for (word, sample) in words.iter().zip(&*samples) {
                word.sample.store(sample.to_bits(), Relaxed);
            }
        }
        let have_moved = !Arc::ptr_eq(&words, lent);
        if have_moved {
            *lent = words.clone();
        }
        have_moved
    }

    pub fn swap(&self, other: &Self) {
        self.words.swap(&other.words);
        self.newer.swap(&other.newer);
    }
}
