//! Rewrites the records of a box that has changed, word by word.

use super::{Record, Role, position_of, remove_records};
use crate::file::{File, Syntax, window_title};
use crate::lines::adapt;
use crate::plan::Plan;
use crate::spelling::{atom_class, respell, symbol};
use santoor_patch::atom::Word;
use santoor_patch::lexer::{Lexer, restore};
use santoor_patch::{Format, Item, ItemKind, escape};
use std::ops::Range;

pub(super) fn rewrite_all(
    records: &mut Vec<Record>,
    plan: &Plan,
    line_end: &str,
) -> Result<(), String> {
    // From the end, so that the records which are still to come keep their places.
    for at in (0..records.len()).rev() {
        if let Role::Item(index) = records[at].role
            && let Some((old, new)) = plan.change(index)
        {
            rewrite(records, at, index, old, new, line_end)?;
        }
    }
    Ok(())
}

/// The records of a box, as they are written for a new one.
fn written(item: &Item, index: usize, line_end: &str) -> Result<Vec<Record>, String> {
    let mut records = new_records(&File::of_items(Format::Pd, vec![item.clone()])?, line_end);
    for record in &mut records {
        if let Role::Item(own) | Role::Width(own) | Role::Contents(own) = &mut record.role {
            *own = index;
        }
    }
    Ok(records)
}

fn rewrite(
    records: &mut Vec<Record>,
    at: usize,
    index: usize,
    old: &Item,
    new: &Item,
    line_end: &str,
) -> Result<(), String> {
    if old.inside().is_some() != new.inside().is_some() {
        remove_records(records, |record| record.role.item() == Some(index));
        records.splice(at..at, written(new, index, line_end)?);
        return Ok(());
    }
    let record = &mut records[at];
    rewrite_words(record, old, new);
    if let Some((old_inside, new_inside)) = old.inside().zip(new.inside()) {
        retitle(&mut record.inside, old, new);
        if old_inside.graph != new_inside.graph {
            set_graph(&mut record.inside, new_inside.graph.as_deref(), line_end);
        }
        if let ([old], [new]) = (&old_inside.items[..], &new_inside.items[..])
            && old.kind == ItemKind::Array
        {
            let at = position_of(&record.inside, 0)?;
            rewrite(&mut record.inside, at, 0, old, new, line_end)?;
        }
    }
    if old.saved != new.saved {
        remove_records(records, |record| record.role == Role::Contents(index));
        let contents = written(new, index, line_end)?
            .into_iter()
            .filter(|it| it.role == Role::Contents(index));
        records.splice(at + 1..at + 1, contents);
    }
    if old.width != new.width {
        remove_records(records, |record| record.role == Role::Width(index));
        let text = &mut records[at].text;
        for range in messages(text).into_iter().skip(1).rev() {
            if Lexer::new(&text[range.clone()])
                .next()
                .is_some_and(|(word, _)| word.symbol() == Some("f"))
            {
                text.replace_range(range.start - 1..range.end, "");
            }
        }
        match new.width {
            Some(width) if new.inside().is_none() => text.push_str(&format!(", f {width}")),
            Some(width) => records
                .insert(at + 1, Record::new(Role::Width(index), format!("#X f {width}"), line_end)),
            None => {}
        }
    }
    Ok(())
}

/// The parts of a record between its bare commas.
fn messages(text: &str) -> Vec<Range<usize>> {
    let commas = Lexer::new(text)
        .filter(|(word, _)| *word == Word::Comma)
        .map(|(_, span)| span.start as usize);
    let mut start = 0;
    commas.chain([text.len()]).map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
}

/// `change` gets the words of the record's first message.
fn change_words(record: &mut Record, change: impl FnOnce(&mut Vec<Word>)) {
    let first = messages(&record.text).swap_remove(0);
    let text = &record.text[first.clone()];
    let mut words = Vec::from_iter(Lexer::new(text).map(|(word, _)| restore(word)));
    change(&mut words);
    let text = respell(text, restore, &words, escape::saved);
    record.text.replace_range(first, &text);
}

fn rewrite_words(record: &mut Record, old: &Item, new: &Item) {
    change_words(record, |words| {
        let selector = match new.kind {
            ItemKind::Object => Some("obj"),
            ItemKind::Subpatch(_) => Some("restore"),
            _ => atom_class(new),
        };
        words.truncate(words.len().saturating_sub(old.words.len()).max(2));
        if new.has_place() && (old.position != new.position || words.len() < 4) {
            words.truncate(2);
            words
                .extend([new.position.x, new.position.y].map(|pixels| Word::Number(pixels.into())));
        }
        if let Some((word, selector)) = words.get_mut(1).zip(selector) {
            *word = symbol(selector);
        }
        words.extend(new.words.iter().cloned());
    });
}

fn retitle(inside: &mut [Record], old: &Item, new: &Item) {
    let Some(window) = inside.first_mut().filter(|_| old.words.get(1) != new.words.get(1)) else {
        return;
    };
    change_words(window, |words| {
        if let [_, kind, _, _, _, _, title, _] = &mut words[..]
            && kind.symbol() == Some("canvas")
        {
            *title = window_title(new);
        }
    });
}

fn set_graph(inside: &mut Vec<Record>, graph: Option<&[Word]>, line_end: &str) {
    let Some(graph) = graph else {
        return remove_records(inside, |record| record.role == Role::Graph);
    };
    if !inside.iter().any(|record| record.role == Role::Graph) {
        inside.push(Record::new(Role::Graph, String::new(), line_end));
    }
    if let Some(record) = inside.iter_mut().rfind(|record| record.role == Role::Graph) {
        change_words(record, |words| *words = [&[symbol("#X"), symbol("coords")], graph].concat());
    }
}

/// The boxes and wires of a file, as new records of another.
pub(super) fn new_records(file: &File, line_end: &str) -> Vec<Record> {
    fn renew(record: &mut Record, line_end: &str) {
        let text = adapt(&record.text, line_end, str::to_owned);
        let inside = std::mem::take(&mut record.inside);
        *record = Record { inside, ..Record::new(record.role, text, line_end) };
        record.inside.iter_mut().for_each(|record| renew(record, line_end));
    }
    let Syntax::Pd(tree) = &file.syntax else { return Vec::new() };
    let mut records =
        Vec::from_iter(tree.root.iter().filter(|it| it.role.is_box_or_wire()).cloned());
    records.iter_mut().for_each(|record| renew(record, line_end));
    records
}
