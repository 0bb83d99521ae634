//! The names that `@fields` gives, and where a box uses them.

use crate::source::BoxRef;
use santoor_patch::wire::syntax::is_name_letter;
use std::ops::Range;

/// Without the `:s` that may follow a name.
pub fn declared(it: &BoxRef) -> Vec<Range<usize>> {
    let words = it.written().attribute("@fields").into_iter().flat_map(|fields| &fields.words);
    words.map(|token| name_at(it, token.range.start)).collect()
}

/// The name after each `$` in the box that is not escaped.
pub fn used(it: &BoxRef) -> Vec<Range<usize>> {
    let range = &it.written().range;
    let (mut letters, mut found) = (it.source.slice(range).char_indices(), Vec::new());
    while let Some((at, letter)) = letters.next() {
        match letter {
            '\\' => drop(letters.next()),
            '$' => found.push(name_at(it, range.start + at + 1)),
            _ => {}
        }
    }
    found
}

fn name_at(it: &BoxRef, start: usize) -> Range<usize> {
    let rest = &it.source.text[start..];
    start..start + rest.find(|letter| !is_name_letter(letter)).unwrap_or(rest.len())
}
