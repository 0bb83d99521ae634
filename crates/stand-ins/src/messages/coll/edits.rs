//! The messages that change a collection.

use super::collection::{Collection, Cursor, Key};
use santoor_runtime::prelude::*;
use std::cmp::Ordering;

/// Why a message has done nothing.
pub enum Refusal {
    BadKey(Atom),
    NoSuchKey(Atom),
    /// With the words that it takes.
    BadArguments(&'static str),
}

impl Refusal {
    pub fn report(self, cx: &NodeContext, selector: Symbol) {
        match self {
            Self::BadKey(key) => cx.error(format_args!(
                "`{}` is no key; use a whole number or a symbol",
                cx.show(&[key])
            )),
            Self::NoSuchKey(key) => cx.error(format_args!("there is no key `{}`", cx.show(&[key]))),
            Self::BadArguments(usage) => {
                cx.error(format_args!("bad arguments; write `{} {usage}`", cx.text(selector)));
            }
        }
    }
}

pub fn key(atom: Atom) -> Result<Key, Refusal> {
    Key::of(atom).ok_or(Refusal::BadKey(atom))
}

fn whole(atom: Atom) -> Result<i32, Refusal> {
    key(atom)?.number.ok_or(Refusal::BadArguments("NUMBER ..."))
}

fn key_and_list(words: &[Atom]) -> Result<(Atom, &[Atom]), Refusal> {
    match words {
        [key, list @ ..] if !list.is_empty() => Ok((*key, list)),
        _ => Err(Refusal::BadArguments("KEY LIST")),
    }
}

fn pair(words: &[Atom]) -> Result<(Key, &[Atom]), Refusal> {
    let pair = words
        .split_first_chunk()
        .and_then(|(&[one, other], rest)| Some((Key::of_pair(one, other)?, rest)));
    pair.ok_or(Refusal::BadArguments("NAME NUMBER"))
}

/// One message to a collection.
pub struct Edit<'a> {
    pub cx: NodeContext<'a>,
    pub collection: &'a mut Collection,
}

