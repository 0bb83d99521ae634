//! Finds the boxes and wires that diagnostics are about.

use super::version::{Located, Place, Version};
use super::wiring::wire_key;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_engine::listing::{BoxId, CanvasKey};
use santoor_patch::{Diagnostic, Severity};

#[derive(Default)]
pub struct Marks {
    /// For each diagnostic, the first box that it is about, or that its wire leaves.
    pub places: Vec<Option<Place>>,
    pub failed_boxes: FxHashSet<BoxId>,
    pub failed_wires: FxHashSet<String>,
    /// The boxes with an error somewhere inside.
    pub holders: FxHashSet<BoxId>,
}

/// A subject may be cut short, at its end or before its last letter.
fn is_subject(subject: &str, label: &str) -> bool {
    subject == label
        || subject
            .rsplit_once("...")
            .is_some_and(|(start, end)| end.chars().count() <= 1 && label.starts_with(start))
}

impl Marks {
    /// A diagnostic names a line of a file, so it marks every copy of an abstraction. Of a clone's, it looks at the
    /// first, and at those in `shown`.
    pub fn of(version: &Version, diagnostics: &[Diagnostic], shown: &[CanvasKey]) -> Self {
        let mut marks = Self { places: vec![None; diagnostics.len()], ..Self::default() };
        let mut by_line = FxHashMap::<_, Vec<_>>::default();
        for (nth, diagnostic) in diagnostics.iter().enumerate() {
            by_line.entry(diagnostic.line).or_default().push((nth, diagnostic));
        }
        if diagnostics.is_empty() {
            return marks;
        }
        version.visit(shown, |canvas| {
            let on_line = |line| {
                by_line
                    .get(&Some(line))
                    .into_iter()
                    .flatten()
                    .filter(|(_, it)| it.file == canvas.file.path)
            };
            for (index, listed) in canvas.listing.boxes.iter().enumerate() {
                let is_meant = |it: &Diagnostic| {
                    it.subject.as_ref().is_some_and(|it| is_subject(it, &listed.label))
                };
                for &(nth, diagnostic) in on_line(listed.line).filter(|(_, it)| is_meant(it)) {
                    if marks.note(canvas, index, nth, diagnostic) {
                        marks.failed_boxes.insert(canvas.id(index));
                    }
                }
            }
            for ([from, outlet, to, inlet], line) in canvas.missing_wires() {
                for &(nth, diagnostic) in on_line(line).filter(|(_, it)| it.subject.is_none()) {
                    if marks.note(canvas, from, nth, diagnostic) {
                        marks
                            .failed_wires
                            .insert(wire_key([canvas.id(from), canvas.id(to)], [outlet, inlet]));
                    }
                }
            }
        });
        marks
    }

    /// True for an error.
    fn note(
        &mut self,
        canvas: &Located,
        index: usize,
        nth: usize,
        diagnostic: &Diagnostic,
    ) -> bool {
        let is_error = diagnostic.severity == Severity::Error;
        self.places[nth].get_or_insert_with(|| canvas.place(index));
        self.holders.extend(canvas.path.iter().filter(|_| is_error).map(|step| step.0));
        is_error
    }
}
