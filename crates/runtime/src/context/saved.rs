//! The contents that were saved with a box.

use crate::model::NodeContext;
use santoor_patch::EXTERNAL_RECORD;
use santoor_patch::atom::{Atom, Symbol};

impl NodeContext<'_> {
    /// For a class that is no external: true for a `#C` record, which it must leave alone. The loss is reported.
    pub fn refuses_external_record(&self, record: &[Atom]) -> bool {
        let is_external = record.first() == Some(&Symbol::of(EXTERNAL_RECORD).into());
        // A lone `restore` only ends the records, and is saved even if there are none.
        if is_external && record[1..] != [Symbol::of("restore").into()] {
            self.warn("it has no use for an external's `#C` record, which is left out");
        }
        is_external
    }
}