impl Edit<'_> {
    pub fn apply(&mut self, selector: Symbol, words: &[Atom]) -> Result<(), Refusal> {
        let first = words.first().copied();
        let only_key = || first.ok_or(Refusal::BadArguments("KEY"));
        let from = || first.map_or(Ok(0), whole);
        match self.cx.text(selector).as_str() {
            "list" | "store" => {
                let (first, list) = key_and_list(words)?;
                self.collection.store(&self.cx, key(first)?, list);
            }
            "nstore" => {
                let (key, list) = pair(words)?;
                self.free_name(key);
                self.collection.store(&self.cx, key, list);
            }
            "insert" => self.insert(words, true)?,
            "insert2" => self.insert(words, false)?,
            "merge" => self.merge(words)?,
            "sub" | "nsub" => self.substitute(words)?,
            "remove" => self.collection.remove(&self.cx, self.existing(only_key()?)?),
            "delete" => self.delete(only_key()?)?,
            "clear" => self.collection.clear(),
            "assoc" => self.associate(pair(words)?.0)?,
            "deassoc" => {
                let number = pair(words)?.0.atom();
                self.collection.set_key(self.existing(number)?, key(number)?);
            }
            "subsym" => self.rename(words)?,
            "swap" => self.swap(words)?,
            "renumber" => {
                let mut numbers = from()?..i32::MAX;
                self.collection.renumber(&self.cx, 0, |old| numbers.next().unwrap_or(old));
            }
            "renumber2" | "separate" => self.shift(from()?),
            "sort" => self.sort(words)?,
            "goto" => self.go_to(first.map_or(Ok(0), |key| self.existing(key))?),
            "start" => self.go_to(0),
            "end" => self.go_to(self.collection.len().saturating_sub(1)),
            _ => self.cx.reject(0, Message::Other(selector, words)),
        }
        Ok(())
    }

    pub fn existing(&self, atom: Atom) -> Result<usize, Refusal> {
        self.collection.find(&self.cx, key(atom)?).ok_or(Refusal::NoSuchKey(atom))
    }

    fn go_to(&mut self, index: usize) {
        let cursor = Cursor { index, moves: [false; 2] };
        self.collection.cursor = Some(cursor).filter(|_| index < self.collection.len());
    }

    /// Makes room for this number.
    fn shift(&mut self, from: i32) {
        self.collection.renumber(&self.cx, 0, |old| old.saturating_add((old >= from).into()));
    }

    fn insert(&mut self, words: &[Atom], always_shifts: bool) -> Result<(), Refusal> {
        let (first, list) = key_and_list(words)?;
        let number = whole(first)?;
        let taken = self.collection.find(&self.cx, Key::numbered(number));
        if always_shifts || taken.is_some() {
            self.shift(number);
        }
        let index = taken.unwrap_or(self.collection.len());
        self.collection.insert(&self.cx, index, Key::numbered(number), list);
        Ok(())
    }

    fn merge(&mut self, words: &[Atom]) -> Result<(), Refusal> {
        let (first, list) = key_and_list(words)?;
        match self.collection.find(&self.cx, key(first)?) {
            Some(index) => {
                let kept = self.collection.list_mut(index).len();
                self.collection.replace_from(&self.cx, index, kept, list);
            }
            None => self.collection.store(&self.cx, key(first)?, list),
        }
        Ok(())
    }

    /// A position that the list lacks is passed over.
    fn substitute(&mut self, words: &[Atom]) -> Result<(), Refusal> {
        let (first, pairs) = key_and_list(words)?;
        let list = self.collection.list_mut(self.existing(first)?);
        for pair in pairs.chunks_exact(2) {
            let position = pair[0].float().and_then(|it| (it as usize).checked_sub(1));
            position.and_then(|at| list.get_mut(at)).into_iter().for_each(|it| *it = pair[1]);
        }
        Ok(())
    }

    fn delete(&mut self, atom: Atom) -> Result<(), Refusal> {
        let index = self.existing(atom)?;
        self.collection.remove(&self.cx, index);
        if let Some(number) = key(atom)?.number {
            self.collection.renumber(&self.cx, index, |old| old - i32::from(old > number));
        }
        Ok(())
    }

    /// Removes the entry that has this name.
    fn free_name(&mut self, key: Key) {
        if let Some(index) = self.collection.find(&self.cx, Key { number: None, ..key }) {
            self.collection.remove(&self.cx, index);
        }
    }

    fn associate(&mut self, key: Key) -> Result<(), Refusal> {
        if self.collection.key(self.existing(key.atom())?) != key {
            self.free_name(key);
        }
        self.collection.set_key(self.existing(key.atom())?, key);
        Ok(())
    }

    fn rename(&mut self, words: &[Atom]) -> Result<(), Refusal> {
        let [Atom::Symbol(new), old @ Atom::Symbol(_), ..] = *words else {
            return Err(Refusal::BadArguments("NEW_NAME OLD_NAME"));
        };
        let index = self.existing(old)?;
        self.collection.set_key(index, Key { name: Some(new), ..self.collection.key(index) });
        Ok(())
    }

    fn swap(&mut self, words: &[Atom]) -> Result<(), Refusal> {
        let [one, other] = *words else { return Err(Refusal::BadArguments("KEY KEY")) };
        let (one, other) = (self.existing(one)?, self.existing(other)?);
        let keys = (self.collection.key(one), self.collection.key(other));
        self.collection.set_key(one, keys.1);
        self.collection.set_key(other, keys.0);
        Ok(())
    }

    /// Symbols come before numbers. A list that is too short counts with its last atom.
    fn sort(&mut self, words: &[Atom]) -> Result<(), Refusal> {
        let [Atom::Float(order), Atom::Float(position), ..] = *words else {
            return Err(Refusal::BadArguments("ORDER POSITION"));
        };
        let (cx, count) = (self.cx, self.collection.len());
        let symbols = &*cx.world.symbols.borrow();
        let field = |(key, list): (Key, &[Atom])| match position {
            ..0.0 => Some(key.atom()),
            _ => list.get((position as usize).saturating_sub(1)).or(list.last()).copied(),
        };
        let compare = |one: (Key, &[Atom]), other: (Key, &[Atom])| {
            let rising = match (field(one), field(other)) {
                (Some(Atom::Float(one)), Some(Atom::Float(other))) => one.total_cmp(&other),
                (Some(Atom::Float(_)), _) => Ordering::Greater,
                (_, Some(Atom::Float(_))) => Ordering::Less,
                (one, other) => {
                    let text =
                        |it: Option<Atom>| it.and_then(Atom::symbol).map(|it| symbols.text(it));
                    text(one).cmp(&text(other))
                }
            };
            if order < 0.0 { rising } else { rising.reverse() }
        };
        let work = count * count.max(1).ilog2() as usize;
        if cx.spend_on_moving(work) {
            cx.world.offload_bulk(work, || self.collection.sort_by(compare));
        }
        Ok(())
    }
}
