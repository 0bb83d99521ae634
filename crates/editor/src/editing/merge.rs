//! Compares and merges versions of a file.

use super::lines::{common_ends, with_ends_like, with_lf};
use rustc_hash::FxHashMap;
use santoor_patch::Format;
use std::path::Path;
use std::sync::Arc;

/// A diff may take a time that grows with the square of this.
const MAX_DIFFERING_LINES: usize = 20_000;
const MAX_SHOWN_LINES: usize = 200;
const MAX_SHOWN_LETTERS: usize = 400;

/// The lines of each, without those that both begin or end with.
fn differing_lines<'a>(one: &'a str, other: &'a str) -> [Vec<&'a str>; 2] {
    let lines = [one, other].map(|text| Vec::from_iter(text.lines()));
    let (head, tail) = common_ends(&lines[0], &lines[1]);
    lines.map(|lines| lines[head..lines.len() - tail].to_vec())
}

fn can_compare(one: &str, other: &str) -> bool {
    differing_lines(one, other).iter().all(|lines| lines.len() <= MAX_DIFFERING_LINES)
}

/// What decides which boxes a `.pd` file's wires join: its records' kinds, and the wires' numbers.
fn wiring(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('#').map(|(at, _)| &text[at..]).filter_map(|record| {
        let (start, rest) = record.split_at_checked(3)?;
        let ends = if rest.starts_with("connect") { &[';', '#'][..] } else { &[';', '#', ' '] };
        matches!(start, "#X " | "#N ").then(|| rest.split(ends).next())?
    })
}

/// `present` with the changes that make `changed` of `base`, unless they touch its own.
pub fn merge(file: &Path, base: &str, changed: &str, present: &str) -> Option<String> {
    let [base, ours, theirs] = [base, changed, present].map(with_lf);
    if base == theirs || ours == theirs {
        return Some(with_ends_like(present, &ours).into());
    }
    let sides = [&ours, &theirs];
    // One side's wires would join other boxes once the other side has added or removed one.
    let shifts_wires = Format::of(file) == Some(Format::Pd)
        && sides.iter().all(|side| wiring(side).ne(wiring(&base)));
    if shifts_wires || !sides.iter().all(|side| can_compare(&base, side)) {
        return None;
    }
    Some(with_ends_like(present, &diffy::merge(&base, &ours, &theirs).ok()?).into())
}

/// How many items only one side has, in whatever order.
fn count_unpaired<'a>([one, other]: [impl Iterator<Item = &'a str>; 2]) -> u64 {
    let mut counts = FxHashMap::<_, i64>::default();
    one.for_each(|item| *counts.entry(item).or_default() += 1);
    other.for_each(|item| *counts.entry(item).or_default() -= 1);
    counts.values().map(|count| count.unsigned_abs()).sum()
}

/// The version that `saved` differs least from, and so was likely made of. Of equals it is the oldest.
pub fn likely_base<'a>(versions: &'a [Arc<str>], saved: &str) -> Option<&'a Arc<str>> {
    versions.iter().min_by_key(|version| {
        let sides = differing_lines(version, saved);
        let words = sides.each_ref().map(|lines| lines.iter().flat_map(|it| it.split_whitespace()));
        (count_unpaired(words), count_unpaired(sides.each_ref().map(|it| it.iter().copied())))
    })
}

/// The start of a unified diff, without its header. It is empty if they differ in too many lines.
pub fn diff(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(with_lf);
    if !can_compare(&old, &new) {
        return Vec::new();
    }
    let patch = diffy::DiffOptions::new().set_context_len(1).create_patch(&old, &new).to_string();
    let shortened = |line: &str| line.chars().take(MAX_SHOWN_LETTERS).collect();
    patch.lines().skip(2).take(MAX_SHOWN_LINES).map(shortened).collect()
}
