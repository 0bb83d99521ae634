//! The samples of an array, as the classes that read and write one by name find them.

use super::mirror::{Fetcher, Mirror, Words};
use crate::MAX_CHANNELS;
use crate::prelude::*;
use crate::signal::{PrepareContext, Resource, WakeReason};
use crate::state::migrate::{Merged, Migrate, same_field};
use std::cell::{OnceCell, Ref, RefMut};
use std::ops::Range;
use std::sync::Arc;

/// What is worked on between two checkpoints: some tens of microseconds.
const PART_SAMPLES: usize = 1 << 14;

/// What an array's box offers under its name. It always has at least one sample.
pub struct Table {
    pub samples: Points,
    /// Once a signal box has used it, resizing it makes all signal boxes look their names up again.
    pub feeds_signals: Cell<bool>,
}

/// A [`StateCell`] that counts each edit as a change, which wakes the boxes that read arrays.
pub struct Points {
    samples: StateCell<Vec<f32>>,
    /// There is one once an external has asked for the array.
    mirror: OnceCell<Box<Mirror>>,
    /// Whether they have been edited since loadbang.
    is_edited: Cell<bool>,
    /// Stands for the values that the patch's file gives.
    pub saved_hash: Cell<u64>,
}

impl Migrate for Points {
    fn fingerprint(&self) -> u64 {
        self.catch_up();
        self.samples.fingerprint()
    }

    fn shift_times(&self, _: Time) {}

    fn visit_symbols(&self, _: &mut dyn FnMut(Symbol)) {}

    fn swap_with(&self, other: &dyn Migrate) {
        if let Some(other) = same_field::<Self>(other) {
            self.samples.swap_with(&other.samples);
            if self.mirror.get().or(other.mirror.get()).is_some() {
                self.mirror().swap(other.mirror());
            }
            self.is_edited.swap(&other.is_edited);
        }
    }

    /// What has been recorded stays, as far as it fits, unless the author has typed other values.
    fn merge(&self, old: &dyn Migrate, _: u64, _: bool) -> Merged {
        let Some(old) = same_field::<Self>(old).filter(|old| old.is_edited.get()) else {
            return Merged::Whole;
        };
        old.catch_up();
        let lengths = [self, old].map(|it| it.samples.unchecked().len());
        if self.saved_hash != old.saved_hash {
            Merged::Lost
        } else if lengths[0] == lengths[1] {
            self.swap_with(old);
            Merged::KeptRunning
        } else {
            let kept = lengths[0].min(lengths[1]);
            self.note_edit();
            self.samples.unchecked()[..kept].copy_from_slice(&old.samples.unchecked()[..kept]);
            self.is_edited.set(true);
            Merged::Whole
        }
    }

    fn finish_loading(&self) {
        self.is_edited.set(false);
    }

    fn copy_from(&self, other: &dyn Migrate) {
        let edited = same_field::<Self>(other).filter(|other| other.is_edited.get());
        if let Some(other) = edited {
            other.catch_up();
            self.note_edit();
            self.samples.copy_from(&other.samples);
        }
    }
}

impl Points {
    #[inline(always)]
    pub fn length(&self, cx: &NodeContext) -> usize {
        self.samples.read(cx).len()
    }

    #[inline(always)]
    pub fn capacity(&self, cx: &NodeContext) -> usize {
        self.samples.read(cx).capacity()
    }

    /// If an external has the array, this copies all of it. What runs often should say which samples it needs.
    #[inline(always)]
    pub fn read<'a>(&'a self, cx: &'a NodeContext) -> Ref<'a, Vec<f32>> {
        self.catch_up();
        self.samples.read(cx)
    }

