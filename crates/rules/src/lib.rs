//! The rules by which `santoor check` calls something an error, and by which a reload refuses a save.
//!
//! They look at a patch that has been built and has had no message. What would go wrong only later is worked out from
//! the text of the boxes.

mod diagnostics;
mod error_counts;
mod file_names;
mod literals;
mod methods;
mod missing_files;
mod names;
mod reported;
mod source_map;

pub use diagnostics::{Detail, Diagnostics, RawDiagnostic, label};
pub use error_counts::ErrorCounts;
pub use file_names::{Access, FileName, access, file_and_arrays, file_names};
pub use literals::{Delivery, deliveries, reached_from_outside};
pub use missing_files::{check as check_files, files_in};
pub use reported::{check_building, check_planning};
pub use source_map::{Inlet, MappedBox, SourceMap};

use santoor_patch::Severity;

/// Finds the names, methods and files that the boxes ask for in vain.
pub fn check_text<'a>(source_map: &SourceMap<'a>, diagnostics: &mut Diagnostics<'a>) {
    if let Some(deliveries) = literals::deliveries(source_map) {
        names::check(source_map, &deliveries, diagnostics);
        methods::check(&deliveries, diagnostics);
        missing_files::check(
            source_map,
            &file_names::of(&deliveries),
            Severity::Warning,
            diagnostics,
        );
    } else if let Some(root) = source_map.canvases.first() {
        let text =
            "there are too many messages to follow, so names, methods and files are not checked";
        diagnostics.extend([RawDiagnostic::new(Severity::Warning, root.file, None, text)]);
    }
}
