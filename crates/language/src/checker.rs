//! The diagnostics of `santoor check`, for the open files and the patches that use them.

use crate::source::{Location, Source};
use crate::workspace::{Workspace, real_path};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_inspect::check::{check_with, searching};
use santoor_patch::Severity;
use santoor_rules::RawDiagnostic;
use std::path::PathBuf;
use std::rc::Rc;

/// Of the patches that use an open abstraction, this many are checked at each key.
const MAX_USERS: usize = 4;

#[derive(Clone)]
pub struct Finding {
    pub location: Location,
    pub severity: Severity,
    pub message: String,
    pub fix: Option<String>,
}

/// Keeps the result for a patch until one of its files changes.
#[derive(Default)]
pub struct Checker {
    results: FxHashMap<PathBuf, Checked>,
}

struct Checked {
    generation: u64,
    /// The versions of the files that were read.
    inputs: Vec<Rc<Source>>,
    built: FxHashSet<PathBuf>,
    findings: Vec<Finding>,
}

impl Checker {
    /// An abstraction is checked as a part of the patches that use it, and by itself only if none of those loads it.
    pub fn check(&mut self, workspace: &Workspace) -> Vec<Finding> {
        let mut earlier = std::mem::take(&mut self.results);
        let mut check = |patch: &Rc<Source>, part: &Source| {
            let checked = self.results.entry(patch.path.clone()).or_insert_with(|| {
                let kept = earlier.remove(&patch.path).filter(|it| it.is_current(workspace));
                kept.unwrap_or_else(|| Checked::new(workspace, patch))
            });
            checked.built.contains(&part.path)
        };
        for source in workspace.open.values() {
            let mut roots = workspace.roots(source);
            roots.sort_by_key(|root| !workspace.open.contains_key(&root.path));
            if roots.iter().take(MAX_USERS).filter(|root| check(root, source)).count() == 0 {
                check(source, source);
            }
        }
        let mut all =
            Vec::from_iter(self.results.values().flat_map(|it| it.findings.iter().cloned()));
        all.sort_by_cached_key(|it| (it.location.key(), it.message.clone()));
        all.dedup_by(|one, other| {
            one.message == other.message && one.location.key() == other.location.key()
        });
        all
    }
}

impl Checked {
    fn new(workspace: &Workspace, patch: &Rc<Source>) -> Self {
        let (files, settings) = ([patch.path.clone()], searching(&workspace.search_paths));
        let found = workspace.with_texts(None, || check_with(&files, &settings));
        let findings = found.diagnostics.into_iter().map(|it| finding(workspace, patch, it.raw));
        let findings = Vec::from_iter(findings);
        let mut inputs = vec![patch.clone()];
        inputs.extend(found.files.iter().filter_map(|file| workspace.source(file)));
        inputs.extend(findings.iter().map(|finding| finding.location.source.clone()));
        Self { generation: workspace.generation, inputs, built: found.files, findings }
    }

    fn is_current(&self, workspace: &Workspace) -> bool {
        let is_same =
            |old: &Rc<Source>| workspace.source(&old.path).is_some_and(|new| Rc::ptr_eq(old, &new));
        self.generation == workspace.generation && self.inputs.iter().all(is_same)
    }
}

fn finding(workspace: &Workspace, patch: &Rc<Source>, raw: RawDiagnostic) -> Finding {
    let RawDiagnostic { severity, file, span, mut message, fix, .. } = raw;
    let location = match workspace.source(&real_path(&file)) {
        Some(source) if !source.is_builtin() => {
            source.at(&span.map_or(0..0, |span| span.start as usize..span.end as usize))
        }
        other => {
            let user = other.and_then(|builtin| user_of(workspace, patch, &builtin, &message));
            message = format!("in {}: {message}", file.file_name().unwrap_or_default().display());
            user.unwrap_or_else(|| patch.at(&(0..0)))
        }
    };
    Finding { location, severity, message, fix }
}

/// No editor can show a built-in abstraction, so its mistake is shown at a box that uses it: one whose argument is named.
fn user_of(
    workspace: &Workspace,
    patch: &Rc<Source>,
    builtin: &Source,
    message: &str,
) -> Option<Location> {
    let files = workspace.with_abstractions(vec![patch.clone()]);
    let boxes = files.iter().filter(|source| !source.is_builtin()).flat_map(Source::boxes);
    let users = boxes.filter(|it| {
        let parts = workspace.instance(it).filter(|it| it.source.is_builtin());
        let parts = workspace.with_abstractions(Vec::from_iter(parts.map(|it| it.source)));
        parts.iter().any(|part| part.path == builtin.path)
    });
    let user = users.min_by_key(|it| {
        !it.written().words[1..].iter().any(|token| message.contains(&format!("`{}`", token.word)))
    })?;
    Some(user.source.at(&user.written().range))
}