    /// Gives all samples, but only those that `name` names are sure to be up to date. It is called only if an external
    /// has the array.
    #[inline(always)]
    pub fn read_where<'a>(
        &'a self,
        cx: &'a NodeContext,
        name: impl Fn(&mut Fetcher),
    ) -> Ref<'a, Vec<f32>> {
        if let Some(mirror) = self.mirror.get() {
            // Moving it here keeps what it holds in registers on the other path.
            mirror.fetch(&self.samples, &{ name });
        }
        self.samples.read(cx)
    }

    /// Like [`Points::read_where`], for `count` samples from `start`, or as many of them as there are.
    #[inline(always)]
    pub fn read_range<'a>(
        &'a self,
        cx: &'a NodeContext,
        start: usize,
        count: usize,
    ) -> Ref<'a, Vec<f32>> {
        self.read_where(cx, move |fetcher| fetcher.range(start..start.saturating_add(count)))
    }

    /// Takes in what an external may have written.
    #[inline(always)]
    fn catch_up(&self) {
        self.mirror.get().inspect(|mirror| mirror.fetch_all(&self.samples));
    }

    #[inline(always)]
    fn note_edit(&self) {
        self.mirror.get().inspect(|mirror| mirror.note_edit(&self.samples));
    }

    fn mirror(&self) -> &Mirror {
        self.mirror.get_or_init(Box::default)
    }

    /// Call it whenever an external that has the array is about to run. It leaves the samples in `words`, which become
    /// others if the length has changed. True if they have.
    pub fn lend_words(&self, cx: &NodeContext, words: &mut Arc<Words>) -> bool {
        cx.world.wake_counters.note(WakeReason::Array);
        self.is_edited.set(true);
        self.mirror().lend(&self.samples, words)
    }

    #[inline(always)]
    pub fn edit<'a>(&'a self, cx: &'a NodeContext) -> RefMut<'a, Vec<f32>> {
        cx.world.wake_counters.note(WakeReason::Array);
        self.is_edited.set(true);
        self.note_edit();
        self.samples.edit(cx)
    }

    /// Gives all samples, of which only those that [`Points::read_range`] would give may be used.
    #[inline(always)]
    pub fn edit_range<'a>(
        &'a self,
        cx: &'a NodeContext,
        start: usize,
        count: usize,
    ) -> RefMut<'a, [f32]> {
        cx.world.wake_counters.note(WakeReason::Array);
        self.is_edited.set(true);
        if let Some(mirror) = self.mirror.get() {
            mirror.note_ranged_edit(&self.samples, start..start.saturating_add(count));
        }
        RefMut::map(self.samples.edit(cx), Vec::as_mut_slice)
    }

    /// Hands `visit` a range in parts, each with its first index. Sound may be computed between two.
    #[inline]
    pub fn read_in_parts(
        &self,
        cx: &NodeContext,
        range: Range<usize>,
        mut visit: impl FnMut(usize, &[f32]),
    ) {
        in_parts(cx, range, |part| {
            visit(part.start, &self.read_range(cx, part.start, part.len())[part])
        });
    }

    #[inline]
    pub fn edit_in_parts(
        &self,
        cx: &NodeContext,
        range: Range<usize>,
        mut visit: impl FnMut(usize, &mut [f32]),
    ) {
        in_parts(cx, range, |part| {
            visit(part.start, &mut self.edit_range(cx, part.start, part.len())[part])
        });
    }

    /// For the worker, which cannot have the samples that kernels use. It is padded with zeros to `length`.
    pub fn copy(&self, cx: &NodeContext, range: Range<usize>, length: usize) -> Vec<f32> {
        let (mut copy, start) = (cx.world.zeros(length), range.start);
        self.read_in_parts(cx, range, |first, part| {
            copy[first - start..][..part.len()].copy_from_slice(part)
        });
        copy
    }
}

/// Calls `visit` for a range of samples in parts, with a checkpoint between two.
#[inline]
pub fn in_parts(cx: &NodeContext, mut range: Range<usize>, mut visit: impl FnMut(Range<usize>)) {
    while range.len() > PART_SAMPLES {
        visit(range.start..range.start + PART_SAMPLES);
        range.start += PART_SAMPLES;
        cx.world.checkpoint(PART_SAMPLES);
    }
    visit(range);
}

impl Table {
    pub fn new(samples: Vec<f32>) -> Self {
        Self {
            samples: Points {
                samples: StateCell::new(samples),
                mirror: OnceCell::new(),
                is_edited: Cell::new(false),
                saved_hash: Cell::new(0),
            },
            feeds_signals: Cell::new(false),
        }
    }

