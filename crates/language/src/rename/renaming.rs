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
        self.edits.extend(places.into_iter().map(|place| match place.source.format() {
            Format::Pd => (place, new.replace('$', "\\$")),
            Format::Wire => (place, new.into()),
        }));
        self.edits.sort_by_cached_key(|(place, _)| place.key());
        self.edits.dedup_by_key(|(place, _)| place.key());
    }
}
