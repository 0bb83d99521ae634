//! What the checker reports, and its two forms: text with the source line, and JSON.

use santoor_files as files;
use santoor_patch::lexer::line_starts;
use santoor_patch::{Diagnostic, Severity, Span, SyntaxError};
use santoor_rules::{Diagnostics, RawDiagnostic};

/// In the order of their files and lines.
pub fn locate(diagnostics: Diagnostics) -> Vec<LocatedDiagnostic> {
    let Diagnostics { mut list, is_cut_short, .. } = diagnostics;
    let place = |raw: &RawDiagnostic| raw.span.map(|span| (span.line, span.start));
    list.sort_by(|one, other| (&one.file, place(one)).cmp(&(&other.file, place(other))));
    let mut located = Vec::new();
    for same_file in list.chunk_by(|one, next| one.file == next.file) {
        let text = files::read_text(&same_file[0].file).unwrap_or_default();
        located.extend(same_file.iter().map(|raw| LocatedDiagnostic::new(raw.clone(), &text)));
    }
    if let Some(last) = list.last().filter(|_| is_cut_short) {
        let text = "there are more diagnostics than are shown; fix these and check again";
        located.push(LocatedDiagnostic::new(
            RawDiagnostic::new(Severity::Warning, &last.file, None, text),
            "",
        ));
    }
    located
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
    fn new(mut raw: RawDiagnostic, text: &str) -> Self {
        if let Some(subject) = raw.subject.take() {
            raw.message = format!("{subject}: {}", raw.message);
        }
        let span = raw.span.map(|span| if span.end == 0 { whole_line(text, span) } else { span });
        raw.span = span;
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
            "file": santoor_patch::with_slashes(file),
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
