//! The contents of a `[coll]`: lists in an order, each under a number, a name or both.

use santoor_runtime::prelude::*;
use std::cmp::Ordering;
use std::ops::Range;

/// What a collection can hold before it has to allocate.
const RESERVED_ENTRIES: usize = 256;
const RESERVED_ATOMS: usize = 1024;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Key {
    pub number: Option<i32>,
    pub name: Option<Symbol>,
}

state_fields!(Key { number, name });

impl Key {
    pub fn numbered(number: i32) -> Self {
        Self { number: Some(number), name: None }
    }

    /// `None` unless it is a symbol or a whole number.
    pub fn of(atom: Atom) -> Option<Self> {
        match atom {
            Atom::Float(value) if f64::from(value as i32) == value => {
                Some(Self::numbered(value as i32))
            }
            _ => Some(Self { number: None, name: Some(atom.symbol()?) }),
        }
    }

    /// From a number and a name, in either order.
    pub fn of_pair(one: Atom, other: Atom) -> Option<Self> {
        let (one, other) = (Self::of(one)?, Self::of(other)?);
        let (number, name) = one.number.or(other.number).zip(one.name.or(other.name))?;
        Some(Self { number: Some(number), name: Some(name) })
    }

    /// Its number, or else its name.
    pub fn atom(self) -> Atom {
        self.number.map_or(self.name.unwrap_or_default().into(), |it| Atom::Float(it.into()))
    }
}

#[derive(Clone, Copy)]
struct Entry {
    key: Key,
    /// Where its list is among the atoms, which a sort leaves in their places.
    start: usize,
    length: usize,
    /// Its index before a sort, which breaks ties.
    rank: usize,
}

state_fields!(Entry { key, start, length });

impl Entry {
    fn atoms(&self) -> Range<usize> {
        self.start..self.start + self.length
    }
}

/// Where `next` and `prev` go on from.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub index: usize,
    /// Whether `prev` and `next` move before they send, as they do from an entry that has been sent.
    pub moves: [bool; 2],
}

state_fields!(Cursor { index, moves });

pub struct Collection {
    entries: Vec<Entry>,
    atoms: Vec<Atom>,
    /// Whether all entries have numbers, and these rise, so that one is found by bisection.
    is_ascending: bool,
    pub cursor: Option<Cursor>,
}

state_fields!(Collection { entries, atoms, cursor });

impl Default for Collection {
    fn default() -> Self {
        Self {
            entries: Vec::with_capacity(RESERVED_ENTRIES),
            atoms: Vec::with_capacity(RESERVED_ATOMS),
            is_ascending: true,
            cursor: None,
        }
    }
}

fn rises(one: &Entry, next: &Entry) -> bool {
    one.key.number.zip(next.key.number).is_some_and(|(one, next)| one < next)
}

impl Collection {
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The entries and their atoms together.
    pub fn size(&self) -> usize {
        self.entries.len() + self.atoms.len()
    }

    pub fn get(&self, index: usize) -> Option<(Key, &[Atom])> {
        self.entries.get(index).map(|entry| (entry.key, &self.atoms[entry.atoms()]))
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &[Atom])> {
        (0..).map_while(|index| self.get(index))
    }

    pub fn list_mut(&mut self, index: usize) -> &mut [Atom] {
        &mut self.atoms[self.entries[index].atoms()]
    }

    /// The first entry with the key's number, or if it has none, with its name.
    pub fn find(&self, cx: &NodeContext, key: Key) -> Option<usize> {
        if key.number.is_some() && self.is_ascending {
            return self.entries.binary_search_by_key(&key.number, |entry| entry.key.number).ok();
        }
        let found = self.entries.iter().position(|entry| match key.number {
            Some(_) => entry.key.number == key.number,
            None => entry.key.name == key.name,
        });
        // The answer stands even if this ends the cascade.
        _ = cx.spend_on_moving(found.unwrap_or(self.len()));
        found
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.atoms.clear();
        (self.is_ascending, self.cursor) = (true, None);
    }

    /// Makes room, on the worker if that moves much. False if the patch may not grow.
    pub fn reserve(&mut self, cx: &NodeContext, entries: usize, atoms: usize) -> bool {
        let (size, may_grow) = (self.size(), cx.may_hold(self.size() + entries + atoms));
        let fits = self.len() + entries <= self.entries.capacity()
            && self.atoms.len() + atoms <= self.atoms.capacity();
        if may_grow && !fits {
            cx.world.offload_bulk(size + entries + atoms, || {
                self.entries.reserve(entries);
                self.atoms.reserve(atoms);
            });
        }
        may_grow
    }

