//! Collects what the rules find, each mistake once.

use crate::source_map::MappedBox;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::{Diagnostic, Severity, Span};
use santoor_runtime::NodeId;
use std::path::{Path, PathBuf};

/// Some diagnostics cost a search through all names, and nobody reads more than this.
pub const MAX_DIAGNOSTICS: usize = 1000;
const MAX_LABEL_LETTERS: usize = 40;

/// A diagnostic before its span is turned into lines and columns.
#[derive(Clone)]
pub struct RawDiagnostic {
    pub severity: Severity,
    pub file: PathBuf,
    /// One that ends at 0 stands for its whole line.
    pub span: Option<Span>,
    /// The box that it is about.
    pub subject: Option<String>,
    pub message: String,
    pub fix: Option<String>,
}

impl RawDiagnostic {
    /// `text` says what is wrong, and after a semicolon what to do, as all of santoor's errors do.
    pub fn new(severity: Severity, file: &Path, span: Option<Span>, text: &str) -> Self {
        let (mut depth, mut is_quoted) = (0_i32, false);
        let mut is_separator = |&(at, letter): &(usize, char)| {
            depth += i32::from("[{".contains(letter)) - i32::from("]}".contains(letter));
            is_quoted ^= letter == '`';
            depth == 0 && !is_quoted && text[at..].starts_with("; ")
        };
        let split = text.char_indices().find(|letter| is_separator(letter)).map(|(at, _)| at);
        let (message, fix) = split.map_or((text, None), |at| (&text[..at], Some(&text[at + 2..])));
        Self {
            severity,
            file: file.into(),
            span,
            subject: None,
            message: message.into(),
            fix: fix.map(Into::into),
        }
    }

    /// With no `span`, it marks the whole line.
    pub fn of(diagnostic: &Diagnostic, span: Option<Span>) -> Self {
        let Diagnostic { severity, file, line, subject, message, .. } = diagnostic;
        let span = span.or(line.map(|line| Span { line, ..Span::default() }));
        Self { subject: subject.clone(), ..Self::new(*severity, file, span, message) }
    }

    /// In one line, as the runtime words it.
    pub fn to_diagnostic(&self) -> Diagnostic {
        let line = self.span.map(|span| span.line);
        let mut diagnostic = Diagnostic::new(self.severity, &self.file, line, &self.message);
        diagnostic.subject.clone_from(&self.subject);
        diagnostic.message.extend(self.fix.iter().map(|fix| format!("; {fix}")));
        diagnostic
    }
}

/// How a diagnostic names a box.
pub fn label(mapped: &MappedBox) -> String {
    let label = mapped.item.label();
    match label.char_indices().nth(MAX_LABEL_LETTERS) {
        Some((end, _)) => format!("{}...{}", &label[..end], label.chars().last().unwrap_or(' ')),
        None => label,
    }
}

/// A line, and an offset in bytes.
type Place = (u32, u32);

/// How much is wanted. Advice costs a search through all names, or through folders.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Detail {
    BareErrors,
    Errors,
    #[default]
    ErrorsAndWarnings,
}

#[derive(Default)]
pub struct Diagnostics<'a> {
    detail: Detail,
    pub list: Vec<RawDiagnostic>,
    seen: FxHashSet<(PathBuf, Option<Place>, Option<String>, String)>,
    /// Of the copies of an abstraction, only the first that has a mistake reports it.
    reporting_copies: FxHashMap<(&'a Path, u32, &'static str), NodeId>,
    pub is_cut_short: bool,
}

impl<'a> Diagnostics<'a> {
    pub fn new(detail: Detail) -> Self {
        Self { detail, ..Self::default() }
    }

    pub(crate) fn wants(&self, severity: Severity) -> bool {
        severity == Severity::Error || self.detail == Detail::ErrorsAndWarnings
    }

    /// Reports on a box. `describe` gives what is wrong and what to do, and is called only if needed.
    pub fn add(
        &mut self,
        severity: Severity,
        mapped: &MappedBox<'a>,
        topic: &'static str,
        describe: impl FnOnce() -> (String, String),
    ) {
        self.add_with_search(severity, mapped, topic, || {
            let (message, fix) = describe();
            (message, || fix)
        });
    }

    /// Like [`Diagnostics::add`], for advice that takes long to find.
    pub(crate) fn add_with_search<F: FnOnce() -> String>(
        &mut self,
        severity: Severity,
        mapped: &MappedBox<'a>,
        topic: &'static str,
        describe: impl FnOnce() -> (String, F),
    ) {
        let (span, id) = (mapped.item.span, mapped.cx.node.id);
        let is_hidden = mapped.lacks_arguments || mapped.is_embedded && severity != Severity::Error;
        if is_hidden
            || !self.wants(severity)
            || *self.reporting_copies.entry((mapped.file, span.start, topic)).or_insert(id) != id
        {
            return;
        }
        if self.has_room(severity) {
            let (message, advise) = describe();
            let fix = (self.detail != Detail::BareErrors).then(advise);
            let (file, span, subject) = (mapped.file.into(), Some(span), Some(label(mapped)));
            self.extend([RawDiagnostic { severity, file, span, subject, message, fix }]);
        }
    }

    /// Warnings leave room for errors, which decide the exit status.
    fn has_room(&mut self, severity: Severity) -> bool {
        let limit = if severity == Severity::Error { MAX_DIAGNOSTICS } else { MAX_DIAGNOSTICS / 2 };
        self.is_cut_short |= self.list.len() >= limit;
        self.list.len() < limit
    }

    pub fn extend(&mut self, diagnostics: impl IntoIterator<Item = RawDiagnostic>) {
        for raw in diagnostics {
            let place = raw.span.map(|span| (span.line, span.start));
            if self.wants(raw.severity)
                && self.has_room(raw.severity)
                && self.seen.insert((
                    raw.file.clone(),
                    place,
                    raw.subject.clone(),
                    raw.message.clone(),
                ))
            {
                self.list.push(raw);
            }
        }
    }
}
