//! The reports that wait for the host to poll them.

use rtrb::Consumer;
use rustc_hash::FxHashSet;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::report::{self, Report};
use std::collections::VecDeque;
use std::io::Read;
use std::path::Path;

/// Distinct diagnostics that are reported of one version of a patch.
const MAX_DIAGNOSTICS: usize = 1000;
/// A host that never polls must not fill its memory with the reports of its own requests.
const MAX_UNPOLLED: usize = 4096;

pub struct Inbox {
    pub reports: VecDeque<Report>,
    /// The requests that were answered as they were sent, and have yet to be reported.
    pub answered: VecDeque<Report>,
    bytes: Consumer<u8>,
    /// The start of a record whose end has yet to arrive.
    partial: Vec<u8>,
    pub seen: FxHashSet<Diagnostic>,
    dropped_reported: usize,
}

impl Inbox {
    pub fn new(reports: VecDeque<Report>, bytes: Consumer<u8>) -> Self {
        Self {
            reports,
            answered: VecDeque::new(),
            bytes,
            partial: Vec::new(),
            seen: FxHashSet::default(),
            dropped_reported: 0,
        }
    }

    pub fn has_room(&self) -> bool {
        self.answered.len() + self.reports.len() < MAX_UNPOLLED
    }

    /// `dropped` is how many reports the engine has had no room for.
    pub fn collect(&mut self, patch: &Path, dropped: usize) {
        // An empty ring reads as an error, after all that it held has been appended.
        let _ = self.bytes.read_to_end(&mut self.partial);
        let mut bytes = &self.partial[..];
        self.reports.extend(std::iter::from_fn(|| report::decode(&mut bytes)));
        self.partial = bytes.to_vec();
        // Doubling keeps the count current without repeating it for ever.
        if dropped > 2 * self.dropped_reported {
            self.dropped_reported = dropped;
            let diagnostic = Diagnostic::new(
                Severity::Warning,
                patch,
                None,
                format_args!(
                    "{dropped} lines and messages were dropped: the patch prints and sends faster than they are read"
                ),
            );
            self.reports.push_back(Report::Problem(diagnostic));
        }
    }

    pub fn next(&mut self, patch: &Path) -> Option<Report> {
        loop {
            let (report, seen) = (self.reports.pop_front()?, &mut self.seen);
            match &report {
                Report::Problem(diagnostic)
                    if seen.len() >= MAX_DIAGNOSTICS || !seen.insert(diagnostic.clone()) => {}
                Report::Problem(_) if seen.len() == MAX_DIAGNOSTICS => {
                    let last = format!(
                        "{MAX_DIAGNOSTICS} errors and warnings have been reported; no more will be"
                    );
                    return Some(Report::Problem(Diagnostic::error(patch, None, last)));
                }
                _ => return Some(report),
            }
        }
    }
}
