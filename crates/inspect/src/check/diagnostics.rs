//! What the checker reports, and its two forms: text with the source line, and JSON.

use super::source_map::MappedBox;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_files as files;
use santoor_patch::lexer::line_starts;
use santoor_patch::{Diagnostic, Severity, Span, SyntaxError};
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
            message: message.into(),
            fix: fix.map(Into::into),
        }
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

#[derive(Default)]
pub struct Diagnostics<'a> {
    list: Vec<RawDiagnostic>,
    seen: FxHashSet<(PathBuf, Option<Place>, String)>,
    /// Of the copies of an abstraction, only the first that has a mistake reports it.
    reporting_copies: FxHashMap<(&'a Path, u32, &'static str), NodeId>,
    is_cut_short: bool,
}

impl<'a> Diagnostics<'a> {
    /// Reports on a box. `describe` gives what is wrong and what to do, and is called only if needed.
    pub fn add(
        &mut self,
        severity: Severity,
        mapped: &MappedBox<'a>,
        topic: &'static str,
        describe: impl FnOnce() -> (String, String),
    ) {
        let (span, id) = (mapped.item.span, mapped.cx.node.id);
        let is_hidden = mapped.lacks_arguments || mapped.is_embedded && severity != Severity::Error;
        if is_hidden
            || *self.reporting_copies.entry((mapped.file, span.start, topic)).or_insert(id) != id
        {
            return;
        }
        if self.has_room(severity) {
            let (message, fix) = describe();
            let message = format!("{}: {message}", label(mapped));
            let (file, span) = (mapped.file.into(), Some(span));
            self.extend([RawDiagnostic { severity, file, span, message, fix: Some(fix) }]);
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
            if self.has_room(raw.severity)
                && self.seen.insert((raw.file.clone(), place, raw.message.clone()))
            {
                self.list.push(raw);
            }
        }
    }

    pub fn locate(mut self) -> Vec<LocatedDiagnostic> {
        let place = |raw: &RawDiagnostic| raw.span.map(|span| (span.line, span.start));
        self.list.sort_by(|one, other| (&one.file, place(one)).cmp(&(&other.file, place(other))));
        let mut located = Vec::new();
        for same_file in self.list.chunk_by(|one, next| one.file == next.file) {
            let text = files::read_text(&same_file[0].file).unwrap_or_default();
            located.extend(same_file.iter().map(|raw| LocatedDiagnostic::new(raw.clone(), &text)));
        }
        if let Some(last) = self.list.last().filter(|_| self.is_cut_short) {
            let text = "there are more diagnostics than are shown; fix these and check again";
            located.push(LocatedDiagnostic::new(
                RawDiagnostic::new(Severity::Warning, &last.file, None, text),
                "",
            ));
        }
        located
    }
}

/// A diagnostic with its columns and its source line.
#[derive(Clone)]
pub struct LocatedDiagnostic {
    pub raw: RawDiagnostic,
    /// The line and column of its first letter, and of the letter after its last, all from 1.
    range: Option<[(usize, usize); 2]>,
    /// With the source line and the fix under its message.
    pub diagnostic: Diagnostic,
}

impl LocatedDiagnostic {
    fn new(raw: RawDiagnostic, text: &str) -> Self {
        let span = raw.span.map(|span| if span.end == 0 { whole_line(text, span) } else { span });
        let parts = span.and_then(|span| {
            let (start, end) = (span.start as usize, span.end as usize);
            Some((span, text.get(..start)?, text.get(start..end)?, text.get(..end)?))
        });
        let column = |before: &str| {
            1 + before.chars().rev().take_while(|letter| !matches!(letter, '\r' | '\n')).count()
        };
        let range = parts.map(|(span, before, marked, through)| {
            let line = span.line as usize;
            [
                (line, column(before)),
                (line + line_starts(marked, marked.len()).count(), column(through)),
            ]
        });
        let RawDiagnostic { severity, file, message, fix, .. } = &raw;
        let mut diagnostic = match parts {
            Some((span, ..)) => Diagnostic::quoting(file, text, &SyntaxError::new(span, message)),
            None => Diagnostic::error(file, span.map(|span| span.line), message),
        };
        diagnostic.severity = *severity;
        diagnostic.message.extend(fix.iter().map(|fix| format!("\n      = {fix}")));
        Self { raw, range, diagnostic }
    }

    pub fn json(&self) -> serde_json::Value {
        let RawDiagnostic { severity, file, message, fix, .. } = &self.raw;
        let [start, end] = [0, 1].map(|end| self.range.map(|range| range[end]).unzip());
        serde_json::json!({
            "severity": if *severity == Severity::Error { "error" } else { "warning" },
            "file": file.to_string_lossy(),
            "line": self.diagnostic.line,
            "column": start.1,
            "end_line": end.0,
            "end_column": end.1,
            "message": message,
            "fix": fix,
        })
    }
}

fn whole_line(text: &str, Span { line, .. }: Span) -> Span {
    let mut starts = std::iter::once(0).chain(line_starts(text, text.len()));
    let start = starts.nth(line.saturating_sub(1) as usize).unwrap_or(text.len());
    let length = text[start..starts.next().unwrap_or(text.len())].trim_end().len();
    Span { start: start as u32, end: (start + length) as u32, line }
}
