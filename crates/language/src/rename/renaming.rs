//! The outcome of a rename.

use crate::source::Location;
use santoor_patch::Format;

#[derive(Default)]
pub struct Renaming {
    /// Each range once, with its new text.
    pub edits: Vec<(Location, String)>,
    /// What may still use the old name, where the rename cannot reach.
    pub warnings: Vec<String>,
}

impl Renaming {
    pub(super) fn replace(&mut self, places: impl IntoIterator<Item = Location>, new: &str) {
        self.edits.extend(places.into_iter().map(|place| {
            let text = new.replace('$', dollar(&place));
            (place, text)
        }));
        self.edits.sort_by_cached_key(|(place, _)| place.key());
        self.edits.dedup_by_key(|(place, _)| place.key());
    }
}

/// The `$` as the old word has it, with its backslashes, which decide when it is expanded.
fn dollar(place: &Location) -> &str {
    let old = place.source.slice(&place.range);
    match old.find('$') {
        Some(at) => &old[old[..at].trim_end_matches('\\').len()..=at],
        None if place.source.format() == Format::Pd => "\\$",
        None => "$",
    }
}
