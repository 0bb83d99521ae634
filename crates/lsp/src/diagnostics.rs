//! Publishes the diagnostics that have changed, and clears those that are gone.

use crate::documents::Documents;
use crate::positions::Lines;
use lsp_types::{Diagnostic, DiagnosticSeverity, PublishDiagnosticsParams, Uri};
use santoor_language::{Checker, Finding};
use santoor_patch::Severity;
use std::collections::BTreeMap;

#[derive(Default)]
pub struct Publisher {
    checker: Checker,
    /// By URI, what the client has, and for an open file the version that it is about.
    shown: BTreeMap<String, (Option<i32>, Vec<Diagnostic>)>,
}

impl Publisher {
    pub fn changes(&mut self, documents: &Documents) -> Vec<PublishDiagnosticsParams> {
        let open =
            documents.open.iter().map(|(uri, it)| (uri.clone(), (Some(it.version), Vec::new())));
        let mut current = BTreeMap::from_iter(open);
        let findings = self.checker.check(&documents.workspace);
        for same_file in
            findings.chunk_by(|one, next| one.location.source.path == next.location.source.path)
        {
            let (uri, lines) = documents.address(&same_file[0].location.source);
            current
                .entry(uri.0)
                .or_default()
                .1
                .extend(same_file.iter().map(|it| diagnostic(it, &lines)));
        }
        let earlier = std::mem::replace(&mut self.shown, current);
        let gone = earlier.keys().filter(|uri| !self.shown.contains_key(*uri));
        let changed = self.shown.iter().filter(|(uri, now)| earlier.get(*uri) != Some(now));
        let all = gone
            .map(|uri| (uri, (None, Vec::new())))
            .chain(changed.map(|(uri, now)| (uri, now.clone())));
        Vec::from_iter(all.map(|(uri, (version, diagnostics))| PublishDiagnosticsParams {
            uri: Uri(uri.clone()),
            version,
            diagnostics,
        }))
    }
}

fn diagnostic(Finding { location, severity, message, fix }: &Finding, lines: &Lines) -> Diagnostic {
    let is_error = *severity == Severity::Error;
    Diagnostic {
        range: lines.range(&location.range),
        severity: Some(if is_error {
            DiagnosticSeverity::Error
        } else {
            DiagnosticSeverity::Warning
        }),
        source: Some("santoor".into()),
        message: fix
            .as_ref()
            .map_or_else(|| message.clone(), |fix| format!("{message}; {fix}"))
            .into(),
        ..Diagnostic::default()
    }
}
