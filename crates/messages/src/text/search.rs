//! `[text search]`: the line that best matches a list of values.

use super::define::{TextName, text_class};
use super::lines::index;
use santoor_patch::atom::number::are_equal;
use santoor_runtime::prelude::*;
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    Above,
    AtLeast,
    Below,
    AtMost,
    Near,
}

#[derive(Clone, Copy)]
struct Key {
    field: usize,
    relation: Relation,
}

impl Key {
    fn accepts(self, line: &[Atom], wanted: Atom) -> bool {
        let Some(&found) = line.get(self.field) else { return false };
        let (Atom::Float(found), Atom::Float(wanted)) = (found, wanted) else {
            return self.relation == Relation::Equal && found == wanted;
        };
        let (is_equal, found, wanted) = (are_equal(found, wanted), found as f32, wanted as f32);
        match self.relation {
            Relation::Equal => is_equal,
            Relation::Above => found > wanted,
            Relation::AtLeast => found >= wanted,
            Relation::Below => found < wanted,
            Relation::AtMost => found <= wanted,
            Relation::Near => true,
        }
    }

    /// `Less` if `line` is nearer to what is wanted than `other`.
    fn rank(self, line: &[Atom], other: &[Atom], wanted: Atom) -> Option<Ordering> {
        let value = |line: &[Atom]| line.get(self.field)?.float();
        let (own, other, wanted) = (value(line)?, value(other)?, wanted.float()?);
        // On one side of it the values are compared, since distances from far away round alike.
        if own >= wanted && other >= wanted {
            own.partial_cmp(&other)
        } else if own <= wanted && other <= wanted {
            other.partial_cmp(&own)
        } else {
            (own - wanted).abs().partial_cmp(&(other - wanted).abs())
        }
    }
}

pub struct TextSearch {
    text: TextName,
    /// Never empty.
    keys: Vec<Key>,
    /// The first line to look at, and how many.
    range: Cell<(usize, usize)>,
}

text_class! {
    /// Finds a line of a text. The name is followed by the fields to compare, each with `>`, `>=`,
    /// `<`, `<=` or `near` before it unless it must be equal.
    TextSearch as "text search" {
        new(name_and_fields: &[Atom]);
        inlets {
            /// What to look for.
            values {
                /// A value for each field. Further values go with the fields after the last.
                list(values: &[Atom]) => search,
                /// Looks at only this many lines, from this one on.
                range(first: f32, count: f32) => limit,
            }
        }
        outlets {
            /// The number of the nearest line that matches, the first among equals, or -1.
            line,
        }
        state { range }
    }
}

impl TextSearch {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Result<Self, String> {
        let (text, rest) = TextName::new(arguments)?;
        let (mut keys, mut relation) = (Vec::new(), Relation::Equal);
        for atom in rest {
            if let Some(field) = atom.float() {
                keys.push(Key { field: field as usize, relation });
            }
            relation = match cx.text(atom.symbol().unwrap_or_default()).as_str() {
                "" => Relation::Equal,
                ">" => Relation::Above,
                ">=" => Relation::AtLeast,
                "<" => Relation::Below,
                "<=" => Relation::AtMost,
                "near" => Relation::Near,
                other => {
                    cx.error(format_args!("`{other}` is no comparison; use >, >=, <, <= or near"));
                    relation
                }
            };
        }
        if keys.is_empty() {
            keys.push(Key { field: 0, relation: Relation::Equal });
        }
        Ok(Self { text, keys, range: Cell::new((0, usize::MAX)) })
    }

    fn limit(&self, _: &mut MessageContext, first: f32, count: f32) {
        self.range.set((index(first).unwrap_or(0), index(count).unwrap_or(0)));
    }

    /// Each value with its key.
    fn criteria(&self, values: &[Atom]) -> impl Iterator<Item = (Key, Atom)> {
        values.iter().enumerate().map(|(position, value)| {
            let listed = position.min(self.keys.len() - 1);
            let key = self.keys[listed];
            (Key { field: key.field.saturating_add(position - listed), ..key }, *value)
        })
    }

    fn search(&self, cx: &mut MessageContext, values: &[Atom]) {
        let Some(lines) = self.text.find(cx) else { return };
        if values.len() < self.keys.len() {
            cx.error(format_args!("it needs {} values, and got {}", self.keys.len(), values.len()));
        }
        if self
            .criteria(values)
            .any(|(key, value)| key.relation != Relation::Equal && value.float().is_none())
        {
            cx.error("a symbol can only be matched exactly");
        }
        let (lines, (first, count)) = (lines.read(cx), self.range.get());
        let numbers = first..first.saturating_add(count).min(lines.count());
        if !cx.spend(numbers.len()) {
            return;
        }
        // Pd overlooks the last atom of a text that does not end in a separator.
        let last = lines.atoms().len().saturating_sub(1);
        let matches = numbers
            .inspect(|_| cx.world.checkpoint(1))
            .filter_map(|number| Some((number, lines.line(number)?)))
            .map(|(number, line)| (number, &lines.atoms()[line.start..line.end.min(last)]))
            .filter(|(_, line)| self.criteria(values).all(|(key, value)| key.accepts(line, value)));
        let best = matches.min_by(|(_, line), (_, other)| {
            let mut ranks =
                self.criteria(values).filter_map(|(key, value)| key.rank(line, other, value));
            ranks.find(|rank| rank.is_ne()).unwrap_or(Ordering::Equal)
        });
        let found = best.map_or(-1.0, |(number, _)| number as f32);
        drop(lines);
        cx.send_float(0, found);
    }
}
