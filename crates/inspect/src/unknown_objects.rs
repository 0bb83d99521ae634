//! Explains an object that santoor does not have: a library's, or a misspelling.

use crate::reference;
use santoor_patch::nearest;
use santoor_stand_ins::libraries::Library;
use std::collections::BTreeSet;
use strsim::osa_distance;

const MAX_GUESSES: usize = 3;

/// What is wrong, and what to do if that is known. `abstractions` are those within the box's reach, and `externals` says
/// whether those are allowed.
pub fn explain(name: &str, abstractions: &[String], externals: bool) -> (String, Option<String>) {
    match Library::of_object(name) {
        Some(library) => (
            format!("there is no object `{name}`: it is from the library {}", library.name),
            Some(library.how_to_get(name, externals)),
        ),
        None => (format!("there is no object `{name}`"), guess(name, abstractions)),
    }
}

fn guess(name: &str, abstractions: &[String]) -> Option<String> {
    let entries = reference::entries();
    let own = entries.iter().flat_map(|entry| entry.names.iter().copied());
    let known = Vec::from_iter(abstractions.iter().map(String::as_str).chain(own));
    let find = |wanted: &str| known.iter().copied().find(|known| *known == wanted);
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
    // `[*~0.5]` lacks a space, and `[osc]` a tilde.
    if find(stem).is_some() && stem != name {
        return Some(format!("did you mean `{stem} {}`?", &name[stem.len()..]));
    }
    let plain = find(&format!("{name}~"))
        .or_else(|| find(&name.to_lowercase()))
        .or_else(|| find(name.strip_suffix('~')?));
    if let Some(meant) = plain {
        return Some(format!("did you mean `{meant}`?"));
    }
    // `ocs~` is as near to `cos~` as to `osc~`.
    let best = nearest(name, known.iter().copied())?;
    let is_as_near = |other: &&str| osa_distance(name, other) == osa_distance(name, best);
    let tied: BTreeSet<_> = known.iter().copied().filter(is_as_near).collect();
    let shown = Vec::from_iter(tied.iter().take(MAX_GUESSES).map(|meant| format!("`{meant}`")));
    Some(format!("did you mean {}?", shown.join(" or ")))
}
