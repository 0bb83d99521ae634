//! An array as externals see it: one word of a pointer's size for each sample.
//!
//! They keep its address and may use any of it in any call, so it is a second copy. From such a call on, the words are
//! the true ones. A box then fetches only the samples that it is about to use, and those that it edits are copied back.

use crate::state::cell::StateCell;
use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// An array up to this length is fetched whole once its parts have cost as much, and is then free to read until an
/// external runs again. With a longer one, that would make a block late.
const MAX_FETCHED_AT_ONCE: usize = 1 << 15;
/// How far from a place an interpolation may read. At the ends of the array all four points lie on one side.
const REACH: usize = 3;
/// A gap of up to this many samples is cheaper to fetch than to skip.
const MAX_GAP: usize = 16;

/// Its first four bytes are the sample.
#[derive(Default)]
#[repr(C)]
pub struct Word {
    sample: AtomicU32,
    alignment: [usize; 0],
}

impl Word {
    #[inline(always)]
    pub fn get(&self) -> f32 {
        f32::from_bits(self.sample.load(Relaxed))
    }

    #[inline(always)]
    pub fn set(&self, sample: f32) {
        self.sample.store(sample.to_bits(), Relaxed);
    }
}

/// An external holds on to those that it was given, so its address is never left dangling.
pub type Words = [Word];

#[derive(Default)]
pub(super) struct Mirror {
    words: RefCell<Arc<Words>>,
    newer: Cell<Newer>,
    /// The samples of the last ranged edit, if the words do not have them yet.
    edited: Cell<Range<usize>>,
    /// How many samples have been fetched since an external ran.
    fetched: Cell<usize>,
}

/// Which copy may have changes that the other lacks, outside [`Mirror::edited`].
#[derive(Clone, Copy, Default, PartialEq)]
enum Newer {
    #[default]
    Samples,
    Words,
    Neither,
}

/// Is told which samples a box is about to read, and brings those up to date.
pub struct Fetcher<'a> {
    samples: &'a mut [f32],
    words: &'a Words,
    count: usize,
}

impl Fetcher<'_> {
    /// That of the whole array.
    pub fn length(&self) -> usize {
        self.samples.len()
    }

    /// It may reach beyond the array.
    pub fn range(&mut self, range: Range<usize>) {
        let range = within(range, self.length());
        self.count += range.len();
        for (sample, word) in self.samples[range.clone()].iter_mut().zip(&self.words[range]) {
            *sample = word.get();
        }
    }

    /// All that an interpolation reads at these places. One outside the array stands for the nearer end, and NaN for
    /// the start.
    pub fn around(&mut self, places: impl IntoIterator<Item = f64>) {
        let last = self.length().saturating_sub(1);
        let mut wholes = places.into_iter().map(|place| (place as u32 as usize).min(last));
        let Some(first) = wholes.next() else { return };
        let reach = |low: usize, high| low.saturating_sub(REACH)..high + REACH + 1;
        let (mut low, mut high) = (first, first);
        for whole in wholes {
            if whole + MAX_GAP < low || whole > high + MAX_GAP {
                self.range(reach(low, high));
                (low, high) = (whole, whole);
            }
            (low, high) = (low.min(whole), high.max(whole));
        }
        self.range(reach(low, high));
    }
}

fn within(range: Range<usize>, length: usize) -> Range<usize> {
    let end = range.end.min(length);
    range.start.min(end)..end
}

fn store(samples: &[f32], words: &Words) {
    words.iter().zip(samples).for_each(|(word, sample)| word.set(*sample));
}

impl Mirror {
    fn store_edited(&self, samples: &[f32]) {
        let range = self.edited.take();
        store(&samples[range.clone()], &self.words.borrow()[range]);
    }

    /// Calls `name` unless all samples are up to date.
    #[cold]
    pub fn fetch(&self, samples: &StateCell<Vec<f32>>, name: &dyn Fn(&mut Fetcher)) {
        if self.newer.get() != Newer::Words {
            return;
        }
        let (mut samples, words) = (samples.unchecked(), self.words.borrow());
        self.store_edited(&samples);
        let (length, mut fetcher) =
            (words.len(), Fetcher { samples: &mut samples, words: &words, count: 0 });
        if self.fetched.get() >= length && length <= MAX_FETCHED_AT_ONCE {
            fetcher.range(0..length);
            return self.newer.set(Newer::Neither);
        }
        name(&mut fetcher);
        self.fetched.update(|count| count.saturating_add(fetcher.count));
    }

    #[cold]
    pub fn fetch_all(&self, samples: &StateCell<Vec<f32>>) {
        if self.newer.get() == Newer::Words {
            self.fetch(samples, &|fetcher| fetcher.range(0..usize::MAX));
            self.newer.set(Newer::Neither);
        }
    }

    /// For an edit that may change any sample, and the length.
    #[cold]
    pub fn note_edit(&self, samples: &StateCell<Vec<f32>>) {
        self.fetch_all(samples);
        self.edited.take();
        self.newer.set(Newer::Samples);
    }

    #[cold]
    pub fn note_ranged_edit(&self, samples: &StateCell<Vec<f32>>, range: Range<usize>) {
        if self.newer.get() != Newer::Samples {
            self.fetch(samples, &|fetcher| fetcher.range(range.clone()));
            let samples = samples.unchecked();
            self.store_edited(&samples);
            self.edited.set(within(range, samples.len()));
        }
    }

    pub fn lend(&self, samples: &StateCell<Vec<f32>>, lent: &mut Arc<Words>) -> bool {
        let samples = samples.unchecked();
        self.store_edited(&samples);
        self.fetched.set(0);
        let mut words = self.words.borrow_mut();
        if self.newer.replace(Newer::Words) == Newer::Samples {
            if words.len() != samples.len() {
                *words = samples.iter().map(|_| Word::default()).collect();
            }
            store(&samples, &words);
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
        self.edited.swap(&other.edited);
    }
}