    /// Swaps all samples at once. The memory limit must have allowed for the new ones.
    pub fn swap(&self, cx: &NodeContext, samples: &mut Vec<f32>) {
        std::mem::swap(&mut *self.samples.edit(cx), samples);
        if self.feeds_signals.get() && samples.len() != self.samples.read(cx).len() {
            cx.world.reprepare();
        }
    }

    /// Like [`Table::swap`], and frees the old ones.
    pub fn replace(&self, cx: &NodeContext, mut samples: Vec<f32>) {
        self.swap(cx, &mut samples);
        cx.world.offload_samples(samples.capacity(), || drop(samples));
    }

    /// The array of that name. If there is none, that is reported.
    pub fn find<'a>(cx: &NodeContext<'a>, name: Symbol) -> Option<(NodeId, &'a Self)> {
        let found = cx.find::<Self>(name).map(|(node, table)| (node.id, table));
        if found.is_none() && name != Symbol::EMPTY {
            cx.error(format_args!("there is no array named {}", cx.text(name)));
        }
        found
    }
}

/// A signal box's array. As in Pd, the name is looked up only on `set` and on a rebuild.
pub struct TableRef {
    pub name: Cell<Symbol>,
    /// The arrays of the channels after the first, which the box's channel instances take.
    pub further: StateCell<Vec<Symbol>>,
    holder: Cell<Option<NodeId>>,
}

/// A number keeps its place, so that the names after it keep their channels. At the end it is left out.
fn channel_names(cx: &NodeContext, words: &[Atom]) -> impl Iterator<Item = Symbol> {
    let count = words.iter().rposition(|word| word.symbol().is_some()).map_or(0, |last| last + 1);
    words[..count].iter().take(MAX_CHANNELS - 1).map(|word| {
        word.symbol().unwrap_or_else(|| {
            cx.error("a number is no name of an array, so its channel is silent");
            Symbol::EMPTY
        })
    })
}

impl TableRef {
    pub fn new(name: Symbol) -> Self {
        Self { name: Cell::new(name), further: StateCell::default(), holder: Cell::new(None) }
    }

    pub fn for_channels(cx: &NodeContext, first: Symbol, further: &[Atom]) -> Self {
        Self { further: StateCell::new(channel_names(cx, further).collect()), ..Self::new(first) }
    }

    /// How many arrays it names.
    pub fn channels(&self, cx: &NodeContext) -> usize {
        1 + self.further.read(cx).len()
    }

    /// With no name at all, the channels stay and fall silent.
    pub fn set_all(&self, cx: &NodeContext, first: Symbol, further: &[Atom]) {
        let (before, mut names) = (self.channels(cx), self.further.edit(cx));
        if first == Symbol::EMPTY && further.is_empty() {
            names.fill(Symbol::EMPTY);
        } else {
            names.clear();
            names.extend(channel_names(cx, further));
        }
        drop(names);
        self.set(cx, first);
        if self.channels(cx) == before { cx.sync_channel_instances() } else { cx.world.replan() }
    }

    /// In a channel instance, takes its name from the reference that `of` finds in the primary. Where there are more
    /// channels than names, these start over.
    pub fn follow<T: Object>(&self, cx: &NodeContext, of: fn(&T) -> &Self) -> &Self {
        if let (primary, channel @ 1..) = cx.primary()
            && let Some(names) = primary.node.get().map(of)
        {
            let further = (channel % names.channels(cx)).checked_sub(1);
            self.name.set(further.map_or(names.name.get(), |at| names.further.read(cx)[at]));
        }
        self
    }

    pub fn set(&self, cx: &NodeContext, name: Symbol) {
        let found = Table::find(cx, name).inspect(|(_, table)| table.feeds_signals.set(true));
        self.name.set(name);
        self.holder.set(found.map(|(holder, _)| holder));
    }

    pub fn prepare_to_read(&self, cx: &mut PrepareContext) {
        self.set(cx, self.name.get());
        cx.shares(Resource::Array, self.holder.get());
    }

    pub fn prepare_to_write(&self, cx: &mut PrepareContext) {
        self.set(cx, self.name.get());
        cx.changes(Resource::Array, self.holder.get());
    }

    #[inline(always)]
    pub fn get<'a>(&self, cx: &NodeContext<'a>) -> Option<&'a Table> {
        cx.world.node(self.holder.get()?)?.shared()
    }
}
