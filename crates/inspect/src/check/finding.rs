//! What the checker reports, and its two forms: text with the source line, and JSON.

use super::source_map::Placed;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_files as files;
use santoor_patch::{Diagnostic, Severity, Span, SyntaxError};
use santoor_runtime::NodeId;
use std::path::{Path, PathBuf};

/// Some take a search through all names, and nobody reads more.
pub const MAX_FINDINGS: usize = 1000;
const MAX_LABEL_LETTERS: usize = 40;

#[derive(Clone)]
pub struct Finding {
    pub severity: Severity,
    pub file: PathBuf,
    /// One that ends at 0 stands for its whole line.
    pub span: Option<Span>,
    pub message: String,
    pub fix: Option<String>,
}

impl Finding {
    /// `text` says what is wrong, and after a semicolon what to do, as all of santoor's errors do.
    pub fn new(severity: Severity, file: &Path, span: Option<Span>, text: &str) -> Self {
        let (mut depth, mut is_quoted) = (0_i32, false);
        let mut parts_sentences = |&(at, letter): &(usize, char)| {
            depth += i32::from("[{".contains(letter)) - i32::from("]}".contains(letter));
            is_quoted ^= letter == '`';
            depth == 0 && !is_quoted && text[at..].starts_with("; ")
        };
        let split = text.char_indices().find(|letter| parts_sentences(letter)).map(|(at, _)| at);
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

/// How a finding names a box.
pub fn label(placed: &Placed) -> String {
    let label = placed.item.label();
    match label.char_indices().nth(MAX_LABEL_LETTERS) {
        Some((end, _)) => format!("{}...{}", &label[..end], label.chars().last().unwrap_or(' ')),
        None => label,
    }
}

/// A line, and an offset in bytes.
type Place = (u32, u32);

#[derive(Default)]
pub struct Findings<'a> {
    list: Vec<Finding>,
    seen: FxHashSet<(PathBuf, Option<Place>, String)>,
    /// Of the copies of an abstraction, only the first that has a fault reports it.
    speakers: FxHashMap<(&'a Path, u32, &'static str), NodeId>,
    is_cut_short: bool,
}

impl<'a> Findings<'a> {
    /// Reports on a box. `word` gives what is wrong and what to do, and is called only if needed.
    pub fn add(
        &mut self,
        severity: Severity,
        placed: &Placed<'a>,
        topic: &'static str,
        word: impl FnOnce() -> (String, String),
    ) {
        let (span, id) = (placed.item.span, placed.cx.node.id);
        let is_hidden = placed.lacks_arguments || placed.is_embedded && severity != Severity::Error;
        if is_hidden || *self.speakers.entry((placed.file, span.start, topic)).or_insert(id) != id {
            return;
        }
        if self.has_room(severity) {
            let (problem, fix) = word();
            let message = format!("{}: {problem}", label(placed));
            let (file, span) = (placed.file.into(), Some(span));
            self.extend([Finding { severity, file, span, message, fix: Some(fix) }]);
        }
    }

    /// Warnings leave room for errors, which decide the exit status.
    fn has_room(&mut self, severity: Severity) -> bool {
        let limit = if severity == Severity::Error { MAX_FINDINGS } else { MAX_FINDINGS / 2 };
        self.is_cut_short |= self.list.len() >= limit;
        self.list.len() < limit
    }

    pub fn extend(&mut self, findings: impl IntoIterator<Item = Finding>) {
        for finding in findings {
            let place = finding.span.map(|span| (span.line, span.start));
            if self.has_room(finding.severity)
                && self.seen.insert((finding.file.clone(), place, finding.message.clone()))
            {
                self.list.push(finding);
            }
        }
    }

    pub fn locate(mut self) -> Vec<Located> {
        let place = |finding: &Finding| finding.span.map(|span| (span.line, span.start));
        self.list.sort_by(|one, other| (&one.file, place(one)).cmp(&(&other.file, place(other))));
        let mut located = Vec::new();
        for same_file in self.list.chunk_by(|one, next| one.file == next.file) {
            let text = files::read_text(&same_file[0].file).unwrap_or_default();
            located.extend(same_file.iter().map(|finding| Located::new(finding.clone(), &text)));
        }
        if let Some(last) = self.list.last().filter(|_| self.is_cut_short) {
            let text = "there are more findings than are shown; mend these and check again";
            located.push(Located::new(Finding::new(Severity::Warning, &last.file, None, text), ""));
        }
        located
    }
}

/// A finding with what only the text of its file can tell.
#[derive(Clone)]
pub struct Located {
    pub finding: Finding,
    /// The line and column of its first letter, and of the letter after its last, all from 1.
    range: Option<[(usize, usize); 2]>,
    /// With the source line and the fix under its message.
    pub diagnostic: Diagnostic,
}

impl Located {
    fn new(finding: Finding, text: &str) -> Self {
        let span =
            finding.span.map(|span| if span.end == 0 { whole_line(text, span) } else { span });
        let parts = span.and_then(|span| {
            let (start, end) = (span.start as usize, span.end as usize);
            Some((span, text.get(..start)?, text.get(start..end)?, text.get(..end)?))
        });
        let column = |before: &str| {
            1 + before.chars().rev().take_while(|letter| !matches!(letter, '\r' | '\n')).count()
        };
        let range = parts.map(|(span, before, marked, through)| {
            let line = span.line as usize;
            [(line, column(before)), (line + marked.matches('\n').count(), column(through))]
        });
        let Finding { severity, file, message, fix, .. } = &finding;
        let mut diagnostic = match parts {
            Some((span, ..)) => Diagnostic::quoting(file, text, &SyntaxError::new(span, message)),
            None => Diagnostic::error(file, span.map(|span| span.line), message),
        };
        diagnostic.severity = *severity;
        diagnostic.message.extend(fix.iter().map(|fix| format!("\n      = {fix}")));
        Self { finding, range, diagnostic }
    }

    pub fn json(&self) -> serde_json::Value {
        let Finding { severity, file, message, fix, .. } = &self.finding;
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
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1) as usize).map(str::len).sum();
    let length = lines.next().map_or(0, |line| line.trim_end().len());
    Span { start: start as u32, end: (start + length) as u32, line }
}
