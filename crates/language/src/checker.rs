//! The diagnostics of `santoor check`, for the open files and the patches that use them.

use crate::source::{BoxRef, Location, Source};
use crate::workspace::{Workspace, real_path};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_inspect::check::{LastBuild, check_again, check_with, searching};
use santoor_patch::Severity;
use santoor_rules::RawDiagnostic;
use std::path::PathBuf;
use std::rc::Rc;

/// Of the patches that use an open abstraction, this many are checked at each key.
const MAX_USERS: usize = 4;
/// Each costs a small check of its own.
const MAX_SUSPECTS: usize = 8;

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
    last_build: LastBuild,
}

impl Checker {
    /// An abstraction is checked as a part of the patches that use it, and by itself only if none of those loads it.
    pub fn check(&mut self, workspace: &Workspace) -> Vec<Finding> {
        let mut earlier = std::mem::take(&mut self.results);
        let mut check = |patch: &Rc<Source>, part: &Source| {
            let checked = self.results.entry(patch.path.clone()).or_insert_with(|| {
                match earlier.remove(&patch.path) {
                    Some(old) if old.is_current(workspace) => old,
                    old => Checked::new(
                        workspace,
                        patch,
                        old.map(|it| it.last_build).unwrap_or_default(),
                    ),
                }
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
    fn new(workspace: &Workspace, patch: &Rc<Source>, mut last_build: LastBuild) -> Self {
        let settings = searching(&workspace.search_paths);
        let found =
            workspace.with_texts(None, || check_again(&patch.path, &settings, &mut last_build));
        let findings = found.diagnostics.into_iter().map(|it| finding(workspace, patch, it.raw));
        let findings = Vec::from_iter(findings);
        let mut inputs = vec![patch.clone()];
        inputs.extend(found.files.iter().filter_map(|file| workspace.source(file)));
        inputs.extend(findings.iter().map(|finding| finding.location.source.clone()));
        Self { generation: workspace.generation, inputs, built: found.files, findings, last_build }
    }

    fn is_current(&self, workspace: &Workspace) -> bool {
        let is_same =
            |old: &Rc<Source>| workspace.source(&old.path).is_some_and(|new| Rc::ptr_eq(old, &new));
        self.generation == workspace.generation && self.inputs.iter().all(is_same)
    }
}

fn finding(workspace: &Workspace, patch: &Rc<Source>, raw: RawDiagnostic) -> Finding {
    let (location, message) = match workspace.source(&real_path(&raw.file)) {
        Some(source) if !source.is_builtin() => {
            let range = raw.span.map_or(0..0, |span| span.start as usize..span.end as usize);
            (source.at(&range), raw.message)
        }
        _ => (
            user_of(workspace, patch, &raw).unwrap_or_else(|| patch.at(&(0..0))),
            format!("in {}: {}", raw.file.display(), raw.message),
        ),
    };
    Finding { location, severity: raw.severity, message, fix: raw.fix }
}

/// No editor can show a built-in abstraction, so its mistake is shown at the box that brings it about by itself too.
fn user_of(workspace: &Workspace, patch: &Rc<Source>, raw: &RawDiagnostic) -> Option<Location> {
    let files = workspace.with_abstractions(vec![patch.clone()]);
    let boxes = files.iter().filter(|source| !source.is_builtin()).flat_map(Source::boxes);
    let is_user = |it: &BoxRef| {
        let builtin = workspace.instance(it).map(|it| it.source).filter(|it| it.is_builtin());
        let parts = workspace.with_abstractions(Vec::from_iter(builtin));
        parts.iter().any(|part| part.path == raw.file)
    };
    let mut users = Vec::from_iter(boxes.filter(is_user));
    // A word in the place of a number is the usual mistake.
    users.sort_by_key(|it| it.written().words[1..].iter().all(|it| it.word.number().is_some()));
    let has_mistake = |it: &&BoxRef| {
        let (alone, settings) = (it.alone(), searching(&workspace.search_paths));
        let check = || check_with(std::slice::from_ref(&alone.path), &settings);
        let found = workspace.with_texts(Some(&alone), check).diagnostics;
        found.iter().any(|other| other.raw.file == raw.file && other.raw.message == raw.message)
    };
    let user = users.iter().take(MAX_SUSPECTS).find(has_mistake).or(users.first())?;
    Some(user.source.at(&user.written().range))
}
