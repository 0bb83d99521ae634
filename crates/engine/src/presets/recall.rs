//! A preset as the messages that recall it.

use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::atom::value::{Value, ValueRef};
use santoor_patch::preset::{Mapping, Preset, is_place};

/// With the words before them, this many fit a list that the engine has ready.
const CHUNK: usize = 500;

fn line(kind: &str, name: &str, words: impl IntoIterator<Item = Value>) -> Vec<Value> {
    [kind.into(), name.into()].into_iter().chain(words).collect()
}

/// Each with the index of its first item. Nothing makes one chunk too.
fn chunks<T>(items: &[T]) -> impl Iterator<Item = (Value, &[T])> {
    let all = items.chunks(CHUNK).chain(items.is_empty().then_some(items));
    all.enumerate().map(|(index, chunk)| (((index * CHUNK) as f64).into(), chunk))
}

pub fn controller(kind: &str, (name, mapping): &(String, Mapping)) -> Vec<Value> {
    line(kind, name, mapping.words().map(ValueRef::to_value))
}

/// Arrays and texts come first, since a list or a control may set off what reads them.
pub fn messages(preset: &Preset, glide_ms: f64) -> impl Iterator<Item = Vec<Value>> {
    let arrays = preset.arrays.iter().flat_map(|(name, points)| {
        chunks(points).map(move |(first, chunk)| {
            let chunk = chunk.iter().map(|&point| Value::Number(point.into()));
            line("array", name, [(points.len() as f64).into(), first].into_iter().chain(chunk))
        })
    });
    let texts = preset.texts.iter().flat_map(|(name, words)| {
        chunks(words).map(|(first, it)| line("text", name, [first].into_iter().chain(it.to_vec())))
    });
    let states = preset.states.iter().map(|(name, list)| line("state", name, list.clone()));
    // A patch may have more places than the queue holds messages.
    let runs = preset.values.chunk_by(|left, right| is_place(&left.0) && is_place(&right.0));
    let values = runs.flat_map(|run| run.chunks(CHUNK / 3)).map(move |chunk| {
        let words =
            |(name, value): &(String, f64)| [name[..].into(), (*value).into(), glide_ms.into()];
        std::iter::once("set".into()).chain(chunk.iter().flat_map(words)).collect()
    });
    let controllers = preset.controllers.iter().map(|entry| controller("learn", entry));
    arrays.chain(texts).chain(states).chain(values).chain(controllers)
}

/// A place without what is in parentheses or after `#`.
fn outline(place: &str) -> Vec<&str> {
    place.split('/').filter_map(|part| part.split(['(', '#']).next()).collect()
}

/// Those of `places` that are not among `others`, by their outlines. `None` where several have one outline.
fn unmatched<'a>(
    places: &FxHashSet<&'a str>,
    others: &FxHashSet<&str>,
) -> FxHashMap<Vec<&'a str>, Option<&'a str>> {
    let mut found = FxHashMap::default();
    for &place in places.iter().filter(|place| !others.contains(*place)) {
        found.entry(outline(place)).and_modify(|it| *it = None).or_insert(Some(place));
    }
    found
}

/// Renames each place that an edit has changed, if just one of the patch's can be meant.
pub fn follow_edits(preset: &mut Preset, places: &FxHashSet<String>) {
    let names = preset.names_mut().filter(|name| is_place(name));
    let saved = Vec::from_iter(names.map(|name| name.clone()));
    let saved = FxHashSet::from_iter(saved.iter().map(String::as_str));
    let present = FxHashSet::from_iter(places.iter().map(String::as_str));
    let (lost, new) = (unmatched(&saved, &present), unmatched(&present, &saved));
    let moved = lost.iter().filter_map(|(outline, lost)| lost.zip(*new.get(outline)?));
    let moved = FxHashMap::from_iter(moved);
    for name in preset.names_mut() {
        moved.get(name.as_str()).inspect(|place| *name = place.to_string());
    }
}
