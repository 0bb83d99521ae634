//! A text: atoms divided into lines by semicolons and commas, with an index of where the lines end.

use santoor_patch::lexer;
use santoor_runtime::prelude::*;
use std::fmt::Write;
use std::ops::Range;

/// What a text can hold before it has to allocate.
const RESERVED_ATOMS: usize = 2048;
/// Moving this many atoms in memory counts as one unit of work.
const MOVES_PER_WORK: usize = 16;

/// The position of a reader that has finished. It stays there when the text grows.
pub const FINISHED: usize = usize::MAX;

pub struct Lines {
    atoms: Vec<Atom>,
    /// The position of each semicolon and comma.
    separators: Vec<u32>,
}

state_fields!(Lines { atoms });

impl Default for Lines {
    fn default() -> Self {
        Self {
            atoms: Vec::with_capacity(RESERVED_ATOMS),
            separators: Vec::with_capacity(RESERVED_ATOMS),
        }
    }
}

pub fn is_separator(atom: &Atom) -> bool {
    matches!(atom, Atom::Semicolon | Atom::Comma)
}

impl Lines {
    #[inline]
    pub fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// Whether the last line lacks its separator.
    pub fn is_open(&self) -> bool {
        self.atoms.last().is_some_and(|last| !is_separator(last))
    }

    pub fn count(&self) -> usize {
        self.separators.len() + usize::from(self.is_open())
    }

    /// Where a line is, without its separator.
    #[inline]
    pub fn line(&self, index: usize) -> Option<Range<usize>> {
        let start = match index.checked_sub(1) {
            Some(previous) => *self.separators.get(previous)? as usize + 1,
            None => 0,
        };
        let end = self.separators.get(index).map_or(self.atoms.len(), |&end| end as usize);
        (start < self.atoms.len()).then_some(start..end)
    }

    /// [`Lines::line`] for a number from a message.
    #[inline]
    pub fn numbered(&self, number: f32) -> Option<Range<usize>> {
        self.line(index(number)?)
    }

    /// From this position up to the next separator.
    pub fn rest_of_line(&self, start: usize) -> &[Atom] {
        self.atoms.get(start..).and_then(|rest| rest.split(is_separator).next()).unwrap_or_default()
    }

    pub fn clear(&mut self) {
        self.atoms.clear();
        self.separators.clear();
    }

    pub fn append(&mut self, cx: &NodeContext, atoms: &[Atom]) {
        self.replace(cx, self.atoms.len()..self.atoms.len(), atoms);
    }

    pub fn insert_line(&mut self, cx: &NodeContext, at: usize, atoms: &[Atom]) {
        let mut line = cx.list();
        cx.append(&mut line, Message::List(atoms));
        line.push(Atom::Semicolon);
        self.replace(cx, at..at, &line);
    }

    pub fn append_line(&mut self, cx: &NodeContext, atoms: &[Atom]) {
        self.insert_line(cx, self.atoms.len(), atoms);
    }

    /// Appends a list in which symbols stand for separators and `$` words, as [`Lines::to_list`] makes.
    pub fn append_list(&mut self, cx: &NodeContext, list: &[Atom]) {
        let mut atoms = cx.list();
        atoms.extend(
            list.iter()
                .inspect(|_| cx.world.checkpoint(1))
                .map(|atom| atom.symbol().map_or(*atom, |it| unquote(cx, it))),
        );
        self.append(cx, &atoms);
    }

    pub fn to_list(&self, cx: &NodeContext, list: &mut Vec<Atom>) {
        list.extend(
            self.atoms.iter().inspect(|_| cx.world.checkpoint(1)).map(|atom| quote(cx, *atom)),
        );
    }

    /// Every edit comes through here, and moves the index along with the atoms.
    pub fn replace(&mut self, cx: &NodeContext, old: Range<usize>, new: &[Atom]) {
        let length = self.atoms.len() - old.len() + new.len();
        let moved = if old.len() == new.len() { 0 } else { self.atoms.len() - old.end };
        if cx.may_hold(length) && cx.spend(moved / MOVES_PER_WORK) {
            let copied = if length > self.atoms.capacity() { length } else { moved + new.len() };
            cx.world.offload_bulk(copied, || self.splice(old, new, moved));
        }
    }

    /// `moved` is how many atoms after the old ones change their place.
    fn splice(&mut self, old: Range<usize>, new: &[Atom], moved: usize) {
        let (old_length, new_end) = (self.atoms.len(), old.start + new.len());
        let length = old_length - old.len() + new.len();
        if length > self.atoms.capacity() {
            self.atoms.reserve(length - old_length);
            self.separators.reserve(self.atoms.capacity() - self.separators.len());
        }
        self.atoms.resize(length.max(old_length), Atom::Semicolon);
        self.atoms.copy_within(old.end..old.end + moved, new_end);
        self.atoms.truncate(length);
        self.atoms[old.start..new_end].copy_from_slice(new);

        let count_before =
            |position| self.separators.partition_point(|&at| (at as usize) < position);
        let (first, kept) = (count_before(old.start), count_before(old.end));
        self.separators.drain(first..kept);
        if moved > 0 {
            for at in &mut self.separators[first..] {
                *at = (*at as usize - old.end + new_end) as u32;
            }
        }
        let later = self.separators.len() - first;
        let added = (old.start as u32..).zip(new).filter(|(_, atom)| is_separator(atom));
        self.separators.extend(added.map(|(at, _)| at));
        self.separators[first..].rotate_left(later);
    }
}

/// A line or field number, truncated. `None` if that is negative.
#[inline]
pub fn index(number: f32) -> Option<usize> {
    (number > -1.0).then_some(number as usize)
}

#[inline]
fn quote(cx: &NodeContext, atom: Atom) -> Atom {
    let is_special =
        |symbol| cx.world.symbols.borrow().text(symbol).bytes().any(|it| b";,$\\".contains(&it));
    match atom {
        Atom::Float(_) => atom,
        Atom::Symbol(symbol) if !is_special(symbol) => atom,
        Atom::Semicolon => Atom::Symbol(cx.intern(";")),
        _ => to_escaped_symbol(cx, atom),
    }
}

fn to_escaped_symbol(cx: &NodeContext, atom: Atom) -> Atom {
    let mut text = cx.string();
    // Writing to a string cannot fail.
    let _ = write!(text, "{}", cx.show(&[atom]));
    Atom::Symbol(cx.intern(&text))
}

fn unquote(cx: &NodeContext, symbol: Symbol) -> Atom {
    let (quoted, mut text) = (cx.text(symbol), cx.string());
    match quoted.as_str() {
        ";" => Atom::Semicolon,
        "," => Atom::Comma,
        _ if lexer::unescape_into(&quoted, &mut text) => {
            let index = text.strip_prefix('$').and_then(|digits| digits.parse().ok());
            index.map_or_else(|| Atom::DollarSymbol(cx.intern(&text)), Atom::Dollar)
        }
        _ => Atom::Symbol(cx.intern(&text)),
    }
}