    pub fn insert(&mut self, cx: &NodeContext, index: usize, key: Key, list: &[Atom]) {
        if !self.reserve(cx, 1, list.len()) || !cx.spend_on_moving(self.len() - index) {
            return;
        }
        let entry = Entry { key, start: self.atoms.len(), length: list.len(), rank: 0 };
        cx.append(&mut self.atoms, Message::List(list));
        self.entries.insert(index, entry);
        self.note_key(index);
        if let Some(cursor) = self.cursor.as_mut().filter(|cursor| cursor.index >= index) {
            cursor.index += 1;
        }
    }

    /// Replaces the entry that has the key's number, or else its name, or adds one at the end.
    pub fn store(&mut self, cx: &NodeContext, key: Key, list: &[Atom]) {
        let Some(index) = self.find(cx, key) else { return self.insert(cx, self.len(), key, list) };
        self.set_key(index, key);
        self.replace_from(cx, index, 0, list);
    }

    /// Keeps that many atoms of an entry's list, and puts these after them.
    pub fn replace_from(&mut self, cx: &NodeContext, index: usize, kept: usize, new: &[Atom]) {
        let Range { start, end } = self.entries[index].atoms();
        let old = start + kept..end;
        if old.len() == new.len() {
            return self.atoms[old].copy_from_slice(new);
        }
        let size = self.size();
        if self.reserve(cx, 0, new.len().saturating_sub(old.len())) && cx.spend_on_moving(size) {
            cx.world.offload_bulk(size, || {
                for later in self.entries.iter_mut().filter(|entry| entry.start >= end) {
                    later.start = later.start - old.len() + new.len();
                }
                (self.entries[index].start, self.entries[index].length) = (start, kept + new.len());
                self.atoms.splice(old, new.iter().copied());
            });
        }
    }

    /// A cursor on it moves to the entry that follows.
    pub fn remove(&mut self, cx: &NodeContext, index: usize) {
        self.replace_from(cx, index, 0, &[]);
        self.entries.remove(index);
        let count = self.len();
        self.cursor =
            self.cursor.filter(|_| count > 0).map(|cursor| match cursor.index.cmp(&index) {
                Ordering::Less => cursor,
                Ordering::Equal => Cursor { index: index % count, moves: [true, false] },
                Ordering::Greater => Cursor { index: cursor.index - 1, ..cursor },
            });
    }

    pub fn key(&self, index: usize) -> Key {
        self.entries[index].key
    }

    pub fn set_key(&mut self, index: usize, key: Key) {
        self.entries[index].key = key;
        self.note_key(index);
    }

    fn note_key(&mut self, index: usize) {
        let around = &self.entries[index.saturating_sub(1)..self.len().min(index + 2)];
        self.is_ascending &= self.entries[index].key.number.is_some() && around.is_sorted_by(rises);
    }

    fn note_all_keys(&mut self) {
        self.is_ascending = self.entries.first().is_none_or(|first| first.key.number.is_some())
            && self.entries.is_sorted_by(rises);
    }

    /// Gives each entry from this index on that has a number another, in their order.
    pub fn renumber(&mut self, cx: &NodeContext, first: usize, mut new: impl FnMut(i32) -> i32) {
        if cx.spend_on_moving(self.len()) {
            self.entries
                .iter_mut()
                .skip(first)
                .for_each(|entry| entry.key.number = entry.key.number.map(&mut new));
            self.note_all_keys();
        }
    }

    /// Entries that compare equal keep their order, and the cursor keeps its entry.
    pub fn sort_by(&mut self, compare: impl Fn((Key, &[Atom]), (Key, &[Atom])) -> Ordering) {
        self.entries.iter_mut().enumerate().for_each(|(index, entry)| entry.rank = index);
        let view = |entry: &Entry| (entry.key, &self.atoms[entry.atoms()]);
        // A stable sort would allocate.
        self.entries.sort_unstable_by(|one, other| {
            compare(view(one), view(other)).then(one.rank.cmp(&other.rank))
        });
        if let Some(cursor) = &mut self.cursor {
            cursor.index = self.entries.iter().position(|it| it.rank == cursor.index).unwrap_or(0);
        }
        self.note_all_keys();
    }

    /// Moves the cursor one entry on or back, round the ends, and gives its index.
    pub fn step(&mut self, is_forward: bool) -> Option<usize> {
        let last = self.len().checked_sub(1)?;
        let index = match self.cursor {
            None => 0,
            Some(Cursor { index, moves }) if !moves[usize::from(is_forward)] => index,
            Some(Cursor { index, .. }) => (index + if is_forward { 1 } else { last }) % self.len(),
        };
        self.cursor = Some(Cursor { index, moves: [true; 2] });
        Some(index)
    }
}
